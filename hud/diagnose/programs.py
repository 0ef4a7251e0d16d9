"""Whether a hook's command can start. Shells are only asked to parse it and to look names up."""

import os
import re
import shlex
import shutil
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import cache

from hud.agents import part
from hud.agents.scenes import Scene
from hud.base import process
from hud.diagnose.findings import Finding
from hud.diagnose.inventory import Listed
from hud.diagnose.shell_words import MAX_COMMAND, Call, Walk, Word

_SHELLS = ("sh", "bash", "dash", "zsh", ".", "source")
_INTERPRETER = re.compile(r"(?:python[\d.]*|node|ruby|perl|php|tsx|ts-node|pwsh)")
_RUNNERS = ("uv", "bun", "deno")  # these take subcommands, so only a name with a script's ending counts
_SCRIPT = re.compile(r".+\.(?:py|[cm]?[jt]s)")
_BASH_ONLY = ("[[", "source", "declare", "shopt", "pushd")
_WRAPPERS = ("env", "exec", "nohup", "nice", "timeout")
_HEAVY = re.compile(
    r"(?<![\w.-])(?:sleep|curl|wget|python[\d.]*|node|npx|npm|uvx?|ruby|java|docker)(?![\w-])"
)


def check(listed: Listed) -> Iterator[Finding]:
    hook = listed.hook
    if not hook.command.strip() or "\0" in hook.command:
        yield Finding("error", "invalid_command", "its command is empty or not text", "give it a command")
        return
    sample = part(hook.agent, "sample")
    arguments, _ = sample.launch(hook, Scene(listed.directory))
    shell = arguments[0] if hook.arguments is None else None
    if shell and (error := _syntax_error(shell, arguments[2])):
        fix = "repair it, or move it to a script with its own #! line"
        yield Finding("error", "invalid_command", f"{shell} can't parse its command: {error}", fix)
        return
    for call in _calls(listed):
        if finding := _check_call(call, shell):
            yield finding
            return
    if sample.STDIN_IS_SOCKET and sys.platform == "linux" and "/dev/stdin" in _code(listed):
        text = "it names /dev/stdin, which can't be opened here: this client's input is a socket"
        yield Finding("warning", "reads_dev_stdin", text, "read standard input itself, as `cat` does")
    relative = [name for name, folder in _files(listed) if folder == listed.directory and name[0] != "/"]
    if sample.FOLLOWS_CD and relative and not re.match(r"\s*cd\s", hook.command):
        text = f"it will not find {relative[0]} once the agent has changed directory"
        fix = f'write "$CLAUDE_PROJECT_DIR"/{os.path.normpath(relative[0])}'
        yield Finding("note", "relative_path", text, fix)


def heavy_program(listed: Listed) -> str:
    """A program, named in the command or its script, that takes tens of milliseconds at the least."""
    found = _HEAVY.search(_code(listed))
    return found[0] if found else ""


def _calls(listed: Listed) -> list[Call]:
    hook = listed.hook
    arguments, environment = part(hook.agent, "sample").launch(hook, Scene(listed.directory))
    if hook.arguments is not None:
        return [Call([Word(word) for word in arguments], listed.directory, environment.get("PATH", ""))]
    calls = Walk(environment, listed.directory).calls(arguments[2])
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


def _files(listed: Listed) -> Iterator[tuple[str, str]]:
    """The scripts that a hook starts, each with the folder that its name is relative to."""
    for call in _calls(listed):
        if "/" in (program := call.words[0].text or ""):
            yield program, call.directory
        if (index := _script_index(call.words)) and (script := call.words[index].text):
            yield script, call.directory


def _code(listed: Listed) -> str:
    heads = [_head(os.path.join(folder, name)) for name, folder in _files(listed)]
    scripts = [re.sub(r"(?m)^\s*#(?!!).*", "", head) for head in heads if "\0" not in head]
    return "\n".join([listed.hook.command, *scripts])


def _head(path: str) -> str:
    with suppress(OSError):
        if os.path.isfile(path):
            with open(path, "rb") as file:
                return file.read(1 << 16).decode(errors="replace")
    return ""


def _check_call(call: Call, shell: str | None) -> Finding | None:
    program = call.words[0].text
    if program is None:
        return None
    if "/" in program:
        if finding := _check_file(call, 0) or _check_executable(os.path.join(call.directory, program), call):
            return finding
    elif not call.words[0].splits and not _is_found(program, call.path, shell):
        text = f"it can't start: {shell or 'the client'} finds no program named {program}"
        fix = "that is bash's: use a script that starts with #!/bin/bash" if program in _BASH_ONLY else ""
        return Finding("error", "missing_program", text, fix or "install it, or give its full path")
    index = 1 if program == "cd" and len(call.words) == 2 else _script_index(call.words)
    if index is None or call.words[index].text in (None, "-"):
        return None
    script = os.path.join(call.directory, call.words[index].text or "")
    if program == "node" and os.path.isfile(f"{script}.js"):
        return None
    if os.path.basename(program) in _SHELLS and "\r\n" in _head(script):
        return _windows_line_ends(script)
    return _check_file(call, index)


def _check_file(call: Call, index: int) -> Finding | None:
    word = call.words[index]
    path = os.path.normpath(os.path.join(call.directory, word.text or ""))
    if word.splits:
        text = f"its path has spaces and is unquoted: the shell splits {word.splits} ({word.text})"
        return Finding("error", "unquoted_path", text, f'put it in double quotes: "{word.splits}"')
    if os.path.isfile(path) or (index and os.path.isdir(path)):
        return None
    joined = word.text or ""
    for later in call.words[index + 1 : index + 9]:
        joined += f" {later.text}"
        if os.path.exists(os.path.join(call.directory, joined)):
            text = f"its path has spaces and is unquoted: the shell looks for {word.text}"
            return Finding("error", "unquoted_path", text, f"put it in quotes: {shlex.quote(joined)}")
    if "'" in path and os.path.exists((word.text or "").replace("'", "")):
        text = f"the client has quoted the spaces in its path a second time: {word.text}"
        return Finding("error", "unquoted_path", text, 'write the variable with braces, as in "${NAME}"')
    state = "is a folder" if os.path.isdir(path) else "does not exist"
    text = f"it can't start: its script is missing ({path} {state})"
    return Finding("error", "missing_script", text, "restore the file, correct the path, or remove the hook")


def _check_executable(path: str, call: Call) -> Finding | None:
    path = os.path.normpath(path)
    if not os.access(path, os.X_OK):
        text = f"it can't start: {path} is not executable"
        return Finding("error", "not_executable", text, f"run: chmod +x {shlex.quote(path)}")
    first = _head(path).partition("\n")[0]
    if first.startswith("\ufeff#!"):
        text = f"a byte order mark (BOM) hides the #! line of {path}"
        return Finding("error", "bad_interpreter", text, "save it as UTF-8 without a BOM")
    if not first.startswith("#!"):
        return None
    if first.endswith("\r"):
        return _windows_line_ends(path)
    names = [word for word in first[2:].split() if not word.startswith("-") and "=" not in word]
    for name in names[: 2 if names and names[0].endswith("/env") else 1]:
        if not shutil.which(name, path=call.path):
            text = f"it can't start: {path} names an interpreter that is missing, {name}"
            return Finding("error", "bad_interpreter", text, "install it, or correct the #! line")
    return None


def _windows_line_ends(path: str) -> Finding:
    text = f"{path} has Windows line ends (CRLF), which a shell can't run"
    return Finding("error", "bad_interpreter", text, "save it with LF line ends")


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
