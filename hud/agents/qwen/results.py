"""What the result of a call says. Hooks and transcripts have the same words."""

import os
import re

from hud import events
from hud.agents.decoding import Follow
from hud.agents.payload import table, text
from hud.agents.qwen.hook_io import subagents_folder
from hud.agents.tools import ToolUse, task_list

_LAUNCH = re.compile(
    r"(?:Background \w+|Monitor) (?:started|launched successfully)\.\n(?:task_)?id: ([\w.-]{1,200})"
)
_SHORTENED = ("Tool output was too large", "<persisted-output>")
_SUBAGENTS_FATE: dict[str, events.CallStatus] = {"failed": "failed", "cancelled": "interrupted"}


def read(event: events.ToolFinished, use: ToolUse, result: str, display: object) -> list[events.Event]:
    """The event, filled in, and what else the result is news of. `display` is what the user is shown."""
    event.output_chars = len(result)
    event.cut = result.startswith(_SHORTENED)
    use.add_result(event, result, diff=text(table(display), "fileDiff"))
    if use.request.kind == "agent":
        event.status = _SUBAGENTS_FATE.get(text(table(display), "status"), event.status)
    if event.status != "ok":
        return [event]
    if use.request.kind in ("shell", "agent") and (launch := _LAUNCH.match(result)):
        event.task = launch[1]
    match use.request.name:
        case "todo_write":
            return [event, task_list(event.at, use.fields.get("todos"))]
        case "task_stop":
            return [
                event,
                events.WorkEnded(at=event.at, id=text(use.fields, "task_id"), status="interrupted"),
            ]
    return [event]


def subagent_transcript(main_transcript: str, session: str, id: str, finished: bool = False) -> Follow:
    name = re.sub(r"[^\w-]", "_", id, flags=re.ASCII)
    return Follow(
        os.path.join(subagents_folder(main_transcript, session), f"agent-{name}.jsonl"), id, finished
    )
