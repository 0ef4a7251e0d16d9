"""Whether a hook's command can start. Shells are only asked to parse it and to look names up."""

import os
import re
import shlex
import shutil
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from typing import NamedTuple

from hud.base import process
from hud.hookconfig.hook_tables import Hook
from hud.hookconfig.sampling import Launch, SampleContext, Sampler
from hud.shell.certain import MAX_COMMAND, Call, Word, certain_calls, possible_calls

_SHELLS = ("sh", "bash", "dash", "zsh", ".", "source")
_INTERPRETER = re.compile(r"(?:python[\d.]*|node|ruby|perl|php|tsx|ts-node|pwsh)")
# Options that take no value, so that the script may still follow.
_SHELL_FLAGS = re.compile(r"-[uIBExl]+|-eu?x?")
_INTERPRETER_FLAGS = re.compile(r"-[uIB]+")
_RUNNERS = ("uv", "bun", "deno")  # these take subcommands, so only a name with a script's ending counts
_SCRIPT = re.compile(r".+\.(?:py|[cm]?[jt]s)")
_BASH_ONLY = ("[[", "source", "declare", "shopt", "pushd")
_WRAPPERS = ("env", "exec", "nohup", "nice", "timeout")
_WRAPPER_OPERAND = re.compile(r"\w+=.*|[\d.]+[smh]?")  # a variable or a duration
_ON_DISK = ("missing_script", "not_executable", "unquoted_path")
_FOLDER_VARIABLE = re.compile(r"\$\{?(\w+_PROJECT_DIR|\w*PLUGIN_ROOT)\b(?!:?-)")
_SPACED_FOLDER = "/some one"
_HEAD_BYTES = 1 << 16
_MAX_SPACES_IN_PATH = 8
_SHELL_ANSWER_SECONDS = 10


class Obstacle(NamedTuple):
    kind: str
    text: str
    fix: str
    subject: str = ""  # the program that is missing, or the file at fault
    is_about_bash: bool = False  # it needs bash, and another shell runs it


class Script(NamedTuple):
    name: str  # as the command gives it
    folder: str  # what the name is relative to
    interpreter: str = ""  # the program that is given it; empty if it is started itself

    @property
    def path(self) -> str:
        return os.path.normpath(os.path.join(self.folder, self.name))


def obstacle(hook: Hook, sampler: Sampler, directory: str) -> Obstacle | None:
    """The first thing that keeps it from starting in `directory`. `sampler` is that of its client."""
    if not hook.command.strip() or "\0" in hook.command:
        return Obstacle("invalid_command", "its command is empty or not text", "give it a command")
    launch = sampler.launch(hook, SampleContext(directory))
    shell = None
    if hook.arguments is None:
        shell = launch.shell
        if error := _syntax_error(shell, launch.shell_command):
            fix = "repair it, or move it to a script with its own #! line"
            if shutil.which("bash") and not _syntax_error("bash", launch.shell_command):
                fix = "it is written for bash: move it to a script that starts with #!/bin/bash"
            return Obstacle("invalid_command", f"{shell} can't parse its command: {error}", fix)
    for call in _calls(hook, launch, directory):
        if found := _check_call(call, shell):
            return _with_unset_folder(found, hook, launch)
    return None


def _with_unset_folder(found: Obstacle, hook: Hook, launch: Launch) -> Obstacle:
    """A command that was written for another client, or for a plugin, looks for its script under `/`."""
    unset = [name for name in _FOLDER_VARIABLE.findall(hook.command) if name not in launch.environment]
    if found.kind != "missing_script" or not unset:
        return found
    text = f"{found.text}, as {hook.rules.title} doesn't set ${unset[0]} for it"
    return Obstacle(found.kind, text, "give its path without that variable")


def obstacle_on_disk(hook: Hook, sampler: Sampler, directory: str) -> Obstacle | None:
    """One that holds whatever the client's PATH is. It starts no shell."""
    if not hook.is_command:
        return None
    launch = sampler.launch(hook, SampleContext(directory))
    for call in _calls(hook, launch, directory):
        found = _check_call(call, None)
        if found and found.kind in _ON_DISK:
            return found
    return None


def scripts(hook: Hook, sampler: Sampler, directory: str, conditional: bool = False) -> Iterator[Script]:
    """The scripts that a hook is sure to start, or with `conditional` all that it may."""
    launch = sampler.launch(hook, SampleContext(directory))
    for call in _calls(hook, launch, directory, conditional):
        program = _text(call.words[0])
        if "/" in program:
            yield Script(program, call.directory)
        index = _script_index(call.words)
        if index is not None:
            yield Script(_text(call.words[index]), call.directory, program)


def breaks_on_spaces(hook: Hook, sampler: Sampler) -> bool:
    """Whether it would lose its script in a project or a plugin whose path has a space."""
    roots = {name: _SPACED_FOLDER for name in hook.variables if name.endswith("PLUGIN_ROOT")}
    hook = hook._replace(variables={**hook.variables, **roots})
    launch = sampler.launch(hook, SampleContext(_SPACED_FOLDER))
    first_half, _ = _SPACED_FOLDER.split()
    for call in _calls(hook, launch, _SPACED_FOLDER, conditional=True):
        for word in call.words:
            is_split = bool(word.splits) and _SPACED_FOLDER in _text(word)
            if is_split or word.text == first_half or f"'{_SPACED_FOLDER}'" in _text(word):
                return call.words[0].text != "echo"
    return False


def head(path: str) -> str:
    """The start of a file; empty if it can't be read."""
    if os.path.isfile(path):
        with suppress(OSError), open(path, "rb") as file:
            return file.read(_HEAD_BYTES).decode(errors="replace")
    return ""


def _calls(hook: Hook, launch: Launch, directory: str, conditional: bool = False) -> list[Call]:
    if hook.arguments is not None:
        words = [Word(argument) for argument in launch.arguments]
        return [Call(words, directory, launch.environment.get("PATH", ""))]
    calls = []
    find = possible_calls if conditional else certain_calls
    for call in find(launch.shell_command, launch.environment, directory):
        if words := _without_wrappers(call.words):
            calls.append(call._replace(words=words))
    return calls


def _text(word: Word) -> str:
    return word.text or ""


def _without_wrappers(words: list[Word]) -> list[Word]:
    """Empty if a wrapper has options, since we don't know which of them take a value."""
    while words and os.path.basename(_text(words[0])) in _WRAPPERS:
        words = words[1:]
        while words and _WRAPPER_OPERAND.fullmatch(_text(words[0])):
            words = words[1:]
        if words and _text(words[0]).startswith("-"):
            return []
    return words


def _script_index(words: list[Word]) -> int | None:
    """Which word is the script that an interpreter is given."""
    program = os.path.basename(_text(words[0]))
    if program in _RUNNERS:
        return _first_named_as_script(words)
    if program in _SHELLS:
        return _first_after_flags(words, _SHELL_FLAGS)
    if _INTERPRETER.fullmatch(program):
        return _first_after_flags(words, _INTERPRETER_FLAGS)
    return None


def _first_named_as_script(words: list[Word]) -> int | None:
    for index, word in enumerate(words[1:], 1):
        if word.text in ("--directory", "--cwd"):
            return None
        if _SCRIPT.fullmatch(_text(word)):
            return index
    return None


def _first_after_flags(words: list[Word], flags: re.Pattern[str]) -> int | None:
    for index, word in enumerate(words[1:], 1):
        if flags.fullmatch(_text(word)):
            continue
        if not word.text or word.text.startswith("-"):
            return None
        return index
    return None


def _check_call(call: Call, shell: str | None) -> Obstacle | None:
    program = call.words[0].text
    if program is None:
        return None
    return _check_program(call, program, shell) or _check_operand(call, program)


def _check_program(call: Call, program: str, shell: str | None) -> Obstacle | None:
    if "/" in program:
        return _check_file(call, 0) or _check_executable(os.path.join(call.directory, program), call)
    if call.words[0].splits or _is_found(program, call.path, shell):
        return None
    text = f"it can't start: {shell or 'the client'} finds no program named {program}"
    if program in _BASH_ONLY:
        fix = "that is bash's: use a script that starts with #!/bin/bash"
        return Obstacle("missing_program", text, fix, is_about_bash=True)
    return Obstacle("missing_program", text, "install it, or give its full path", program)


def _check_operand(call: Call, program: str) -> Obstacle | None:
    """The script of an interpreter, or the folder of a `cd`."""
    index = _script_index(call.words)
    if program == "cd" and len(call.words) == 2:
        index = 1
    if index is None or call.words[index].text in (None, "-"):
        return None
    script = os.path.join(call.directory, _text(call.words[index]))
    if program == "node" and os.path.isfile(f"{script}.js"):
        return None
    if os.path.basename(program) in _SHELLS and "\r\n" in head(script):
        return _windows_line_ends(script)
    return _check_file(call, index)


def _check_file(call: Call, index: int) -> Obstacle | None:
    word = call.words[index]
    if word.splits:
        text = f"its path has spaces and is unquoted: the shell splits {word.splits} ({word.text})"
        return Obstacle("unquoted_path", text, f'put it in double quotes: "{word.splits}"')
    path = os.path.normpath(os.path.join(call.directory, _text(word)))
    may_be_folder = index > 0
    if os.path.isfile(path) or (may_be_folder and os.path.isdir(path)):
        return None
    if meant := _path_with_spaces(call, index):
        text = f"its path has spaces and is unquoted: the shell looks for {word.text}"
        return Obstacle("unquoted_path", text, f"put it in quotes: {shlex.quote(meant)}", meant)
    if "'" in path and os.path.exists(_text(word).replace("'", "")):
        text = f"the client has quoted the spaces in its path a second time: {word.text}"
        return Obstacle("unquoted_path", text, 'write the variable with braces, as in "${NAME}"')
    state = "is a folder" if os.path.isdir(path) else "does not exist"
    text = f"it can't start: its script is missing ({path} {state})"
    return Obstacle("missing_script", text, "restore the file, correct the path, or remove the hook", path)


def _path_with_spaces(call: Call, index: int) -> str | None:
    """An existing path that this word and the next ones spell together."""
    joined = _text(call.words[index])
    for word in call.words[index + 1 :][:_MAX_SPACES_IN_PATH]:
        joined += f" {word.text}"
        if os.path.exists(os.path.join(call.directory, joined)):
            return joined
    return None


def _check_executable(path: str, call: Call) -> Obstacle | None:
    path = os.path.normpath(path)
    if not os.access(path, os.X_OK):
        text = f"it can't start: {path} is not executable"
        return Obstacle("not_executable", text, f"run: chmod +x {shlex.quote(path)}", path)
    first_line = head(path).partition("\n")[0]
    if first_line.startswith("\ufeff#!"):
        text = f"a byte order mark (BOM) hides the #! line of {path}"
        return Obstacle("bad_interpreter", text, "save it as UTF-8 without a BOM")
    if not first_line.startswith("#!"):
        return None
    if first_line.endswith("\r"):
        return _windows_line_ends(path)
    for name in interpreters(first_line):
        if not shutil.which(name, path=call.path):
            text = f"it can't start: {path} names an interpreter that is missing, {name}"
            return Obstacle("bad_interpreter", text, "install it, or correct the #! line", name)
    return None


def interpreters(first_line: str) -> list[str]:
    """The program on a #! line and, if that is env, the one that it starts."""
    words = first_line.removeprefix("#!").split()
    names = [word for word in words if not word.startswith("-") and "=" not in word]
    if names and names[0].endswith("/env"):
        return names[:2]
    return names[:1]


def _windows_line_ends(path: str) -> Obstacle:
    text = f"{path} has Windows line ends (CRLF), which a shell can't run"
    return Obstacle("bad_interpreter", text, "save it with LF line ends")


@cache
def _is_found(program: str, path: str, shell: str | None) -> bool:
    if shutil.which(program, path=path):
        return True
    if shell is None:
        return False
    answer = ask(shell, "-c", 'command -v -- "$1" >/dev/null || echo no', "sh", program)
    return answer is None or answer.stdout.strip() != b"no"


def _syntax_error(shell: str, command: str) -> str:
    if len(command) > MAX_COMMAND:
        return ""
    answer = ask(shell, "-n", "-c", command)
    if answer is None or answer.exit_code == 0:
        return ""
    return answer.stdout.decode(errors="replace").strip().partition("\n")[0]


def ask(*arguments: str) -> process.Finished | None:
    """Put a question to a shell or an interpreter. It gets no variables, so it reads no start-up file."""
    environment = {"PATH": os.environ.get("PATH", os.defpath), "HOME": os.devnull}
    try:
        return process.run(
            arguments, timeout=_SHELL_ANSWER_SECONDS, env=environment, cwd="/", merge_output=True
        )
    except (OSError, ValueError):
        return None
