"""What a call's result says: the tool's own record of it, and the client's fixed words."""

import json
import re
from typing import Any

from hud import events
from hud.agents.claude_style import background
from hud.agents.decoding import text_of
from hud.agents.tools import STATUS_CHARS, ToolUse, short_text, task_list

SHORTENED = "<persisted-output>"
INVALID = "<tool_use_error>"

_REFUSAL = re.compile(
    r"PreToolUse:\S+ hook (?:blocking )?error|Hook PreToolUse:|Permission (?:to use|for this)"
    r"|Claude requested permissions|The user doesn't want to|This command requires approval"
    r"|\S+ is temporarily unavailable, so auto mode"
)
_INTERRUPT = re.compile(r"(?:Exit code \d+\n)?\[Request interrupted by user")
# Where the built-in tools keep their text: Grep and Agent, WebFetch, Glob, and those that only acknowledge.
_TEXT_FIELDS = ("content", "result", "filenames", "message")
_NOT_TEXT = ("image", "pdf", "parts", "file_unchanged")
_HUNK_FIELDS = ("oldStart", "oldLines", "newStart", "newLines")
_LARGEST_SIZE = 2**40


def tells_of_refusal(text: str) -> bool:
    return bool(_REFUSAL.match(text.removeprefix(INVALID)))


def tells_of_interrupt(error: str) -> bool:
    """Older versions say so only in these words, after the exit code of the killed command."""
    return bool(_INTERRUPT.match(error))


def read_into(event: events.ToolFinished, use: ToolUse, response: Any) -> None:
    """The response is the tool's own record, which is as near as a hook gets to what the model reads."""
    text = ""
    if use.request.kind != "write":
        text = _text_in(response)
        use.add_result(event, text)
    if not isinstance(response, dict):
        if response is not None:
            event.output_chars = len(text_of(response))
        return
    if response.get("interrupted") is True:
        event.status = "interrupted"
    _read_sizes(event, response, text)
    if use.request.kind != "mcp":
        background.read_launch(event, use, response)
    if use.request.kind == "write":
        use.add_result(event, diff=_diff(response))


def news_in(result: events.ToolFinished, use: ToolUse, response: Any) -> list[events.Event]:
    """What else a call that went well tells of."""
    return [*background.in_result(use, response, result), *_task_changes(use, response, result.at)]


def _task_changes(use: ToolUse, response: Any, at: float) -> list[events.Event]:
    match use.request.name, use.fields, response:
        case "TodoWrite", {"todos": todos}, _:
            return [task_list(at, todos)]
        case "TaskCreate", fields, {"task": {"id": id}}:
            return [task_changed(at, id, "pending", fields.get("subject"))]
        case "TaskUpdate", {"taskId": id, "status": str(status)} as fields, _:
            return [task_changed(at, id, status, fields.get("subject"))]
    return []


def task_changed(at: float, id: object, status: str, subject: object) -> events.TasksChanged:
    changed = events.TasksChanged(at=at, tasks={str(id): status[:STATUS_CHARS]})
    if title := short_text(subject):
        changed.titles[str(id)] = title
    return changed


def _read_sizes(event: events.ToolFinished, response: dict[str, Any], text: str) -> None:
    full_size = response.get("persistedOutputSize")
    if isinstance(full_size, int) and 0 < full_size < _LARGEST_SIZE:
        event.cut = True
        event.full_chars = full_size
    elif "stdout" in response:
        event.output_chars = len(text)
    file = response.get("file")
    if isinstance(file, dict) and file.get("truncatedByTokenCap"):
        event.cut = True


def _text_in(response: Any) -> str:
    if not isinstance(response, dict):
        return text_of(response)
    if "stdout" in response:
        streams = (text_of(response.get(stream)) for stream in ("stdout", "stderr"))
        return "\n".join(filter(None, streams))
    if not response or response.get("type") in _NOT_TEXT or response.get("isImage"):
        return ""
    if isinstance(response.get("file"), dict):
        return text_of(response["file"].get("content"))
    texts = (text_of(response.get(field)) for field in _TEXT_FIELDS)
    return next(filter(None, texts), "") or json.dumps(response, ensure_ascii=False)


def _diff(response: dict[str, Any]) -> str:
    hunks = response.get("structuredPatch")
    if hunks and isinstance(hunks, list):
        return "\n".join(_hunk(hunk) for hunk in hunks if isinstance(hunk, dict))
    created = text_of(response.get("content"))
    return "".join(f"+{line}" for line in created.splitlines(keepends=True))


def _hunk(hunk: dict[str, Any]) -> str:
    heading = "@@ -{},{} +{},{} @@".format(*map(hunk.get, _HUNK_FIELDS))
    return f"{heading}\n{text_of(hunk.get('lines'))}"
