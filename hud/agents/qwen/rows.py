"""What a hook asks of a transcript. Keep it light."""

from contextlib import suppress
from datetime import datetime

from hud.agents import transcript_rows
from hud.agents.hook_protocol import HookIO
from hud.agents.payload import Payload, table, text
from hud.base.actions import Action


def was_answered(payload: Payload) -> bool:
    """Whether the model had responded under this prompt's id before the hook ran."""
    mark = f'"prompt_id":"{text(payload, "prompt_id")}"'
    with suppress(OSError, ValueError, StopIteration):
        first = next(transcript_rows.rows(text(payload, "transcript_path"), mark.encode()))
        return first.at <= datetime.fromisoformat(text(payload, "timestamp")).timestamp()
    return False


def actions(hook_io: HookIO, transcript: str) -> list[Action]:
    by_call: dict[str, Action] = {}
    for at, row in transcript_rows.rows(transcript, b'"functionCall"', b'"functionResponse"'):
        parts = table(row.get("message")).get("parts")
        for part in map(table, parts if isinstance(parts, list) else ()):
            if call := table(part.get("functionCall")):
                tool = hook_io.tool_request(*called(call))
                if begun := transcript_rows.action(tool, at, text(row, "cwd")):
                    by_call[text(call, "id")] = begun
            elif (id := text(table(part.get("functionResponse")), "id")) in by_call:
                by_call[id] = by_call[id]._replace(ended_at=at)
    return list(by_call.values())


def called(call: Payload) -> tuple[str, object]:
    """The name and input that hooks are told. Tools that are loaded on demand go through `tool_call`."""
    arguments = table(call.get("args"))
    if call.get("name") == "tool_call" and text(arguments, "name"):
        return text(arguments, "name"), arguments.get("arguments")
    return text(call, "name"), arguments
