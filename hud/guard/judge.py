"""The verdict on one tool call."""

import os
import re

from hud.base import guard_settings
from hud.base.errors import ConfigError, TooBig
from hud.base.redaction import redact
from hud.base.request import ToolRequest
from hud.base.secret_paths import SecretPaths
from hud.base.text import cut_middle, one_line, storable
from hud.guard import places
from hud.guard.inspection import HookSettings, Inspection
from hud.guard.rules import RULES, Finding
from hud.shell import globs, marks

MAX_COMMAND = 256_000
MAX_WRITTEN = 8_000_000
MAX_PATH = 4096

_MAX_SUBJECT = 300  # characters of a path or a command that a reason repeats
_SQL_VERBS = r"(?i)sql|query|execute"
_READING_VERBS = r"(?i)search|doc|explain|analy[sz]e|valid|format|lint|pars|read"
_CHANGING_VERBS = r"(?i)write|edit|create|update|move|delete|remove"
_DELETING_VERBS = r"(?i)(?:delete|remove)(?:[-_]?(?:files?|dir|directory|folder|path))?$"


def judge(
    tool: ToolRequest, cwd: str, project: str, hook_settings: HookSettings = tuple, standing: bool = False
) -> list[Finding]:
    """All that is wrong with the call, one finding a rule, the gravest first, worded without secrets.

    A `standing` command, such as a hook's, will run at other times too, so a clean tree says nothing of it.
    """
    if tool.kind in ("agent", "mcp", "other") and not tool.paths and not _runs_sql(tool):
        return []
    secrets, problem = _settings(project)
    check = Inspection(project, secrets, hook_settings)
    check.may_ask_git = not standing
    if problem:
        check.flag("bad-settings", problem)
    try:
        inspect(check, tool, cwd)
        if check.removals:
            from hud.guard.losses import flag_losses  # only deletions pay for it

            flag_losses(check)
    except TooBig as limit:
        check.flag("too-big", str(limit))
    found = [Finding(rule, _presentable(subject)) for rule, subject in check.findings.items()]
    return sorted(found, key=lambda finding: finding.decision != "deny")


def _settings(project: str) -> tuple[SecretPaths, str]:
    """As much of them as can be read, and what is wrong. A project's broken file can't void the user's."""
    try:
        secrets = SecretPaths(project)
    except ConfigError as error:
        return _users_settings(project), str(error)
    for rule in secrets.settings.disabled_rules:
        if rule not in RULES:
            return secrets, f"guard.disabled_rules names {rule!r}, which is no rule; see hud guard rules"
    return secrets, ""


def _users_settings(project: str) -> SecretPaths:
    """Or the defaults, if those are broken too."""
    try:
        return SecretPaths(project, guard_settings.load(None))
    except ConfigError:
        return SecretPaths(project, guard_settings.DEFAULTS)


def inspect(check: Inspection, tool: ToolRequest, cwd: str) -> None:
    if len(tool.command) > MAX_COMMAND:
        raise TooBig(f"a command of over {MAX_COMMAND:,} characters")
    if check.follows_tables and _runs_sql(tool):
        _inspect_sql(check, tool.query)
    if tool.kind == "shell" and tool.command:
        _inspect_command(check, tool, cwd)
    elif tool.kind == "shell" and not tool.paths:
        check.flag("bad-input", f"{tool.name} names no command")
    elif tool.kind in ("read", "write") and not tool.paths:
        check.flag("bad-input", f"{tool.name} names no file")
    else:
        _inspect_files(check, tool, cwd)


def _inspect_command(check: Inspection, tool: ToolRequest, cwd: str) -> None:
    from hud.guard.walker import GuardWalker  # only commands pay for the parser

    folder = globs.absolute(_expand_path(tool.directory, cwd), cwd)
    GuardWalker(check, places.resolve(folder)).follow(_without_marks(tool.command))


def _runs_sql(tool: ToolRequest) -> bool:
    """Only its name tells a tool that runs a query from one that searches for it or explains it."""
    if not tool.query:
        return False
    own_name = tool.name.rpartition("__")[2]
    return bool(re.search(_SQL_VERBS, own_name)) and not re.search(_READING_VERBS, own_name)


def _inspect_sql(check: Inspection, query: str) -> None:
    from hud.guard.irreversible import sql

    if len(query) > MAX_COMMAND:
        raise TooBig(f"a query of over {MAX_COMMAND:,} characters")
    if loss := sql.first_loss(_without_marks(query)):
        check.flag("database-wipe", loss.what)


def _inspect_files(check: Inspection, tool: ToolRequest, cwd: str) -> None:
    for path in tool.paths:
        for word in globs.expand_braces(_expand_path(path, cwd)):
            _inspect_file(check, tool, word, cwd)
    for path in _deleted_paths(tool):
        check.removals.note(globs.absolute(_expand_path(path, cwd), cwd), recursive=True)
    if sum(map(len, tool.written)) > MAX_WRITTEN:
        raise TooBig(f"text of over {MAX_WRITTEN:,} characters")
    check.write_text("\n".join(tool.written), "\n".join(tool.replaced))


def _inspect_file(check: Inspection, tool: ToolRequest, word: str, cwd: str) -> None:
    if _changes_files(tool):
        check.write(word, cwd)
    elif tool.names_only:
        if globs.is_pattern(word):
            check.read(word, cwd, "secret-use")
    elif tool.kind == "search":
        check.read_tree(word, cwd)
    else:
        check.read(word, cwd)


def _changes_files(tool: ToolRequest) -> bool:
    return tool.kind == "write" or _is_server_tool_for(tool, _CHANGING_VERBS)


def _deleted_paths(tool: ToolRequest) -> tuple[str, ...]:
    if _is_server_tool_for(tool, _DELETING_VERBS):
        return tool.paths
    return tool.deleted


def _is_server_tool_for(tool: ToolRequest, verbs: str) -> bool:
    """An MCP server's tool says what it does only by its name."""
    own_name = tool.name.rpartition("__")[2]
    return tool.kind == "mcp" and bool(re.search(verbs, own_name))


def _expand_path(path: str, cwd: str) -> str:
    """A path from a tool's input, which may be a file: address, or start with `~` or a variable."""
    if len(path) > MAX_PATH:
        raise TooBig(f"a path of over {MAX_PATH:,} characters")
    path = storable(_without_marks(path).strip().removeprefix("file://"))
    variable = path.startswith("$") and re.match(r"\$\{?(\w+)\}?", path)
    if variable:
        name = variable[1]
        folder = cwd if name == "PWD" else os.environ.get(name, "")
        if folder.startswith("/"):
            return folder + path[variable.end() :]
    return os.path.expanduser(path)


def _without_marks(text: str) -> str:
    return marks.shown(text).replace("\0", "")


def _presentable(subject: str) -> str:
    redacted = redact(marks.shown(subject[:MAX_PATH]))
    return cut_middle(one_line(redacted), _MAX_SUBJECT)
