"""Calls in Codex's rollout, under the names and with the inputs that its hooks give them."""

import json
import re
import shlex
from collections.abc import Iterator
from typing import Any, NamedTuple

from hud import events
from hud.agents import decoding
from hud.agents.codex import decode, records, scripts, threads
from hud.agents.codex.decode import SHORTENED
from hud.agents.codex.records import Body, Item
from hud.agents.decoding import Follow, Source, text_of
from hud.agents.payload import table
from hud.agents.tools import CallRef, ToolUse

_REQUESTS = ("function_call", "custom_tool_call")
# A script that makes the real calls, and what only attends to other calls. No hook tells of them.
_PLUMBING = ("exec", "wait", "write_stdin", "tool_search")
_SHELL_TOOLS = ("exec_command", "shell", "shell_command")
_FROM_A_SCRIPT = "exec-"  # begins the id of a call that has no request of its own
_PATCH_VERBS = {"add": "Add", "delete": "Delete"}
# Codex starts a command's clock late (`sleep 3` reads 2.93 s), so a quick one reads next to nothing.
_CLOCK_DELAY_MS = 150
_STOPPED = (-1, 143)  # the exit codes of a command that Codex has killed, or asked to end
_HEAD = 400  # characters of a result that hold the client's own lines
_COMMAND_HEAD = re.compile(
    r"(?:(?:Chunk ID|Wall time|Process|Exit code|Original token count)\b.*\n)+Output:\n"
)
_RUNNING = re.compile(r"Chunk ID: .*\n.*\nProcess running with session ID (\w+)")
_EXITED = re.compile(r"Chunk ID: .*\n.*\nProcess exited with code (-?\d{1,9})\n")
_REPEATED_COMMAND = re.compile(r"(?<=\.) Command: .*", re.DOTALL)
_ITEM_STATUS: dict[str, events.CallStatus] = {"completed": "ok", "failed": "failed", "declined": "denied"}
_OUTPUT_STATUS: dict[str, events.CallStatus] = {
    r"(?:Command|Tool call) blocked by PreToolUse hook|.*(?:rejected|Rejected\()": "denied",
    scripts.ABORTED: "interrupted",
    r"Chunk ID: .*\n.*\nProcess running": "running",
    r"(?:Chunk ID: .*\n.*\nProcess exited with code|Exit code:) 0\n": "ok",
    r"Chunk ID: .*\n.*\nProcess exited|Exit code: ": "failed",
    r"apply_patch verification failed|exec_command failed": "failed",
}


class _Earlier(NamedTuple):
    """What the rollout has of a call before its result."""

    request: Body | None
    item: Item | None


def requested(body: Body, at: float, source: Source) -> Iterator[events.Event]:
    if not (body.call_id and (use := _use(body, source))):
        return
    event = use.requested(CallRef(at, body.call_id, source.subagent))
    event.turn = source.memory.turn
    yield event


def completed(item: Item, turn: str, at: float, source: Source) -> Iterator[events.Event | Follow]:
    status = _ITEM_STATUS.get(text_of(item.status))
    call = text_of(item.id)
    if not (status and call):
        return
    if item.exit_code in _STOPPED:
        status = "interrupted"
    ref = CallRef(at, call, source.subagent)
    event = events.ToolFinished(at=at, call=call, status=status, from_transcript=True)
    if call.startswith(_FROM_A_SCRIPT) and (use := _use_in_script(item, source)):
        if turn in ("", source.memory.turn):
            yield use.requested(ref)
        else:  # it has outlived its turn, which a request would take up again
            event = use.event(events.ToolFinished, ref)
            event.status = status
            event.from_transcript = True
        decode.add_result(event, use, text_of(item.aggregated_output or item.result))
        event.indirect = True
    if item.tool == "spawn_agent" and item.receiver_thread_ids:
        event.spawned = event.task = item.receiver_thread_ids[0]
        yield from threads.rollouts_of(event.spawned, at, source)
    yield from _timed(event, item)


def delivered(call: str, text: str, at: float, source: Source) -> Iterator[events.Event | Follow]:
    head = text[:_HEAD]
    event = events.ToolDelivered(at=at, call=call, output_chars=len(text), batch=1, from_transcript=True)
    event.status = next(
        (status for words, status in _OUTPUT_STATUS.items() if re.match(words, head)), "unknown"
    )
    event.subagent = source.subagent
    event.cut = SHORTENED in head
    earlier = _earlier_records(call, source)
    # Without the request, nothing tells whether the text may be kept.
    use = _use(earlier.request, source) if earlier.request else None
    if event.status == "denied":
        event.preview = decoding.redact_and_truncate(without_command(text), decoding.PREVIEW)
    elif use:
        decode.add_result(event, use, _without_head(text))
    if use and event.status == "unknown" and use.request.kind in ("agent", "other"):
        event.status = "ok"  # as its hook takes it: such a tool has no way to tell of a failure
    if use:
        event.by_user = event.status == "interrupted" and use.request.kind == "shell"
        _note_lasting_work(event, use, head, earlier.item, source)
    yield event
    if event.spawned:
        yield from threads.rollouts_of(event.spawned, at, source)
    if use and event.status == "ok":
        yield from decode.effects(use, at)
    if earlier.request and earlier.request.name == "write_stdin":
        yield from _polled(earlier.request, head, at, source)


def without_command(refusal: str) -> str:
    """A refusal repeats the command, which may be a secret file's text. The call has what may be kept."""
    return _REPEATED_COMMAND.sub("", refusal, count=1)


def _timed(event: events.ToolFinished, item: Item) -> Iterator[events.Event]:
    if item.duration:
        ms = item.duration.secs * 1000 + item.duration.nanos / 1e6
        if item.type != "CommandExecution":
            event.duration_ms = ms
        elif ms < _CLOCK_DELAY_MS:
            event.ran_from = event.at - ms / 1000
        else:  # long enough to have been left running
            event.duration_ms = ms
            yield events.WorkEnded(
                at=event.at,
                call=event.call,
                status=event.status,
                exit_code=None if event.status == "interrupted" else item.exit_code,
                from_transcript=True,
            )
    yield event


def _note_lasting_work(
    event: events.ToolDelivered, use: ToolUse, head: str, item: Item | None, source: Source
) -> None:
    if use.request.kind == "agent":
        event.spawned = event.task = (item and item.agent_thread_id) or decode.subagent_in(head)
        if not (event.spawned or head.startswith("{")) and event.status == "ok":
            event.status = "failed"  # words in place of a name
    elif item is None and (running := _RUNNING.match(head)):  # else it has ended in between
        event.task = _terminal(running[1], source)


def _polled(request: Body, head: str, at: float, source: Source) -> Iterator[events.Event]:
    """In some versions, nothing but the model's own look at a terminal tells of its end."""
    terminal = table(_fields(request)).get("session_id")
    if exited := _EXITED.match(head):
        code = int(exited[1])
        status: events.CallStatus = "failed" if code else "ok"
        yield events.WorkEnded(at=at, id=_terminal(terminal, source), status=status, exit_code=code)


def _terminal(number: object, source: Source) -> str:
    """Each thread numbers its own."""
    return f"{source.subagent} terminal {number}".lstrip()


def _without_head(text: str) -> str:
    head = _COMMAND_HEAD.match(text)
    return text[head.end() :] if head else text


def _earlier_records(call: str, source: Source) -> _Earlier:
    item = None
    for body in records.earlier(source, f'"{call}"'):
        if body.type in _REQUESTS and body.call_id == call:
            return _Earlier(body, item)
        if (found := records.item_in(body)) and found.id == call:
            item = found
    return _Earlier(None, item)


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
    elif (namespace, name) != ("multi_agent_v1", "spawn_agent"):
        name = namespace + name
    return decode.tool_use(name, fields, source.site())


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
        return decode.tool_use("Bash", fields, source.site())
    if item.type == "FileChange" and isinstance(item.changes, dict):
        return decode.tool_use("apply_patch", {"command": _as_patch(item.changes)}, source.site())
    if item.type == "McpToolCall":
        return decode.tool_use(f"mcp__{item.server}__{item.tool}", item.arguments, source.site())
    if item.type == "CollabAgentToolCall" and item.tool == "spawn_agent":
        return decode.tool_use("spawn_agent", {"message": item.prompt}, source.site())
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
