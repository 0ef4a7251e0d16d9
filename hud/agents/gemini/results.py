"""Gemini CLI's tools, and what their results say. Hooks and transcripts have the same words."""

import re
from typing import Any

from hud import events
from hud.agents.decoding import text_of
from hud.agents.gemini import background, subagents
from hud.agents.gemini.hook_io import HOOK_IO
from hud.agents.gemini_style.tools import LABELS
from hud.agents.payload import table, text
from hud.agents.tools import Tools, ToolUse, task_list
from hud.agents.withholding import Site
from hud.base.request import ToolRequest

# In older versions each subagent is a tool.
_AGENT_TOOLS = ("generalist", "codebase_investigator", "cli_help", "browser_agent")
_AGENT_TASKS = ("prompt", "request", "objective", "question", "task")

# The client's own lines close the result. The same words inside the output mean nothing.
_BAD_EXIT = re.compile(
    r"^(?:Exit Code: -?[1-9]\d*|Signal: \w+)(?:\n(?:Signal|Background PIDs|Process Group PGID): .*)*"
    r"(?:\n</untrusted_context>)?\s*(?:<hook_context>|\Z)",
    re.MULTILINE,
)
_STOPPED = re.compile(r"(?:<untrusted_context>\n)?Command was (cancelled by user|automatically cancelled)")
_CLOSING_CHARS = 2000
_MODE_SWITCH = re.compile(
    r"(?:Plan approved\. |User has manually exited Plan Mode\. )?"
    r"Switching to (Plan|Default|Auto-Edit|YOLO) mode"
)


def _request(name: str, tool_input: object) -> ToolRequest:
    if name in _AGENT_TOOLS:
        return ToolRequest(name, "agent")
    return HOOK_IO.tool_request(name, tool_input)


_TOOLS = Tools(
    _request,
    {
        **LABELS,
        "invoke_agent": "Agent",
        "complete_task": "Done",
        "write_todos": "Todo",
        "update_topic": "Topic",
        "google_web_search": "Search",
        "ask_user": "Ask",
        "list_background_processes": "Jobs",
        "read_background_output": "Output",
        **dict.fromkeys(_AGENT_TOOLS, "Agent"),
    },
    "_",
)


def tool_use(name: str, tool_input: object, site: Site) -> ToolUse:
    if name in _AGENT_TOOLS:
        tool_input = {"agent_name": name, "prompt": text(table(tool_input), *_AGENT_TASKS)}
    return _TOOLS.use(name, tool_input, site)


def status(use: ToolUse, result: str) -> events.CallStatus:
    """Of a call that the client counts as a success."""
    if use.request.kind == "shell":
        return _shell_status(result)
    if use.request.kind in ("agent", "other"):  # a user's own subagent may be a tool of any name
        return subagents.status(result)
    return "ok"


def fill(event: events.ToolFinished, use: ToolUse, result: str, display: Any) -> None:
    """`display` is what the client shows its user."""
    use.add_result(event, result, diff=text_of(table(display).get("fileDiff")))
    if use.request.kind == "shell":
        event.task = background.launched(result)


def effects(use: ToolUse, event: events.ToolFinished, result: str) -> list[events.Event]:
    """What else the result is news of."""
    if event.status != "ok":
        return []
    match use.request.name:
        case "write_todos":
            return [task_list(event.at, use.fields.get("todos"))]
        case "list_background_processes":
            return [*background.in_list(event.at, result)]
        case "enter_plan_mode" | "exit_plan_mode":
            return mode_switch(event.at, result)
    return []


def mode_switch(at: float, message: str) -> list[events.Event]:
    if switch := _MODE_SWITCH.match(message):
        return [events.FactsLearned(at=at, mode=switch[1].lower().replace("-", "_"))]
    return []


def _shell_status(result: str) -> events.CallStatus:
    if stopped := _STOPPED.match(result):
        return "interrupted" if stopped[1] == "cancelled by user" else "failed"
    own_text = result.partition("<hook_context>")[0]
    return "failed" if _BAD_EXIT.search(own_text[-_CLOSING_CHARS:]) else "ok"
