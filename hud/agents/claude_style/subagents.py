"""What a subagent's own transcript tells of its start, its launcher and its end."""

import glob
import os
from collections.abc import Iterator
from contextlib import suppress

import msgspec

from hud import events
from hud.agents import decoding
from hud.agents.claude_style import records
from hud.agents.claude_style.records import Message, Record
from hud.agents.decoding import Follow, Malformed, Source
from hud.agents.payload import table
from hud.agents.tools import short_text

_FOLDER = "/subagents/"
_RECENT = 2**18  # bytes


class Meta(msgspec.Struct, rename="camel"):
    agent_type: str = ""
    description: str = ""
    tool_use_id: str = ""


_META = msgspec.json.Decoder(Meta)


def transcript(path: str, subagent: str, finished: bool) -> Follow:
    """`path` is any of the session's transcripts. Those of all depths lie side by side."""
    return Follow(f"{_session_path(path)}{_FOLDER}agent-{subagent}.jsonl", subagent, finished)


def workflow_transcript(path: str, subagent: str, finished: bool) -> Follow | None:
    """No hook says which run such an agent belongs to."""
    workflows = glob.escape(f"{_session_path(path)}{_FOLDER}workflows")
    found = glob.glob(f"{workflows}/*/agent-{glob.escape(subagent)}.jsonl")
    return Follow(found[0], subagent, finished) if found else None


def in_input(record: Record, message: Message, source: Source) -> Iterator[events.Event]:
    """Its first message starts it, and one from elsewhere may make it go on."""
    is_first = record.parent_uuid is None
    if not (is_first or record.sender):
        return
    meta = meta_of(source.path)
    if not meta.agent_type:  # one of the client's own errands, whose end nothing would tell
        return
    role = short_text(meta.agent_type)
    started = events.SubagentStarted(at=record.at, id=source.subagent, role=role, from_transcript=True)
    if is_first:
        started.title = short_text(meta.description)
        started.call = meta.tool_use_id or _call_with_prompt(message.text, source.path)
    yield started


def in_answer(record: Record, message: Message, source: Source) -> Iterator[events.Event]:
    """It may recover from an error, so that is left to its launcher's result or to a notification."""
    if message.stop_reason == "end_turn" and not record.is_api_error_message:
        yield stopped(record, source, "ok", message.text)


def stopped(record: Record, source: Source, status: events.CallStatus, words: str) -> events.Event:
    reply = decoding.reply(source.context, words)
    return events.SubagentStopped(
        at=record.at, id=source.subagent, status=status, reply=reply, from_transcript=True
    )


def _session_path(path: str) -> str:
    folder, found, name = path.rpartition(_FOLDER)
    if found and os.path.basename(name).startswith("agent-"):
        return folder
    return path.removesuffix(".jsonl")


def meta_of(path: str) -> Meta:
    """What the file beside a subagent's transcript says of it."""
    try:
        return decoding.validate(_META, _end_of(f"{path.removesuffix('.jsonl')}.meta.json"))
    except Malformed:
        return Meta()


def _call_with_prompt(prompt: str, path: str) -> str:
    """Older versions don't note the launcher. While it waits, it is among the main agent's last records."""
    calls = set()
    for raw in _end_of(f"{_session_path(path)}.jsonl").split(b"\n"):
        if b'"prompt"' not in raw:
            continue
        with suppress(Malformed):
            message = records.parse(raw).message or Message()
            calls |= {block.id for block in message.blocks if table(block.input).get("prompt") == prompt}
    return calls.pop() if len(calls) == 1 else ""


def _end_of(path: str) -> bytes:
    if not os.path.isfile(path):
        return b""
    try:
        with open(path, "rb") as file:
            file.seek(max(os.fstat(file.fileno()).st_size - _RECENT, 0))
            return file.read(_RECENT)
    except OSError:
        return b""
