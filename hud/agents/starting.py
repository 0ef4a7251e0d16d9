"""Whether a hook's command can start. Shells are only asked to parse it and to look names up."""

import os
import re
import shlex
import shutil
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from typing import NamedTuple

from hud.agents import part
from hud.agents.hook_tables import Hook
from hud.agents.scenes import Scene
from hud.agents.shell_words import MAX_COMMAND, Call, Walk, Word
from hud.base import process

_SHELLS = ("sh", "bash", "dash", "zsh", ".", "source")
_INTERPRETER = re.compile(r"(?:python[\d.]*|node|ruby|perl|php|tsx|ts-node|pwsh)")
_RUNNERS = ("uv", "bun", "deno")  # these take subcommands, so only a name with a script's ending counts
_SCRIPT = re.compile(r".+\.(?:py|[cm]?[jt]s)")
_BASH_ONLY = ("[[", "source", "declare", "shopt", "pushd")
_WRAPPERS = ("env", "exec", "nohup", "nice", "timeout")
_ON_DISK = ("missing_script", "not_executable", "unquoted_path")


class Obstacle(NamedTuple):
    kind: str
    text: str
    fix: str


def obstacle(hook: Hook, directory: str) -> Obstacle | None:
    if not hook.command.strip() or "\0" in hook.command:
        return Obstacle("invalid_command", "its command is empty or not text", "give it a command")
    arguments, _ = part(hook.agent, "sample").launch(hook, Scene(directory))
    shell = arguments[0] if hook.arguments is None else None
    if shell and (error := _syntax_error(shell, arguments[2])):
        fix = "repair it, or move it to a script with its own #! line"
        return Obstacle("invalid_command", f"{shell} can't parse its command: {error}", fix)
    return next(filter(None, (_check_call(call, shell) for call in _calls(hook, directory))), None)


def obstacle_on_disk(hook: Hook, directory: str) -> Obstacle | None:
    """One that holds whatever the client's PATH is. It starts no shell."""
    found = (_check_call(call, None) for call in _calls(hook, directory))
    return next((each for each in found if each and each.kind in _ON_DISK), None)


def scripts(hook: Hook, directory: str) -> Iterator[tuple[str, str]]:
    """The scripts that a hook starts, each with the folder that its name is relative to."""
    for call in _calls(hook, directory):
        if "/" in (program := call.words[0].text or ""):
            yield program, call.directory
        if (index := _script_index(call.words)) and (script := call.words[index].text):
            yield script, call.directory


def head(path: str) -> str:
    with suppress(OSError):
        if os.path.isfile(path):
            with open(path, "rb") as file:
                return file.read(1 << 16).decode(errors="replace")
    return ""


def _calls(hook: Hook, directory: str) -> list[Call]:
    arguments, environment = part(hook.agent, "sample").launch(hook, Scene(directory))
    if hook.arguments is not None:
        return [Call([Word(word) for word in arguments], directory, environment.get("PATH", ""))]
    calls = Walk(environment, directory).calls(arguments[2])
    return [call._replace(words=words) for call in calls if (words := _unwrapped(call.words))]


def _unwrapped(words: list[Word]) -> list[Word]:
    while words and os.path.basename(words[0].text or "") in _WRAPPERS:
        words = words[1:]
        while words and re.fullmatch(r"\w+=.*|[\d.]+[smh]?", words[0].text or ""):
            words = words[1:]
        if words and (words[0].text or "").startswith("-"):
            return []
    return words


def _script_index(words: list[Word]) -> int | None:
    """Which word is the script that an interpreter is given."""
    program = os.path.basename(words[0].text or "")
    for index, word in enumerate(words[1:], 1):
        text = word.text or ""
        if program in _RUNNERS:
            if text in ("--directory", "--cwd"):
                return None
            if _SCRIPT.fullmatch(text):
                return index
        elif program not in _SHELLS and not _INTERPRETER.fullmatch(program):
            return None
        elif not re.fullmatch(r"-[uIBExl]+|-eu?x?" if program in _SHELLS else r"-[uIB]+", text):
            return None if text.startswith("-") or not text else index
    return None


def _check_call(call: Call, shell: str | None) -> Obstacle | None:
    program = call.words[0].text
    if program is None:
        return None
    if "/" in program:
        if found := _check_file(call, 0) or _check_executable(os.path.join(call.directory, program), call):
            return found
    elif not call.words[0].splits and not _is_found(program, call.path, shell):
        text = f"it can't start: {shell or 'the client'} finds no program named {program}"
        fix = "that is bash's: use a script that starts with #!/bin/bash" if program in _BASH_ONLY else ""
        return Obstacle("missing_program", text, fix or "install it, or give its full path")
    index = 1 if program == "cd" and len(call.words) == 2 else _script_index(call.words)
    if index is None or call.words[index].text in (None, "-"):
        return None
    script = os.path.join(call.directory, call.words[index].text or "")
    if program == "node" and os.path.isfile(f"{script}.js"):
        return None
    if os.path.basename(program) in _SHELLS and "\r\n" in head(script):
        return _windows_line_ends(script)
    return _check_file(call, index)


def _check_file(call: Call, index: int) -> Obstacle | None:
    word = call.words[index]
    path = os.path.normpath(os.path.join(call.directory, word.text or ""))
    if word.splits:
        text = f"its path has spaces and is unquoted: the shell splits {word.splits} ({word.text})"
        return Obstacle("unquoted_path", text, f'put it in double quotes: "{word.splits}"')
    if os.path.isfile(path) or (index and os.path.isdir(path)):
        return None
    joined = word.text or ""
    for later in call.words[index + 1 : index + 9]:
        joined += f" {later.text}"
        if os.path.exists(os.path.join(call.directory, joined)):
            text = f"its path has spaces and is unquoted: the shell looks for {word.text}"
            return Obstacle("unquoted_path", text, f"put it in quotes: {shlex.quote(joined)}")
    if "'" in path and os.path.exists((word.text or "").replace("'", "")):
        text = f"the client has quoted the spaces in its path a second time: {word.text}"
        return Obstacle("unquoted_path", text, 'write the variable with braces, as in "${NAME}"')
    state = "is a folder" if os.path.isdir(path) else "does not exist"
    text = f"it can't start: its script is missing ({path} {state})"
    return Obstacle("missing_script", text, "restore the file, correct the path, or remove the hook")


def _check_executable(path: str, call: Call) -> Obstacle | None:
    path = os.path.normpath(path)
    if not os.access(path, os.X_OK):
        text = f"it can't start: {path} is not executable"
        return Obstacle("not_executable", text, f"run: chmod +x {shlex.quote(path)}")
    first = head(path).partition("\n")[0]
    if first.startswith("\ufeff#!"):
        text = f"a byte order mark (BOM) hides the #! line of {path}"
        return Obstacle("bad_interpreter", text, "save it as UTF-8 without a BOM")
    if not first.startswith("#!"):
        return None
    if first.endswith("\r"):
        return _windows_line_ends(path)
    names = [word for word in first[2:].split() if not word.startswith("-") and "=" not in word]
    for name in names[: 2 if names and names[0].endswith("/env") else 1]:
        if not shutil.which(name, path=call.path):
            text = f"it can't start: {path} names an interpreter that is missing, {name}"
            return Obstacle("bad_interpreter", text, "install it, or correct the #! line")
    return None


def _windows_line_ends(path: str) -> Obstacle:
    text = f"{path} has Windows line ends (CRLF), which a shell can't run"
    return Obstacle("bad_interpreter", text, "save it with LF line ends")


@cache
def _is_found(program: str, path: str, shell: str | None) -> bool:
    if shutil.which(program, path=path):
        return True
    return bool(
        shell and _ask(shell, "-c", 'command -v -- "$1" >/dev/null || echo no', "sh", program) != "no"
    )


def _syntax_error(shell: str, command: str) -> str:
    return _ask(shell, "-n", "-c", command).partition("\n")[0] if len(command) <= MAX_COMMAND else ""


def _ask(*arguments: str) -> str:
    """What a shell says. It gets no variables, so that it reads no start-up file."""
    environment = {"PATH": os.environ.get("PATH", os.defpath), "HOME": os.devnull}
    try:
        done = process.run(arguments, timeout=10, env=environment, cwd="/", merge_output=True)
    except (OSError, ValueError):
        return ""
    return done.stdout.decode(errors="replace").strip() if done.exit_code or "-n" not in arguments else ""
