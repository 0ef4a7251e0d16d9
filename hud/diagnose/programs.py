"""Doctor's checks of the programs that a hook starts."""

import os
import re
import sys
from collections.abc import Iterator

from hud.agents import hook_io
from hud.diagnose.findings import Finding
from hud.diagnose.inventory import ListedHook
from hud.hookconfig import startability

_HEAVY = re.compile(
    r"(?<![\w.-])(?:sleep|curl|wget|python[\d.]*|node|npx|npm|uvx?|ruby|java|docker)(?![\w-])"
)
_COMMENT_LINE = re.compile(r"^\s*#(?!!).*", re.MULTILINE)
_STARTS_WITH_CD = re.compile(r"\s*cd\s")


def check(listed: ListedHook) -> Iterator[Finding]:
    if obstacle := startability.obstacle(listed.hook, listed.sampler, listed.directory):
        yield Finding("error", obstacle.kind, obstacle.text, obstacle.fix)
        return
    if _opens_a_socket_as_a_file(listed):
        what = "it names /dev/stdin, which can't be opened here: this client's input is a socket"
        yield Finding("warning", "reads_dev_stdin", what, "read standard input itself, as `cat` does")
    if script := _script_lost_after_cd(listed):
        what = f"it will not find {script} once the agent has changed directory"
        variable = hook_io(listed.hook.agent).project_variable
        fix = f'write "${variable}"/{os.path.normpath(script)}'
        yield Finding("note", "relative_path", what, fix)


def heavy_program(listed: ListedHook) -> str:
    """A program, named in the command or its script, that takes tens of milliseconds at the least."""
    found = _HEAVY.search(_code(listed))
    return found[0] if found else ""


def _opens_a_socket_as_a_file(listed: ListedHook) -> bool:
    return listed.sampler.stdin_is_socket and sys.platform == "linux" and "/dev/stdin" in _code(listed)


def _script_lost_after_cd(listed: ListedHook) -> str:
    """The first one that is named relative to wherever the agent happens to be."""
    if not listed.sampler.follows_cd or _STARTS_WITH_CD.match(listed.hook.command):
        return ""
    for script in startability.scripts(listed.hook, listed.sampler, listed.directory):
        if script.folder == listed.directory and not os.path.isabs(script.name):
            return script.name
    return ""


def _code(listed: ListedHook) -> str:
    """The command and the start of its scripts, without their comments."""
    parts = [listed.hook.command]
    for script in startability.scripts(listed.hook, listed.sampler, listed.directory):
        head = startability.head(script.path)
        is_binary = "\0" in head
        if not is_binary:
            parts.append(_COMMENT_LINE.sub("", head))
    return "\n".join(parts)
