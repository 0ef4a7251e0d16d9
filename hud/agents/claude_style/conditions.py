"""A hook's `if`: a permission rule, such as `Bash(git push:*)`, that a call must fit."""

import glob
import posixpath
import re
from collections.abc import Sequence
from fnmatch import fnmatchcase

from hud.base.redaction import MASK

_RULE = re.compile(r"(?P<tool>[\w*-]+)(?:\((?P<pattern>.*)\))?", re.DOTALL)
_FILE_TOOLS = ("Read", "Edit", "Write", "MultiEdit", "NotebookEdit")
_WRAPPERS = ("timeout", "time", "nice", "nohup", "stdbuf", "xargs", "env", "command", "sudo")
_CUT = "…"


def rules_out(condition: str, tool: str, command: str, files: Sequence[str]) -> bool:
    """Whether the client is sure to skip the hook for this call. In doubt it may have run it."""
    rule = _RULE.fullmatch(condition.strip())
    if rule is None:
        return False
    if not _names_tool(rule["tool"], tool):
        return True
    pattern = rule["pattern"]
    if not pattern:
        return False
    if tool == "Bash":
        return _fits_no_command(pattern, command)
    if tool in _FILE_TOOLS:
        return _fits_no_file(pattern, files)
    return False


def _names_tool(named: str, tool: str) -> bool:
    """Unlike in a permission rule, Edit doesn't stand for Write too."""
    if named == "Task":
        return tool in ("Task", "Agent")
    return fnmatchcase(tool, named) or tool.startswith(f"{named}__")  # a whole MCP server


def _fits_no_command(pattern: str, command: str) -> bool:
    from hud.shell import simple  # loads the shell parser

    if not command or MASK in command or _CUT in command:
        return False
    line = simple.split(command)
    if not line.plain or any(each.words and each.words[0] in _WRAPPERS for each in line.commands):
        return False
    texts = [command]
    for each in line.commands:
        texts += [each.text, " ".join(each.words), " ".join(each.written)]
    return not any(_fits(pattern, text) for text in texts)


def _fits(pattern: str, text: str) -> bool:
    """`git push:*` and `git push *` also take a bare `git push`."""
    if pattern.endswith((":*", " *")):
        start = _only_stars(pattern[:-2])
        return fnmatchcase(text, start) or fnmatchcase(text, f"{start} *")
    return fnmatchcase(text, _only_stars(pattern))


def _only_stars(pattern: str) -> str:
    return "*".join(map(glob.escape, pattern.split("*")))


def _fits_no_file(pattern: str, files: Sequence[str]) -> bool:
    """Only by an ending such as `*.ts`, as the rule's folders depend on the file that holds it."""
    last_part = posixpath.basename(pattern)
    if not files or not re.fullmatch(r"\*\.[\w.]+", last_part):
        return False
    return not any(fnmatchcase(file.lower(), last_part.lower()) for file in files)
