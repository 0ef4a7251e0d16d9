"""Calls in Codex's rollout, under the names and with the inputs that its hooks give them."""

import json
import re
import shlex
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from hud import events
from hud.agents import decoding
from hud.agents.codex import decode, records
from hud.agents.codex.decode import SHORTENED, TOOLS
from hud.agents.codex.records import Body, Item
from hud.agents.decoding import Malformed, Source, text_of
from hud.agents.tools import CallRef, ToolUse

REQUESTS = ("function_call", "custom_tool_call")

# A script that makes the real calls, and what only attends to other calls. No hook tells of them.
_PLUMBING = ("exec", "wait", "write_stdin", "tool_search")
_SHELL_TOOLS = ("exec_command", "shell", "shell_command")
_FROM_A_SCRIPT = "exec-"  # begins the id of a call that has no request of its own
_PATCH_VERBS = {"add": "Add", "delete": "Delete"}
# Codex starts a command's clock late (`sleep 3` reads 2.93 s), so a quick one reads next to nothing.
_CLOCK_DELAY_MS = 150
_KILLED = -1
_HEAD = 400  # characters of a result that hold the client's own lines
_COMMAND_HEAD = re.compile(
    r"(?:(?:Chunk ID|Wall time|Process|Exit code|Original token count)\b.*\n)+Output:\n"
)
_REPEATED_COMMAND = re.compile(r"(?<=\.) Command: .*", re.DOTALL)
_ITEM_STATUS: dict[str, events.CallStatus] = {"completed": "ok", "failed": "failed", "declined": "denied"}
_OUTPUT_STATUS: dict[str, events.CallStatus] = {
    r"(?:Command|Tool call) blocked by PreToolUse hook|.*rejected": "denied",
    r"(?:Wall time: .*\n)?aborted by user": "interrupted",
    r"Chunk ID: .*\n.*\nProcess running": "running",
    r"(?:Chunk ID: .*\n.*\nProcess exited with code|Exit code:) 0\n": "ok",
    r"Chunk ID: .*\n.*\nProcess exited|Exit code: |apply_patch verification failed": "failed",
}


def requested(body: Body, at: float, source: Source) -> Iterator[events.Event]:
    if body.call_id and (use := _use(body, source)):
        event = use.requested(CallRef(at, body.call_id, source.subagent))
        event.turn = source.memory.turn
        yield event


def completed(item: Item, at: float, source: Source) -> Iterator[events.Event]:
    if item.status not in _ITEM_STATUS:
        return
    event = events.ToolFinished(
        at=at, call=item.id or "?", status=_ITEM_STATUS[item.status], from_transcript=True
    )
    if item.exit_code == _KILLED:  # maybe long after its turn was interrupted
        event.status = "interrupted"
    elif item.duration:
        ms = item.duration.secs * 1000 + item.duration.nanos / 1e6
        if item.type == "CommandExecution" and ms < _CLOCK_DELAY_MS:
            event.ran_from = at - ms / 1000
        else:
            event.duration_ms = ms
    if item.id.startswith(_FROM_A_SCRIPT) and (use := _use_in_script(item, source)):
        yield use.requested(CallRef(at, item.id, source.subagent))
        decode.add_result(event, use, text_of(item.aggregated_output or item.result))
    yield event


def delivered(call: str, text: str, at: float, source: Source) -> Iterator[events.Event]:
    head = text[:_HEAD]
    event = events.ToolDelivered(at=at, call=call, output_chars=len(text), batch=1, from_transcript=True)
    event.status = next(
        (status for words, status in _OUTPUT_STATUS.items() if re.match(words, head)), "unknown"
    )
    event.cut = SHORTENED in head
    use = _earlier_request(call, source)  # without it, nothing tells whether the text may be kept
    if event.status == "denied":
        event.preview = decoding.redact_and_truncate(without_command(text), decoding.PREVIEW)
    elif use:
        decode.add_result(event, use, _without_head(text))
    if use and event.status == "unknown" and use.request.kind in ("agent", "other"):
        event.status = "ok"  # as its hook takes it: such a tool has no way to tell of a failure
    yield event
    if use and event.status == "ok":
        yield from decode.task_changes(use, at)


def without_command(refusal: str) -> str:
    """A refusal repeats the command, which may be a secret file's text. The call has what may be kept."""
    return _REPEATED_COMMAND.sub("", refusal, count=1)


def _without_head(text: str) -> str:
    head = _COMMAND_HEAD.match(text)
    return text[head.end() :] if head else text


def _earlier_request(call: str, source: Source) -> ToolUse | None:
    for raw in source.look_back(f'"{call}"'.encode()):
        with suppress(Malformed):
            body = records.parse(raw).payload
            if body.type in REQUESTS and body.call_id == call:
                return _use(body, source)
    return None


def _use(body: Body, source: Source) -> ToolUse | None:
    name = body.name or ""
    namespace = (body.namespace or "").removeprefix("functions")
    if not name or (name in _PLUMBING and not namespace):
        return None
    fields = _fields(body)
    if namespace.startswith("mcp__"):
        name = f"{namespace.removesuffix('__')}__{name}"
    elif name in _SHELL_TOOLS:
        name = "Bash"
    else:
        name = namespace + name
    return TOOLS.use(name, fields, source.site())


def _fields(body: Body) -> Any:
    if body.type == "custom_tool_call":
        return {"command": text_of(body.input)}
    try:
        return json.loads(text_of(body.arguments).encode(errors="replace"))
    except (ValueError, RecursionError):
        return None


def _use_in_script(item: Item, source: Source) -> ToolUse | None:
    if item.type == "CommandExecution":
        fields = {
            "command": _command_line(item.command),
            "workdir": text_of(item.cwd).removeprefix("file://"),
        }
        return TOOLS.use("Bash", fields, source.site())
    if item.type == "FileChange" and isinstance(item.changes, dict):
        return TOOLS.use("apply_patch", {"command": _as_patch(item.changes)}, source.site())
    if item.type == "McpToolCall":
        return TOOLS.use(f"mcp__{item.server}__{item.tool}", item.arguments, source.site())
    return None


def _command_line(words: Any) -> str:
    match words:
        case [_, "-lc" | "-c", str(command)]:
            return command
        case list():
            return shlex.join(map(str, words))
    return text_of(words)


def _as_patch(changes: dict[str, Any]) -> str:
    lines = ["*** Begin Patch"]
    for path, change in changes.items():
        if not isinstance(change, dict):
            continue
        verb = _PATCH_VERBS.get(text_of(change.get("type")), "Update")
        lines.append(f"*** {verb} File: {path}")
        if moved_to := text_of(change.get("move_path")):
            lines.append(f"*** Move to: {moved_to}")
        if verb == "Add":
            lines += [f"+{line}" for line in text_of(change.get("content")).splitlines()]
        lines += text_of(change.get("unified_diff")).splitlines()
    return "\n".join([*lines, "*** End Patch"])
