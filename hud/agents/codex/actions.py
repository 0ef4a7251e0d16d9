"""Finds a session's subagents, and what a rollout says was done to files. Keep it light.

Codex tells a hook neither which subagents still work nor that one has ended, but each has a rollout.
"""

import json
import os
import re
import time
from contextlib import suppress

from hud.agents import transcript_rows
from hud.agents.hook_protocol import HookIO
from hud.agents.payload import Payload, table, text
from hud.base.actions import Action, SubagentFile
from hud.base.request import ToolRequest

_DAY = 86400
_HEAD_BYTES = 4096  # the ids come before the instructions, which are long
_TAIL_BYTES = 1 << 16
_TURN_MARK = rb'"type": ?"(task_started|task_complete|turn_aborted)"'
_MARKS = (b"_call", b"CommandExecution", b"session_meta", b"task_complete", b"turn_aborted")
_STILL_RUNNING = "Process running with session ID"


def subagent_files(session: str, transcript: str, since: float) -> list[SubagentFile]:
    written: dict[str, float] = {}
    for folder in _likely_folders(transcript, since):
        written |= transcript_rows.written_since(folder, since)
    written.pop(transcript, None)
    found = []
    for path, written_at in written.items():
        with suppress(OSError):
            if subagent := _subagent_of(session, path, written_at):
                found.append(subagent)
    return found


def _likely_folders(transcript: str, since: float) -> set[str]:
    """A rollout lies in the folder of the day on which it began: sessions/YYYY/MM/DD."""
    own = os.path.dirname(transcript)
    top = os.path.normpath(os.path.join(own, "../../.."))
    times = (since - _DAY, since, time.time() - _DAY, time.time())
    days = {time.strftime("%Y/%m/%d", time.localtime(at)) for at in times}
    return {own} | {os.path.join(top, day) for day in days}


def _subagent_of(session: str, path: str, written_at: float) -> SubagentFile | None:
    with open(path, "rb") as file:
        head = file.read(_HEAD_BYTES).partition(b"\n")[0].decode(errors="replace")
        parent = _field(head, "parent_thread_id")
        if not parent or session not in (parent, _field(head, "session_id")):
            return None
        file.seek(max(0, file.seek(0, os.SEEK_END) - _TAIL_BYTES))
        marks = re.findall(_TURN_MARK, file.read())
    running = not marks or marks[-1] == b"task_started"
    return SubagentFile(_field(head, "id"), path, written_at, running, parent)


def _field(head: str, name: str) -> str:
    found = re.search(rf'"{name}": ?"([\w-]+)"', head)
    return found[1] if found else ""


def actions(hook_io: HookIO, transcript: str) -> list[Action]:
    cwd = ""
    by_call: dict[str, Action] = {}
    for at, row in transcript_rows.rows(transcript, *_MARKS):
        record = table(row.get("payload"))
        kind = text(record, "type")
        call = text(record, "call_id")
        if row.get("type") == "session_meta":
            cwd = text(record, "cwd")
        elif kind in ("function_call", "custom_tool_call"):
            if begun := transcript_rows.action(_tool(hook_io, record), at, cwd):
                by_call[call] = begun
        elif kind.endswith("_call_output") and _STILL_RUNNING not in text(record, "output"):
            _end(by_call, [call], at)
        elif kind == "item_completed":
            _end(by_call, [text(table(record.get("item")), "id")], at)
        elif kind in ("task_complete", "turn_aborted"):
            _end(by_call, list(by_call), at)
    return list(by_call.values())


def _end(by_call: dict[str, Action], calls: list[str], at: float) -> None:
    for call in calls:
        if call in by_call and by_call[call].ended_at is None:
            by_call[call] = by_call[call]._replace(ended_at=at)


def _tool(hook_io: HookIO, record: Payload) -> ToolRequest:
    name = text(record, "name")
    if name == "exec":  # a script that calls the other tools
        return ToolRequest(name, "shell", text(record, "input").replace("\\n", " "))
    if "input" in record:
        return hook_io.tool_request(name, record)
    try:
        arguments = json.loads(text(record, "arguments"))
    except ValueError:
        arguments = None
    if text(record, "namespace").startswith("mcp__"):
        name = text(record, "namespace") + name
    return hook_io.tool_request(name, arguments)
