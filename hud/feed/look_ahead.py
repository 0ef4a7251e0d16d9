"""What a session's summary will say once its pending events are stored, told without loading the decoders.

It knows only the routine of a turn, and gives up on all else. A test holds it to what the reducer does.
"""

import json
import os

from hud import agents
from hud.agents.status_line import Skimmed
from hud.base import paths
from hud.base.spool import FORMAT, OWN_EVENTS
from hud.history.summary import Summary

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# More than this means that storing has fallen behind, or fails.
MAX_EVENTS = 200
MAX_BYTES = 2 * 2**20

_QUIET_REPORTS = ("HookStarted", "HookRan", "UsageReported", "FactsLearned", "CheckpointTaken", "CheckRan")


class NotRoutine(Exception):
    """Only storing the events will tell."""


class PendingEvent:
    def __init__(self, at: float, agent: str, payload: "dict[str, Any]") -> None:
        self.at = at
        self.agent = agent
        self.payload = payload
        self.session = payload.get("session_id")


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
    """Bring it up to date with the events of all sessions. The alert stays as it was."""
    if not _is_at_routine(summary) or summary.others_may_have_answer():
        raise NotRoutine
    foresight = _Foresight(summary)
    for event in pending:
        if event.session != summary.id:
            _check_other_session(summary, event)
        elif event.agent == OWN_EVENTS:
            for report in _reports(event):
                foresight.apply_report(report, event.at)
        elif event.at > summary.active_at:
            foresight.apply_hook_event(event)
    for file in summary.files:
        if file.is_transcript and file.unread_bytes():
            if file.subagent:
                raise NotRoutine
            foresight.apply_records(_skim(_read_from(file.path, file.offset)))
    if foresight.may_run_stop_hooks():
        raise NotRoutine


class _Foresight:
    def __init__(self, summary: Summary) -> None:
        self._summary = summary
        self._has_worked = summary.status == "working"
        self._awaits_stop_hooks = False  # of other people
        self._own_hooks: set[str] = set()  # that have begun and not ended

    def apply_hook_event(self, event: PendingEvent) -> None:
        summary = self._summary
        routine = agents.status_reader().routine(event.payload)
        is_working = summary.status == "working"
        if routine.effect == "begins_turn" and not summary.alert:  # a prompt clears some alerts
            self._begin_turn(event.at)
        elif routine.effect == "ends_turn" and is_working and not summary.background:
            self._end_turn(event.at)
        elif not (routine.effect == "work" and is_working):
            raise NotRoutine
        summary.mode = routine.mode or summary.mode
        self._hear(event.at)

    def apply_report(self, report: object, at: float) -> None:
        summary = self._summary
        match report:
            case {"type": "CheckpointTaken", "id": int(id)}:
                summary.checkpoint = max(id, summary.checkpoint or 0)
            case {"type": "FactsLearned", **facts}:
                if "limit" in facts or facts.get("window") not in (None, summary.window):
                    raise NotRoutine
            case {"type": "HookStarted", "command": str(command)}:
                self._own_hooks.add(command)
                self._hear(at)
            case {"type": "HookRan", "outcome": "ok", "command": str(command)}:
                self._own_hooks.discard(command)
                self._hear(at)
            case {"type": "UsageReported"}:
                pass
            case _:
                raise NotRoutine

    def apply_records(self, skimmed: Skimmed) -> None:
        summary = self._summary
        if skimmed.has_input and not self._has_worked:  # a turn that no hook tells of
            raise NotRoutine
        if skimmed.has_stopped:
            self._awaits_stop_hooks = False
        if skimmed.context is None:
            return
        if summary.warns_at and max(skimmed.context, summary.context or 0) >= summary.warns_at:
            raise NotRoutine
        summary.context = skimmed.context

    def may_run_stop_hooks(self) -> bool:
        return self._summary.status != "working" and (self._awaits_stop_hooks or bool(self._own_hooks))

    def _begin_turn(self, at: float) -> None:
        self._summary.status = "working"
        self._summary.phase = ""
        self._summary.since = at
        self._has_worked = True

    def _end_turn(self, at: float) -> None:
        self._summary.status = "idle"
        self._summary.phase = "unseen"
        self._summary.since = at
        self._awaits_stop_hooks = self._summary.has_stop_hooks

    def _hear(self, at: float) -> None:
        self._summary.heard_at = max(at, self._summary.heard_at)


def _is_at_routine(summary: Summary) -> bool:
    if not (summary.agent == agents.DEFAULT and summary.follows_hooks) or summary.subagents:
        return False
    if summary.status == "working":
        return not summary.phase
    return summary.status in ("idle", "interrupted")


def _check_other_session(summary: Summary, event: PendingEvent) -> None:
    """It must neither begin nor end a wait for the user."""
    if event.agent == OWN_EVENTS:
        reports = _reports(event)
        is_quiet = all(isinstance(each, dict) and each.get("type") in _QUIET_REPORTS for each in reports)
    elif event.agent != agents.DEFAULT or event.session in list(summary.others_waiting):
        is_quiet = False
    else:
        is_quiet = agents.status_reader().routine(event.payload).effect != "unknown"
    if not is_quiet:
        raise NotRoutine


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


def _reports(event: PendingEvent) -> list[object]:
    reports = event.payload.get("events")
    if not isinstance(reports, list):
        raise NotRoutine
    return reports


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


def _skim(records: bytes) -> Skimmed:
    try:
        skimmed = agents.status_reader().skim(records)
    except (ValueError, RecursionError):
        raise NotRoutine from None
    if skimmed is None:
        raise NotRoutine
    return skimmed
