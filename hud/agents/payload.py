"""What the clients' hook payloads have in common. Nothing here raises on a field of the wrong type."""

import os
from collections.abc import Mapping
from typing import Any

from hud.base.request import ToolKind, ToolRequest

Payload = Mapping[str, Any]

_PATH_KEYS = ("file_path", "notebook_path", "absolute_path", "path", "paths", "source", "destination")
_QUERY_KEYS = ("sql", "query", "statement")
_NEW_TEXT_KEYS = ("content", "new_string", "new_source", "newText")
_OLD_TEXT_KEYS = ("old_string", "oldText")


def text(fields: Payload, *keys: str) -> str:
    """The first of these fields that holds text."""
    found = texts(fields, *keys)
    return found[0] if found else ""


def texts(fields: Payload, *keys: str) -> tuple[str, ...]:
    """All the text in these fields, each a string or a list of them."""
    found: list[str] = []
    for key in keys:
        value = fields.get(key)
        if isinstance(value, list):
            found += [item for item in value if item and isinstance(item, str)]
        elif value and isinstance(value, str):
            found.append(value)
    return tuple(found)


def table(value: object) -> Payload:
    return value if isinstance(value, dict) else {}


def shell_command(fields: Payload) -> str:
    """Unlike `text`, it takes no word of a list for the whole command."""
    command = fields.get("command")
    return command if isinstance(command, str) else ""


def file_tool(name: str, kind: ToolKind, fields: Payload) -> ToolRequest:
    """A tool that names its files and text in the usual fields, as those of MCP servers mostly do."""
    edits = [fields]
    if isinstance(fields.get("edits"), list):
        edits.extend(map(table, fields["edits"]))
    return ToolRequest(
        name,
        kind,
        paths=texts(fields, *_PATH_KEYS),
        written=tuple(item for edit in edits for item in texts(edit, *_NEW_TEXT_KEYS)),
        replaced=tuple(item for edit in edits for item in texts(edit, *_OLD_TEXT_KEYS)),
    )


def unknown_tool(name: str, mcp_prefix: str, fields: Payload) -> ToolRequest:
    kind: ToolKind = "mcp" if name.startswith(mcp_prefix) else "other"
    request = file_tool(name, kind, fields)
    if kind == "mcp":
        return request._replace(query=text(fields, *_QUERY_KEYS))
    return request


def search_tool(name: str, folder: str, pattern: str, names_only: bool = False) -> ToolRequest:
    """A search of `folder`, or of the files in it that match the glob `pattern`."""
    place = folder
    if pattern and not pattern.startswith("!"):
        place = os.path.join(folder, pattern)
    return ToolRequest(name, "search", paths=(place,) if place else (), names_only=names_only)


def settings_paths(folder: str, variable: str, names: tuple[str, ...]) -> list[str]:
    """These files in any folder of that name, and in the one that the variable moves the user's to."""
    folders = [f"/{folder}"]
    if moved := os.environ.get(variable):
        folders.append(os.path.realpath(moved))
    return [f"{place}/{name}" for place in folders for name in names]


def permission(decision: str, reason: str) -> dict[str, object]:
    """Claude's answer before a tool, which Codex reads too."""
    fields = {"permissionDecision": decision, "permissionDecisionReason": reason}
    return {"hookSpecificOutput": {"hookEventName": "PreToolUse", **fields}}


def added_context(event: str, context: str) -> dict[str, object]:
    return {"hookSpecificOutput": {"hookEventName": event, "additionalContext": context}}
