"""The verdict on one tool call."""

import os
import re
from collections.abc import Sequence

from hud.base import guard_settings
from hud.base.errors import ConfigError
from hud.base.guard_settings import GuardSettings
from hud.base.redaction import redact
from hud.base.request import ToolRequest
from hud.base.secret_paths import SecretPaths
from hud.base.text import cut_middle, one_line
from hud.guard import marks, places
from hud.guard.inspection import Inspection
from hud.guard.rules import RULES, Finding, TooBig

MAX_COMMAND = 256_000
MAX_WRITTEN = 8_000_000
MAX_PATH = 4096


def judge(tool: ToolRequest, cwd: str, project: str, hook_settings: Sequence[str] = ()) -> list[Finding]:
    """All that is wrong with the call, one finding a rule, the gravest first, worded without secrets.

    `hook_settings` says how the paths of the clients' hook settings end.
    """
    if tool.kind in ("agent", "mcp", "other") and not tool.paths:
        return []
    secrets, problem = _settings(project)
    check = Inspection(project, secrets, hook_settings)
    if problem:
        check.flag("bad-settings", problem)
    try:
        _inspect(check, tool, cwd)
    except TooBig as limit:
        check.flag("too-big", str(limit))
    found = [Finding(rule, _presentable(subject)) for rule, subject in check.findings.items()]
    return sorted(found, key=lambda finding: finding.decision != "deny")


def _settings(project: str) -> tuple[SecretPaths, str]:
    """As much of them as can be read, and what is wrong. A project's broken file can't void the user's."""
    try:
        secrets = SecretPaths(project)
    except ConfigError as error:
        try:
            return SecretPaths(project, (guard_settings.load(None)[0], GuardSettings())), str(error)
        except ConfigError:
            return SecretPaths(project, (GuardSettings(), GuardSettings())), str(error)
    for rule in secrets.settings.disabled_rules:
        if rule not in RULES:
            return secrets, f"guard.disabled_rules names {rule!r}, which is no rule; see hud guard rules"
    return secrets, ""


def _inspect(check: Inspection, tool: ToolRequest, cwd: str) -> None:
    if len(tool.command) > MAX_COMMAND:
        raise TooBig(f"a command of over {MAX_COMMAND:,} characters")
    if tool.kind == "shell" and tool.command:
        from hud.guard.shell.walk import Shell  # only commands pay for the parser

        folder = places.resolve(places.absolute(_expanded(tool.directory, cwd), cwd))
        Shell(check, folder).script(marks.shown(tool.command).replace("\0", ""))
    elif tool.kind in ("shell", "read", "write") and not tool.paths:
        check.flag("bad-input", f"{tool.name} names no {'command' if tool.kind == 'shell' else 'file'}")
    else:
        _inspect_files(check, tool, cwd)


def _inspect_files(check: Inspection, tool: ToolRequest, cwd: str) -> None:
    # An MCP server's tool says what it does only by its name.
    verbs = r"(?i)write|edit|create|update|move|delete|remove"
    changes = tool.kind == "write" or (tool.kind == "mcp" and re.search(verbs, tool.name.rpartition("__")[2]))
    for path in tool.paths:
        for word in places.expand_braces(_expanded(path, cwd)):
            if changes:
                check.write(word, cwd)
            elif tool.names_only:
                if places.is_pattern(word):
                    check.read(word, cwd, "secret-use")
            elif tool.kind == "search":
                check.read_tree(word, cwd)
            else:
                check.read(word, cwd)
    if sum(map(len, tool.written)) > MAX_WRITTEN:
        raise TooBig(f"text of over {MAX_WRITTEN:,} characters")
    check.content("\n".join(tool.written), "\n".join(tool.replaced))


def _expanded(path: str, cwd: str) -> str:
    if len(path) > MAX_PATH:
        raise TooBig(f"a path of over {MAX_PATH:,} characters")
    path = (
        marks.shown(path).replace("\0", "").strip().removeprefix("file://").encode(errors="replace").decode()
    )

    def folder(found: re.Match[str]) -> str:
        value = cwd if found[1] == "PWD" else os.environ.get(found[1], "")
        return value if value.startswith("/") else found[0]

    return os.path.expanduser(re.sub(r"^\$\{?(\w+)\}?", folder, path) if path[:1] == "$" else path)


def _presentable(subject: str) -> str:
    return cut_middle(one_line(redact(marks.shown(subject[:MAX_PATH]))), 300)
