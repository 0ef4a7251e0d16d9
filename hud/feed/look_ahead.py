"""What a session's summary will say once its pending events are stored, told without loading the decoders.

It knows only the routine of a turn, and gives up on all else. A test holds it to what the reducer does.
"""

import json
import os

from hud import agents
from hud.base import paths
from hud.base.spool import FORMAT, OWN_EVENTS
from hud.history.summary import Summary

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# More than this means that storing has fallen behind, or fails.
MAX_EVENTS = 200
MAX_BYTES = 2 * 2**20

_ROUTINE_REPORTS = ("HookStarted", "UsageReported", "FactsLearned")


class NotRoutine(Exception):
    """Only storing the events will tell."""


class PendingEvent:
    def __init__(self, at: float, agent: str, payload: "dict[str, Any]") -> None:
        self.at = at
        self.agent = agent
        self.payload = payload


def read_spool(names: list[str]) -> list[PendingEvent]:
    """Oldest first. Read it before the summary, so that what is stored meanwhile is in one or the other."""
    if len(names) > MAX_EVENTS:
        raise NotRoutine
    folder = paths.state("spool")
    pending = []
    room = MAX_BYTES
    for name in names:
        try:
            with open(os.open(f"{folder}/{name}", os.O_RDONLY | os.O_NONBLOCK), "rb") as file:
                at = os.fstat(file.fileno()).st_mtime
                content = file.read(room)
        except FileNotFoundError:
            continue
        except OSError:
            raise NotRoutine from None
        room -= len(content)
        if room <= 0:
            raise NotRoutine
        if content.endswith(b"\0"):  # else it is still being written
            pending.append(_parse(at, content))
    return sorted(pending, key=lambda event: event.at)


def advance(summary: Summary, pending: list[PendingEvent]) -> None:
    """Bring status, context and checkpoint up to date. The alert stays as it was."""
    if not (summary.agent == agents.DEFAULT and summary.follows_hooks):
        raise NotRoutine
    if summary.status not in ("working", "idle", "interrupted"):
        raise NotRoutine
    has_worked = summary.status == "working"
    for event in pending:
        if event.agent == OWN_EVENTS:
            _apply_reports(summary, event)
        elif event.at > summary.active_at:
            _apply_hook_event(summary, event)
            has_worked = has_worked or summary.status == "working"
    for file in summary.files:
        if file.is_main_transcript and file.unread_bytes():
            _apply_records(summary, _read_from(file.path, file.offset), has_worked)


def _parse(at: float, content: bytes) -> PendingEvent:
    header, _, data = content.partition(b"\n")
    try:
        format, agent, *_ = header.decode().split(" ")
        payload = json.loads(data[:-1])
    except (ValueError, RecursionError):
        raise NotRoutine from None
    if format != FORMAT or not isinstance(payload, dict):
        raise NotRoutine
    return PendingEvent(at, agent, payload)


def _apply_hook_event(summary: Summary, event: PendingEvent) -> None:
    effect = agents.status_reader().effect(event.payload)
    is_working = summary.status == "working"
    if effect == "begins_turn" and not summary.alert:  # a prompt clears some alerts
        summary.status = "working"
        summary.since = event.at
    elif effect == "ends_turn" and is_working:
        summary.status = "idle"
        summary.since = event.at
    elif not (effect == "none" or (effect == "work" and is_working)):
        raise NotRoutine


def _apply_reports(summary: Summary, event: PendingEvent) -> None:
    match event.payload.get("events"):
        case list(reports):
            for report in reports:
                _apply_report(summary, report)
        case _:
            raise NotRoutine


def _apply_report(summary: Summary, report: object) -> None:
    match report:
        case {"type": "CheckpointTaken", "id": int(id)}:
            summary.checkpoint = max(id, summary.checkpoint or 0)
        case {"type": "FactsLearned", "window": int(window)}:
            summary.window = window
        case {"type": "HookRan", "outcome": "ok"}:
            pass
        case {"type": str(type)} if type in _ROUTINE_REPORTS:
            pass
        case _:
            raise NotRoutine


def _read_from(path: str, offset: int) -> bytes:
    """Up to the end of the last whole record."""
    try:
        with open(path, "rb") as file:
            content = os.pread(file.fileno(), MAX_BYTES, offset)
    except OSError:
        raise NotRoutine from None
    if len(content) == MAX_BYTES:
        raise NotRoutine
    return content.rpartition(b"\n")[0]


def _apply_records(summary: Summary, records: bytes, has_worked: bool) -> None:
    try:
        skimmed = agents.status_reader().skim(records)
    except (ValueError, RecursionError):
        raise NotRoutine from None
    if skimmed is None:
        raise NotRoutine
    if skimmed.has_input and not has_worked:  # a turn that no hook tells of
        raise NotRoutine
    summary.context = skimmed.context or summary.context
