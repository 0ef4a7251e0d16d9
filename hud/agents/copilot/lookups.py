"""What a payload leaves out and the transcript tells. It runs inside hooks: keep it light."""

import json
import mmap
import os
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache

from hud.agents.copilot import home
from hud.agents.payload import Payload, table, text

_SESSIONS_SEARCHED = 20  # the latest written, for the one that a subagent works in


@lru_cache(maxsize=256)
def root_session(parent: str) -> str:
    """A subagent's payload names only its parent, which may be another subagent."""
    if os.path.exists(home.transcript_of(parent)):
        return parent
    latest_first = sorted(home.transcripts(), key=_written_at, reverse=True)
    for transcript in latest_first[:_SESSIONS_SEARCHED]:
        if any(records_with(transcript, f'"agentId":"{parent}"')):
            return home.session_of(transcript)
    return parent


def never_began(transcript: str) -> bool:
    """The client makes a session's folder at once, and ends the session even if it has had no prompt."""
    if not os.path.isdir(os.path.dirname(transcript)):  # it has another home than ours
        return False
    marks = ('{"type":"user.message"', '"hookType":"sessionStart"')
    return not any(any(records_with(transcript, mark)) for mark in marks)


def repeats_blocked_stop(transcript: str, prompt: str) -> bool:
    """A hook's reason for blocking a stop comes back as a prompt like a person's."""
    latest = next(records_with(transcript, '"hookType":"agentStop"'), {})
    return is_reason_of(latest, prompt)


def is_reason_of(stop_record: Payload, prompt: str) -> bool:
    reply = table(table(stop_record.get("data")).get("output"))
    return reply.get("decision") == "block" and text(reply, "reason").strip() == prompt.strip()


def records_with(transcript: str, mark: str) -> Iterator[Payload]:
    """The latest first. None if the file can't be read."""
    wanted = mark.encode(errors="replace")
    with (
        suppress(OSError, ValueError),
        open(transcript, "rb") as file,
        mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content,
    ):
        end = len(content)
        while (found := content.rfind(wanted, 0, end)) >= 0:
            end = content.rfind(b"\n", 0, found) + 1
            with suppress(ValueError, RecursionError):  # it may be half written
                yield table(json.loads(content[end : content.find(b"\n", found)]))


def _written_at(path: str) -> float:
    with suppress(OSError):
        return os.path.getmtime(path)
    return 0
