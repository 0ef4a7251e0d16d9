"""What the clients' hook payloads have in common. Nothing here raises on a field of the wrong type."""

import os
from collections.abc import Callable, Mapping
from typing import Any

from hud.base import paths
from hud.base.request import Moment, Request, ToolKind, ToolRequest

Payload = Mapping[str, Any]

_PATH_KEYS = ("file_path", "notebook_path", "absolute_path", "path", "paths", "source", "destination")


def text(fields: Payload, *keys: str) -> str:
    """The first of these fields that holds text."""
    return next(iter(texts(fields, *keys)), "")


def texts(fields: Payload, *keys: str) -> tuple[str, ...]:
    """All the text in these fields, each a string or a list of them."""
    values = (fields.get(key) for key in keys)
    items = (item for value in values for item in (value if isinstance(value, list) else [value]))
    return tuple(item for item in items if item and isinstance(item, str))


def table(value: object) -> Payload:
    return value if isinstance(value, dict) else {}


def read_request(
    agent: str,
    payload: Payload,
    moments: Mapping[str, Moment],
    tool_request: Callable[[str, object], ToolRequest],
) -> Request:
    event, name = text(payload, "hook_event_name"), text(payload, "tool_name")
    cwd = os.path.abspath(text(payload, "cwd").replace("\0", ""))
    return Request(
        agent=agent,
        moment=moments.get(event, "other"),
        cwd=cwd,
        project=paths.project_root(cwd),
        session=text(payload, "session_id"),
        event=event,
        call=text(payload, "tool_use_id"),
        prompt=text(payload, "prompt"),
        tool=tool_request(name, payload.get("tool_input")) if name else None,
        continuing=payload.get("stop_hook_active") is True,
    )


def file_tool(name: str, kind: ToolKind, fields: Payload) -> ToolRequest:
    """A tool that names its files and text in the usual fields, as those of MCP servers mostly do."""
    edits = fields.get("edits")
    parts = [fields, *map(table, edits if isinstance(edits, list) else ())]
    new = ("content", "new_string", "new_source", "newText")
    return ToolRequest(
        name,
        kind,
        paths=texts(fields, *_PATH_KEYS),
        written=tuple(item for part in parts for item in texts(part, *new)),
        replaced=tuple(item for part in parts for item in texts(part, "old_string", "oldText")),
    )


def search_tool(name: str, folder: str, pattern: str, names_only: bool = False) -> ToolRequest:
    """A search of `folder`, or of the files in it that match the glob `pattern`."""
    place = folder if pattern.startswith("!") or not pattern else os.path.join(folder, pattern)
    return ToolRequest(name, "search", paths=(place,) if place else (), names_only=names_only)


def settings_paths(folder: str, variable: str, names: tuple[str, ...]) -> list[str]:
    """These files in any folder of that name, and in the one that the variable moves the user's to."""
    moved = os.environ.get(variable)
    folders = [f"/{folder}", *([os.path.realpath(moved)] if moved else [])]
    return [f"{place}/{name}" for place in folders for name in names]


def permission(decision: str, reason: str) -> dict[str, object]:
    """Claude's answer before a tool, which Codex reads too."""
    fields = {"permissionDecision": decision, "permissionDecisionReason": reason}
    return {"hookSpecificOutput": {"hookEventName": "PreToolUse", **fields}}


def added_context(event: str, context: str) -> dict[str, object]:
    return {"hookSpecificOutput": {"hookEventName": event, "additionalContext": context}}
