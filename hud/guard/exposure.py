"""Whether a tool call shows or carries a secret, so that its text stays out of what hud stores.

It is the guard's own walk of the call, with a stricter question: turning a rule off changes nothing here.
"""

import os
import re
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

from hud.base import guard_settings
from hud.base.errors import HudError
from hud.base.request import ToolRequest
from hud.base.secret_paths import SecretPaths, in_force
from hud.base.text import storable
from hud.secrets import commands
from hud.secrets.spans import compiled

_NO_SHELL_SYNTAX = r"[\w ./:@%+,=-]*"
_NEEDS_EXPANDING = r"[*?\[{$]|^file:"
_MAY_WRITE = r"<<|>(?!&| ?/dev/null)|\b(?:tee|sponge|dd|g?sed|perl|yq|apply_?patch)\b|write"
_SHOWS_ENVIRONMENT = frozenset(("env", "printenv", "set", "export", "declare", "typeset"))
_MAX_NAME_IN_OUTLINE = 100


class Exposure(NamedTuple):
    secret: bool = False  # its output may hold a secret
    outline: str = ""  # what to keep in place of a command whose own text may hold one
    file: bool = False  # it touches a secret file


def examine(tool: ToolRequest, cwd: str, secrets: SecretPaths) -> Exposure:
    if tool.directory:
        cwd = os.path.join(cwd, os.path.expanduser(_usable(tool.directory)))
    if tool.kind == "shell":
        if _is_plainly_harmless(tool.command, cwd, secrets):
            return Exposure()  # most commands, and they never load the parser
        return _trace(tool._replace(directory=""), cwd, secrets)
    if tool.names_only:
        return Exposure()
    if any(compiled(_NEEDS_EXPANDING).search(path) for path in tool.paths):
        return _trace(tool, cwd, secrets)
    touches = any(is_secret_file(path, cwd, secrets) for path in tool.paths)
    return Exposure(secret=touches, file=touches)


def loggable_command(tool: ToolRequest, cwd: str, project: str, rule: str) -> str:
    """The command as the audit log may keep it. `rule` is the guard's finding: most need no second walk."""
    if not (rule or commands.may_take_secret(tool.command) or _may_write_unnoticed(tool.command, project)):
        return tool.command
    try:
        secrets = in_force(project)
    except HudError:
        secrets = SecretPaths(project, guard_settings.DEFAULTS)
    if rule in ("deadline", "too-big"):  # the agent has waited long enough
        exposure = _guess_from_words(tool.command, secrets)
    else:
        exposure = examine(tool, cwd, secrets)
    return exposure.outline or tool.command


def _may_write_unnoticed(command: str, project: str) -> bool:
    """The guard stops a write to a secret file, unless the user has turned that off."""
    if not re.search(_MAY_WRITE, command):
        return False
    try:
        return "secret-change" in guard_settings.load(project).trusted.disabled_rules
    except HudError:
        return True


def is_secret_file(name: str, cwd: str, secrets: SecretPaths) -> bool:
    """By its name, or by that of the file or folder that it leads to."""
    path, has_secret_name = _look_up(name, cwd, secrets)
    if has_secret_name:
        return True
    if not os.access(path, os.F_OK):
        return False
    real = os.path.realpath(path)
    if os.path.isdir(real):
        return secrets.holds_all_in(real)
    return real != path and secrets.holds(real)


@lru_cache(maxsize=512)  # agents come back to the same files and words
def _look_up(name: str, cwd: str, secrets: SecretPaths) -> tuple[str, bool]:
    """The full path, and whether that is a secret file's."""
    path = os.path.normpath(os.path.join(cwd, os.path.expanduser(_usable(name))))
    return path, secrets.holds(path)


def _usable(path: str) -> str:
    return storable(path.replace("\0", "").strip())


def _is_plainly_harmless(command: str, cwd: str, secrets: SecretPaths) -> bool:
    if not compiled(_NO_SHELL_SYNTAX).fullmatch(command):
        return False
    return not any(_needs_tracing(word, cwd, secrets) for word in command.split())


def _needs_tracing(word: str, cwd: str, secrets: SecretPaths) -> bool:
    program = word.rpartition("/")[2]
    if program in _SHOWS_ENVIRONMENT or program == "cd" or commands.knows(program):
        return True
    pieces = compiled(r"[:=@,]").split(word)
    return any(is_secret_file(piece, cwd, secrets) for piece in pieces if piece and not piece.startswith("-"))


def _trace(tool: ToolRequest, cwd: str, secrets: SecretPaths) -> Exposure:
    from hud.guard import deadline, tracing

    def fields() -> dict[str, object] | None:
        exposure = tracing.follow(tool, cwd, secrets)
        return exposure._asdict() if exposure else None

    if deadline.parses_quickly(tool.command):
        return tracing.follow(tool, cwd, secrets) or _guess_from_words(tool.command, secrets)
    with suppress(TimeoutError, HudError, OSError):
        if traced := deadline.in_child(fields):
            return Exposure(**traced)
    return _guess_from_words(tool.command, secrets)


def _guess_from_words(command: str, secrets: SecretPaths) -> Exposure:
    """For a command that could not be followed: no output, and no text either if it names a secret file."""
    words = list(dict.fromkeys(re.findall(r"[\w.~/-]++", command)))
    named = secrets.among(words)
    if not named:
        return Exposure(secret=True)
    name = min(named)[:_MAX_NAME_IN_OUTLINE]
    return Exposure(secret=True, outline=f"… {name} (text not kept)", file=True)
