"""Hook runs together with their calls and turns, from which their effects and advice are worked out."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

import msgspec

from hud import agents
from hud.base.request import ToolKind
from hud.base.text import storable
from hud.events import CallStatus, HookEffect, HookSource
from hud.history.payload_ring import Kept
from hud.history.store import PAGE, History
from hud.state import hook_effects
from hud.state.attribution import hook_names, known_hooks
from hud.state.attribution.model import HookRun
from hud.state.hook_effects import Tally
from hud.state.model import Session, Turn

_TYPES_ON_RECORD = ("command", "http")  # of the hooks whose replies a transcript has

_WITH_RUNS = """
    SELECT id FROM sessions WHERE (?2 IS NULL OR project = ?2)
    AND EXISTS (SELECT 1 FROM runs WHERE session = key AND at >= ?1) ORDER BY active_at
"""


class _Timing(msgspec.Struct, gc=False):
    recorded_at: float | None = None


class CallFacts(msgspec.Struct, gc=False):
    """The little of a call that is needed here."""

    id: str
    name: str = ""
    kind: ToolKind = "other"
    summary: str = ""
    detail: str = ""
    files: tuple[str, ...] = ()
    status: CallStatus = "running"
    asked_at: float | None = None
    timing: _Timing = msgspec.field(default_factory=_Timing)

    @property
    def command(self) -> str:
        return (self.detail or self.summary) if self.kind == "shell" else ""

    @property
    def was_refused(self) -> bool:
        """And not by the user."""
        return self.status == "denied" and self.asked_at is None


class SeenRun(NamedTuple):
    agent: str
    session: str
    project: str
    run: HookRun
    call: CallFacts | None
    effect: HookEffect


_CALL_FACTS = msgspec.json.Decoder(CallFacts)


def since(history: History, earliest: float, project: str | None = None) -> list[SeenRun]:
    """Of all sessions, or one project's."""
    seen: list[SeenRun] = []
    for (id,) in history.database.rows(_WITH_RUNS, [earliest, project and storable(project)]):
        if session := history.session(id):
            seen += of_session(history, session, earliest)
    return seen


def of_session(history: History, session: Session, earliest: float = 0) -> Iterator[SeenRun]:
    """Oldest first."""
    if session.agent not in agents.NAMES:
        return
    record = Record(history, session)
    runs = history.runs(session.id, earliest)
    while page := list(islice(runs, PAGE)):
        ids = {run.call for run in page if run.call}
        calls = {call.id: call for call in history.calls_as(_CALL_FACTS, session.id, ids)}
        for run in page:
            call = calls.get(run.call)
            effect = hook_effects.of_run(run, record.would_show_reply(run, call))
            yield SeenRun(session.agent, session.id, session.project, run, call, effect)


def tallies(session: Session, seen: Iterable[SeenRun]) -> defaultdict[str, Tally]:
    """By the keys of `Session.hooks`."""
    found = defaultdict[str, Tally](Counter)
    for each in seen:
        found[key_in(session, each.run)][each.effect] += 1
    return found


def key_in(session: Session, run: HookRun) -> str:
    own = session.hooks.get(run.command)
    return run.command if own and own.own else hook_names.key_for(run.event, run.command)


def may_stand_for(run: HookRun, command: str) -> bool:
    """Whether a run is put down to no hook, or to a group that holds this command."""
    if run.command == command:
        return False
    return run.command == known_hooks.UNNAMED or f" or {command} or " in f" or {run.command} or "


class Record:
    """Whether a session's transcript can vouch that a hook which it doesn't mention printed nothing."""

    def __init__(self, history: History, session: Session) -> None:
        client = agents.client(session.agent)
        self._names = client.events
        self._has_every_reply = client.traits.records_failures
        self._read_until = session.sources.recorded_until
        self._unrecorded = {
            (hook.event, hook.command)
            for hook in session.configured
            if hook.background or hook.type not in _TYPES_ON_RECORD
        }
        self._history = history
        self._session = session.id
        self._turns = history.turns(session.id)
        self._cut_short = {turn.number for turn in self._turns if turn.outcome in ("refused", "interrupted")}

    def would_show_reply(self, run: HookRun, call: CallFacts | None) -> bool:
        """A refusal in JSON is recorded without its hook's name, and Esc discards what hooks said."""
        if not self._has_every_reply or run.background or (run.event, run.command) in self._unrecorded:
            return False
        if run.event in self._names.tool_events:
            return bool(call and call.timing.recorded_at and call.status not in ("denied", "interrupted"))
        if run.event == self._names.stop:
            return "transcript" in run.sources
        if run.event == self._names.prompt and run.turn in self._cut_short:
            return False
        return run.event in (self._names.prompt, self._names.session_start) and run.at < self._read_until

    def shows_silence(self, kept: Kept, command: str) -> bool:
        """The same for an event of which no run of that hook is known."""
        turn = self._turn_of(kept)
        sources: tuple[HookSource, ...] = ("transcript",) if kept.at < self._read_until else ("gap",)
        run = HookRun(0, command, kept.event, kept.at, turn.number if turn else 0, sources)
        return self.would_show_reply(run, self._call_of(kept))

    def was_refused(self, kept: Kept) -> bool:
        """Whether the call or the prompt did not go ahead."""
        if kept.event == self._names.prompt:
            turn = self._turn_of(kept)
            return turn is not None and turn.outcome == "refused"
        call = self._call_of(kept)
        return kept.event == self._names.before_tool and call is not None and call.was_refused

    def _call_of(self, kept: Kept) -> CallFacts | None:
        return next(iter(self._history.calls_as(_CALL_FACTS, self._session, [kept.call])), None)

    def _turn_of(self, kept: Kept) -> Turn | None:
        begun = [turn for turn in self._turns if turn.started_at <= kept.at]
        return max(begun, key=lambda turn: turn.started_at, default=None)
