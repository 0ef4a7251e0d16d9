"""Work that outlives its call: how the client tells of its launch, its end, and of all that still runs."""

import html
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import msgspec

from hud import events
from hud.agents import decoding
from hud.agents.decoding import Context, text_of
from hud.agents.payload import Payload, table, text
from hud.agents.tools import ToolUse, short_text

_API_ERROR = "API Error"  # begins the last words of an agent whose request failed
_NOTIFICATION = re.compile(r"<(?:task|bash|agent)-notification>")
_ID = re.compile(r"<(?:task|shell|agent)-id>([\w@.-]{1,200})<")
_EXIT_CODE = re.compile(r"\bexit (?:code )?(-?\d{1,9})\b")
_OUTCOMES: dict[str, events.CallStatus] = {
    "completed": "ok",
    "failed": "failed",
    "killed": "interrupted",
    "stopped": "interrupted",
    "cancelled": "interrupted",
}
_STOPPING_TOOLS = ("TaskStop", "KillShell", "KillBash")
_LAUNCHED = ("async_launched", "remote_launched")
_LARGEST_EXIT_CODE = 2**32

# The types in a Stop hook's list.
_AGENTS = ("subagent", "cloud session")
_CHORES = ("dream",)  # the client's own, which no call launched
_WITH_UNLISTED_AGENTS = ("workflow", "teammate")  # a teammate is listed under another id, and also when idle


class Listed(msgspec.Struct, gc=False):
    id: str = ""
    type: str = ""
    status: str = ""
    description: str = ""
    agent_type: str = ""


class Notification(NamedTuple):
    ids: list[str]
    status: str  # empty while the work goes on
    summary: str
    result: str

    @property
    def is_of_agent(self) -> bool:
        return self.summary.startswith("Agent ")

    @property
    def outcome(self) -> events.CallStatus | None:
        if self.is_of_agent and self.result.startswith(_API_ERROR):  # older versions call that completed
            return "failed"
        return _OUTCOMES.get(self.status)

    @property
    def exit_code(self) -> int | None:
        after_name = self.summary.rpartition('"')[2]
        found = None if self.is_of_agent else _EXIT_CODE.search(after_name)
        return int(found[1]) if found else None


def notifications(prompt: str) -> list[Notification]:
    before, *bodies = _NOTIFICATION.split(prompt)
    if before.strip():  # someone is quoting one
        return []
    return [_notification(body) for body in bodies]


def ends(told: list[Notification], at: float, context: Context) -> Iterator[events.WorkEnded]:
    for notification in told:
        outcome = notification.outcome
        if outcome is None:
            continue
        reply = decoding.reply(context, notification.result) if notification.is_of_agent else ""
        for id in notification.ids:
            yield events.WorkEnded(
                at=at, id=id, status=outcome, exit_code=notification.exit_code, reply=reply
            )


def still_true(told: list[Notification]) -> list[Notification]:
    """Of those that waited in the queue. An agent that had finished may have gone on since."""
    return [each for each in told if not (each.is_of_agent and each.outcome == "ok")]


def read_launch(event: events.ToolFinished, use: ToolUse, response: Payload) -> None:
    status = response.get("status")
    event.spawned = text(response, "agentId")
    if response.get("isAsync") or status in _LAUNCHED:
        event.task = event.spawned = event.spawned or text(response, "taskId")
    elif status == "teammate_spawned":
        if not response.get("is_splitpane"):  # else it is a session of its own
            event.task = event.spawned
    elif event.spawned and text_of(response.get("content")).startswith(_API_ERROR):
        event.status = "failed"
    elif use.request.name == "Monitor":
        event.task = text(response, "taskId")
    else:
        event.task = text(response, "backgroundTaskId")


def in_result(use: ToolUse, response: Any, result: events.ToolFinished) -> list[events.Event]:
    """What a call that went well tells of other work. An end may have come some time before."""
    fields = table(response)
    at = result.at
    match use.request.name:
        case "Workflow" if result.task:
            return [events.SubagentStarted(at=at, id=result.task, role="workflow", call=result.call)]
        case name if name in _STOPPING_TOOLS:
            id = text(fields, "task_id", "shell_id") or text(use.fields, "task_id", "shell_id")
            return [events.WorkEnded(at=at, id=id, status="interrupted")]
        case "TaskOutput":
            return polled_end(table(fields.get("task")), at)
        case "BashOutput":
            return polled_end(fields, at)
    return []


def polled_end(task: Payload, at: float) -> list[events.Event]:
    outcome = _OUTCOMES.get(text(task, "status"))
    if outcome is None:
        return []
    end = events.WorkEnded(at=at, id=text(task, "task_id", "taskId", "shellId"), status=outcome)
    code = task.get("exitCode")
    if isinstance(code, int) and abs(code) < _LARGEST_EXIT_CODE:
        end.exit_code = code
    return [end]


def listing(tasks: list[Listed] | None, at: float) -> list[events.Event]:
    """Nothing unless the list is whole, as what it lacks is taken to have ended."""
    if tasks is None or any(task.type in _WITH_UNLISTED_AGENTS for task in tasks):
        return []
    running = [_listed(task) for task in tasks if task.id and task.type not in _CHORES]
    return [events.WorkListed(at=at, running=tuple(running))]


def _listed(task: Listed) -> events.ListedWork:
    if task.type not in _AGENTS:  # a command's text may be one that must not be kept
        return events.ListedWork(task.id, "command")
    return events.ListedWork(task.id, "subagent", short_text(task.agent_type), short_text(task.description))


def _notification(body: str) -> Notification:
    head = body.partition("<summary>")[0]  # what follows is text that a command or a model wrote
    summary = _tagged(body, "summary")
    return Notification(_ID.findall(head), _tagged(head, "status"), summary, _tagged(body, "result"))


def _tagged(body: str, tag: str) -> str:
    _, _, rest = body.partition(f"<{tag}>")
    return html.unescape(rest.partition(f"</{tag}>")[0])
