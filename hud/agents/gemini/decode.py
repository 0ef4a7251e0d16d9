"""Gemini CLI's hook payloads as events. Its calls have no ids, so the reducer pairs them by their summary."""

import re
from typing import Any

import msgspec

from hud import events
from hud.agents import decoding
from hud.agents.decoding import WORD, Context, Decoded, Follow, HookDecoder, text_of
from hud.agents.gemini.hook_io import HOOK_IO
from hud.agents.payload import Payload, table
from hud.agents.tools import CallRef, Tools, ToolUse, task_list
from hud.base.request import ToolRequest

TOOLS = Tools(
    HOOK_IO.tool_request,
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
_CLOSING_CHARS = 2000
_IGNORED = ("Notification", "BeforeModel", "AfterModel", "BeforeToolSelection", "PreCompress")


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


class GeminiDecoder(HookDecoder):
    def decode(self, raw: bytes, at: float, context: Context) -> Decoded:
        payload = decoding.validate(_DECODER, raw)
        found = _events(payload, decoding.parse_timestamp(payload.timestamp, at), context)
        follow = Follow(payload.transcript_path) if payload.transcript_path else None
        return Decoded(payload.session_id, payload.cwd, found, follow)

    def described_calls(self, payload: Payload) -> list[ToolRequest]:
        """A question has the command or the file that it asks about."""
        details = table(payload.get("details"))
        if not details:
            return []
        command = ToolRequest("", "shell", text_of(details.get("command")))
        edit = ToolRequest("", "write", paths=(text_of(details.get("filePath")),))
        return [command, edit]


def shell_status(result: str) -> events.CallStatus:
    if stopped := _STOPPED.match(result):
        return "interrupted" if stopped[1] == "cancelled by user" else "failed"
    own_text = result.partition("<hook_context>")[0]
    return "failed" if _BAD_EXIT.search(own_text[-_CLOSING_CHARS:]) else "ok"


def add_result(event: events.ToolFinished, use: ToolUse, text: str, display: Any) -> None:
    """`display` is what the client shows its user."""
    use.add_result(event, text, diff=text_of(table(display).get("fileDiff")))


def task_changes(use: ToolUse, result: events.ToolFinished) -> list[events.Event]:
    if use.request.name == "write_todos" and result.status == "ok":
        return [task_list(result.at, use.fields.get("todos"))]
    return []


def _events(payload: _Payload, at: float, context: Context) -> list[events.Event]:
    match name := payload.hook_event_name:
        case "BeforeTool" | "AfterTool":
            return _tool_events(payload, at, context)
        case "BeforeAgent":
            return [decoding.prompt(context, at, payload.prompt)]
        case "AfterAgent":
            return [events.TurnEnded(at=at, continuing=payload.stop_hook_active)]
        case "Notification" if payload.notification_type == "ToolPermission":
            return [_asked(payload, at, context)]
        case "SessionStart":
            return [events.SessionStarted(at=at, source=payload.source[:WORD])]
        case "SessionEnd":
            return [events.SessionEnded(at=at, reason=payload.reason[:WORD])]
    return [] if name in _IGNORED else [decoding.unknown(at, name)]


def _tool_events(payload: _Payload, at: float, context: Context) -> list[events.Event]:
    if not payload.tool_name:
        raise decoding.Malformed("a tool event that names no tool")
    use = TOOLS.use(payload.tool_name, payload.tool_input, context.sites.of(payload.session_id, payload.cwd))
    if payload.hook_event_name == "BeforeTool":
        return [use.started(CallRef(at))]
    finished = _finished(use, payload.tool_response or _Response(), at)
    return [finished, *task_changes(use, finished)]


def _asked(payload: _Payload, at: float, context: Context) -> events.PermissionAsked:
    site = context.sites.of(payload.session_id, payload.cwd)
    match payload.details:
        case {"command": str(command)}:
            use = TOOLS.use("run_shell_command", {"command": command}, site)
            return events.PermissionAsked(at=at, name=use.request.name, summary=use.summary)
        case {"filePath": str(path)}:
            use = TOOLS.use("replace", {"file_path": path}, site)
            return events.PermissionAsked(at=at, summary=use.summary)
    return events.PermissionAsked(at=at)


def _finished(use: ToolUse, response: _Response, at: float) -> events.ToolFinished:
    event = use.event(events.ToolFinished, CallRef(at))
    text = text_of(response.llm_content)
    is_shell = use.request.kind == "shell"
    if response.error:
        event.status = "failed"
    else:
        event.status = shell_status(text) if is_shell else "ok"
    event.full_chars = len(text)
    if is_shell and len(text) > _SHELL_LIMIT:
        event.cut = True  # the transcript will tell to what size
    else:
        event.output_chars = len(text)
    add_result(event, use, text, response.return_display)
    return event
