"""Doctor's checks of the programs that a hook starts."""

import os
import re
import sys
from collections.abc import Iterator, Sequence

from hud.diagnose import hook_code, inputs, portability, syntax
from hud.diagnose.findings import Cause, Finding
from hud.diagnose.hook_code import Code
from hud.diagnose.inventory import ListedHook
from hud.hookconfig import startability
from hud.hookconfig.startability import Obstacle

_HEAVY = re.compile(
    r"(?<![\w.-])(?:sleep|curl|wget|python[\d.]*|node|npx|npm|uvx?|ruby|java|docker)(?![\w-])"
)


def check(listed: ListedHook) -> Iterator[Finding]:
    """A hook that can't start here may have further faults, which would show on the next machine."""
    obstacle = startability.obstacle(listed.hook, listed.sampler, listed.directory)
    if obstacle:
        yield Finding("error", obstacle.kind, obstacle.text, obstacle.fix, cause=_cause(obstacle))
    code = hook_code.of(listed)
    yield from inputs.unset_variables(listed, code)
    if obstacle and obstacle.kind in ("invalid_command", "unquoted_path"):
        return
    for piece in code:
        is_explained = obstacle and (obstacle.is_about_bash or "\r\n" in piece.text)
        if not is_explained:
            yield from syntax.check(piece, listed.directory)
    if _opens_a_socket_as_a_file(listed, code):
        what = "it names /dev/stdin, which can't be opened here: this client's input is a socket"
        yield Finding("warning", "reads_dev_stdin", what, "read standard input itself, as `cat` does")
    for finding in portability.check(listed):
        is_said_already = obstacle and obstacle.kind == "missing_script" and finding.kind == "not_portable"
        if not is_said_already:
            yield finding


def heavy_program(listed: ListedHook) -> str:
    """A program, named in the command or its script, that takes tens of milliseconds at the least."""
    found = _HEAVY.search(_joined(hook_code.of(listed)))
    return found[0] if found else ""


def _cause(obstacle: Obstacle) -> Cause | None:
    subject = obstacle.subject
    if obstacle.kind in ("missing_program", "bad_interpreter") and subject:
        return Cause(
            f"they can't start: there is no program named {subject}", "install it, or give its full path"
        )
    if obstacle.kind == "missing_script" and subject and not os.path.isdir(os.path.dirname(subject)):
        what = f"they can't start: their scripts are missing ({_topmost_missing(subject)} does not exist)"
        return Cause(what, "restore that folder, correct the paths, or remove the hooks")
    if obstacle.kind == "not_executable":
        what = f"they can't start: their scripts in {os.path.dirname(subject)} are not executable"
        return Cause(what, "run chmod +x on each")
    return None


def _topmost_missing(path: str) -> str:
    while not os.path.exists(os.path.dirname(path)):
        path = os.path.dirname(path)
    return path


def _opens_a_socket_as_a_file(listed: ListedHook, code: Sequence[Code]) -> bool:
    return listed.sampler.stdin_is_socket and sys.platform == "linux" and "/dev/stdin" in _joined(code)


def _joined(code: Sequence[Code]) -> str:
    return "\n".join(piece.without_comments for piece in code)
