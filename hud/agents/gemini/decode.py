"""Gemini CLI's hook payloads as events. Its calls have no ids, so the reducer pairs them by their summary."""

import re
from typing import Any

import msgspec

from hud import events
from hud.agents import decoding
from hud.agents.decoding import Context, Decoded, Follow, text_of
from hud.agents.gemini import wire
from hud.agents.tools import Tools, ToolUse, task_list

TOOLS = Tools(
    wire.tool_request,
    {
        "run_shell_command": "Shell",
        "read_file": "Read",
        "read_many_files": "Read",
        "write_file": "Write",
        "replace": "Edit",
        "grep_search": "Grep",
        "search_file_content": "Grep",
        "glob": "Glob",
        "list_directory": "List",
        "invoke_agent": "Agent",
        "complete_task": "Done",
        "write_todos": "Todo",
        "update_topic": "Topic",
        "web_fetch": "Fetch",
        "google_web_search": "Search",
        "ask_user": "Ask",
    },
    "_",
)

_SHELL_LIMIT = 40_000  # the model gets the first 8,000 and the last 32,000 characters
# The client's own lines close the result. The same words inside the output mean nothing.
_BAD_EXIT = re.compile(
    r"^(?:Exit Code: -?[1-9]\d*|Signal: \w+)(?:\n(?:Signal|Background PIDs|Process Group PGID): .*)*"
    r"(?:\n</untrusted_context>)?\s*(?:<hook_context>|\Z)",
    re.MULTILINE,
)
_STOPPED = re.compile(r"(?:<untrusted_context>\n)?Command was (cancelled by user|automatically cancelled)")
_IGNORED = ("BeforeModel", "AfterModel", "BeforeToolSelection", "PreCompress")


class _Response(msgspec.Struct, rename="camel"):
    llm_content: Any = None
    return_display: Any = None
    error: Any = None


class _Payload(msgspec.Struct, gc=False):
    session_id: str
    hook_event_name: str
    cwd: str = ""
    transcript_path: str | None = None
    timestamp: str | None = None
    source: str = ""
    reason: str = ""
    prompt: str = ""
    stop_hook_active: bool = False
    tool_name: str = ""
    tool_input: Any = None
    tool_response: _Response | None = None
    notification_type: str = ""
    details: Any = None


_DECODER = msgspec.json.Decoder(_Payload)


def decode(raw: bytes, at: float, context: Context) -> Decoded:
    payload = decoding.validate(_DECODER, raw)
    found = _events(payload, decoding.moment(payload.timestamp, at), context)
    follow = Follow(payload.transcript_path) if payload.transcript_path else None
    return Decoded(payload.session_id, payload.cwd, found, follow)


def shell_status(result: str) -> events.CallStatus:
    if stopped := _STOPPED.match(result):
        return "interrupted" if stopped[1] == "cancelled by user" else "failed"
    return "failed" if _BAD_EXIT.search(result.partition("<hook_context>")[0][-2000:]) else "ok"


def _events(payload: _Payload, at: float, context: Context) -> list[events.Event]:
    match name := payload.hook_event_name:
        case "BeforeTool" | "AfterTool":
            if not payload.tool_name:
                raise decoding.Malformed("a tool event that names no tool")
            use = TOOLS.use(payload.tool_name, payload.tool_input, payload.cwd)
            if name == "BeforeTool":
                return [use.started(context, at, "", "")]
            finished = _finished(use, payload.tool_response or _Response(), at, context)
            todos = payload.tool_name == "write_todos" and finished.status == "ok"
            return [finished, task_list(at, use.fields.get("todos"))] if todos else [finished]
        case "BeforeAgent":
            return [decoding.prompt(context, at, payload.prompt)]
        case "AfterAgent":
            return [events.TurnEnded(at=at, continuing=payload.stop_hook_active)]
        case "Notification":
            return [_asked(payload, at)] if payload.notification_type == "ToolPermission" else []
        case "SessionStart":
            return [events.SessionStarted(at=at, source=payload.source[:40])]
        case "SessionEnd":
            return [events.SessionEnded(at=at, reason=payload.reason[:40])]
    return [] if name in _IGNORED else [decoding.unknown(at, name)]


def _asked(payload: _Payload, at: float) -> events.PermissionAsked:
    match payload.details:
        case {"command": str(command)}:
            use = TOOLS.use("run_shell_command", {"command": command}, payload.cwd)
            return events.PermissionAsked(at=at, name=use.request.name, summary=use.summary)
        case {"filePath": str(path)}:
            return events.PermissionAsked(
                at=at, summary=TOOLS.use("replace", {"file_path": path}, payload.cwd).summary
            )
    return events.PermissionAsked(at=at)


def _finished(use: ToolUse, response: _Response, at: float, context: Context) -> events.ToolFinished:
    event, text = use.event(events.ToolFinished, at, "", ""), text_of(response.llm_content)
    is_shell = use.request.kind == "shell"
    event.status = "failed" if response.error else shell_status(text) if is_shell else "ok"
    event.output_chars = event.full_chars = len(text)
    if is_shell and len(text) > _SHELL_LIMIT:
        event.cut, event.output_chars = True, None  # the transcript will tell
    display = response.return_display
    use.add_result(
        event, context, text, text_of(display.get("fileDiff")) if isinstance(display, dict) else ""
    )
    return event
