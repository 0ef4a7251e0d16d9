"""Doctor's checks that a hook's code can be parsed by whatever runs it. Nothing of the code is run."""

import os
import re
import shutil
import warnings
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from tree_sitter import Node

from hud.base import paths
from hud.base.errors import TooBig
from hud.diagnose.findings import Cause, Finding, Level
from hud.diagnose.hook_code import SHELLS, Code
from hud.hookconfig import startability
from hud.shell import parser

_MAX_SCRIPT_BYTES = 1 << 20  # a larger one was written by a bundler
_PYTHON = re.compile(r"python[\d.]*")
_COMPILE_PYTHON = "import sys; compile(open(sys.argv[1], 'rb').read(), sys.argv[1], 'exec')"
# A shell reads a script as it goes, so these let one hold text that it could not parse in advance.
_ESCAPES_PARSING = re.compile(r"""extglob|^\W*(?:exec |exit\b).*\n\s*[^\s#]""", re.MULTILINE)
_LOOKS_FOR_BASH = re.compile(r"BASH_VERSION|exec \S*bash|\bsource .*\|\| *\. ")
_BASH_BUILTINS = ("source", "declare", "shopt", "pushd", "mapfile", "readarray")


class _Mistake(NamedTuple):
    message: str
    line: int | None
    level: Level = "error"


def check(code: Code, directory: str) -> Iterator[Finding]:
    if code.path and (mistake := _mistake(code, code.path, paths.project_root(directory))):
        place = f" on line {mistake.line}" if mistake.line else ""
        what = f"{code.subject} has a syntax error{place}: {mistake.message}"
        fix = "repair it"
        if code.program in ("sh", "dash"):
            fix = "repair it, or run it with bash if it was written for that"
        yield Finding(mistake.level, "script_syntax", what, fix, file=code.path, line=mistake.line)
    elif code.program in ("sh", "dash"):
        yield from _bash_only(code)


@cache  # one script often serves many hooks
def _mistake(code: Code, path: str, project: str) -> _Mistake | None:
    if os.path.getsize(path) > _MAX_SCRIPT_BYTES:
        return None
    program = _outside(code.interpreter, project)
    if _PYTHON.fullmatch(code.program):
        return _python_mistake(path, program)
    if code.program == "uv" and path.endswith(".py"):
        return _python_mistake(path, program=None)
    if program and code.program in SHELLS:
        return _shell_mistake(code, path, program)
    if program and code.program == "node" and path.endswith("js"):
        return _node_mistake(path, program)
    return None


def _outside(interpreter: str, project: str) -> str | None:
    """A program that came with the project is as unknown as its hooks, and is never started."""
    found = shutil.which(interpreter)
    if found is None or not os.path.isabs(found):
        return None
    if os.path.join(os.path.realpath(os.path.dirname(found)), "").startswith(os.path.join(project, "")):
        return None
    return found


def _python_mistake(path: str, program: str | None) -> _Mistake | None:
    """Our Python is asked first, as that costs no process. The hook's may be newer, and has the last word."""
    try:
        with open(path, "rb") as file, warnings.catch_warnings(action="ignore"):
            compile(file.read(), path, "exec", dont_inherit=True)
    except SyntaxError as error:
        mistake = _Mistake(error.msg, error.lineno)
    except (OSError, ValueError, RecursionError, MemoryError):
        return None
    else:
        return None
    said = _complaint(program, "-I", "-S", "-c", _COMPILE_PYTHON, path) if program else None
    if said == "":
        return None
    if said and re.search(r"^(?:Syntax|Indentation|Tab)Error", said, re.MULTILINE):
        return mistake
    return _Mistake(f"{mistake.message}, unless it needs a newer Python than hud's", mistake.line, "warning")


def _shell_mistake(code: Code, path: str, shell: str) -> _Mistake | None:
    said = _complaint(shell, "-n", path) or ""
    found = re.search(r":(?: line)? ?(\d+): (.*(?:yntax error|parse error|unexpected EOF).*)", said)
    if found is None:
        return None
    line = int(found[1])
    before = "\n".join(code.text.split("\n")[:line])
    return _Mistake(found[2], line, "warning" if _ESCAPES_PARSING.search(before) else "error")


def _node_mistake(path: str, node: str) -> _Mistake | None:
    said = _complaint(node, "--check", path) or ""
    message = re.search(r"^SyntaxError: (.*)", said, re.MULTILINE)
    if message is None:
        return None
    line = re.search(r"js:(\d+)$", said, re.MULTILINE)
    return _Mistake(message[1], int(line[1]) if line else None)


def _complaint(*arguments: str) -> str | None:
    """Empty if the program is content, and None if it gave no answer."""
    answer = startability.ask(*arguments)
    if answer is None or answer.timed_out:
        return None
    if answer.exit_code == 0:
        return ""
    return answer.stdout.decode(errors="replace") or None


def _bash_only(code: Code) -> Iterator[Finding]:
    """dash parses these, and then fails on them: a test is false, and the hook goes on in silence."""
    if _LOOKS_FOR_BASH.search(code.text):
        return
    try:
        script = parser.parse(code.text)
    except TooBig:
        return
    for node in _nodes(script.root):
        if form := _bash_form(node, script):
            yield _bash_only_finding(code, form)
            return


def _bash_only_finding(code: Code, form: str) -> Finding:
    level: Level = "error"
    where = f"{code.interpreter} here is not bash"
    if _is_bash(code.interpreter):
        level = "warning"
        where = f"{code.interpreter} is dash on Debian and Ubuntu"
    what = f"{code.subject} uses {form}, which only bash knows, and {where}"
    if code.path is None:
        fix = "move it to a script that starts with #!/bin/bash"
        cause = Cause(f"their commands use forms that only bash knows, and {where}", fix)
        return Finding(level, "bash_only", what, fix, cause=cause)
    offset = code.without_comments.find(form)
    line = code.line_at(code.without_comments, offset) if offset >= 0 else None
    fix = "start it with #!/bin/bash, and don't hand it to sh"
    return Finding(level, "bash_only", what, fix, file=code.path, line=line)


def _nodes(root: Node) -> Iterator[Node]:
    waiting = [root]
    while waiting:
        node = waiting.pop()
        yield node
        waiting.extend(reversed(node.children))


def _bash_form(node: Node, script: parser.Script) -> str:
    if node.type == "[[":
        return "[["
    if node.type in ("command_name", "declare") and script.text(node) in _BASH_BUILTINS:
        return script.text(node)
    if node.type == "subscript":
        return script.text(node)
    if node.type == "command" and re.fullmatch(r"set -\w*o pipefail", script.text(node)):
        return "" if _knows_pipefail() else "pipefail"
    return ""


@cache
def _is_bash(shell: str) -> bool:
    return _complaint(shutil.which(os.path.basename(shell), path=os.defpath) or "sh", "-c", "[[ 1 ]]") == ""


@cache
def _knows_pipefail() -> bool:
    """POSIX took it up in 2024, and newer versions of dash have it."""
    return _complaint("/bin/sh", "-c", "set -o pipefail") == ""
