"""When a hook began, and for which call, where its record doesn't say."""

from collections.abc import Iterator
from typing import NamedTuple

from hud import agents
from hud.events import HookRan
from hud.state.attribution import candidates, hook_runs
from hud.state.attribution.candidates import SAME_MOMENT
from hud.state.changes import RowChanges
from hud.state.model import Call, Session

ONE_LISTING = 0.05  # seconds in which a log lists the hooks of one event
_QUICKEST_HOOK = 0.01  # seconds
_OWN_START = 1  # seconds: a Python hook of ours may be slow to start, and so may the last of many hooks


class Firing(NamedTuple):
    """One event's hooks, started together."""

    at: float
    event: str
    call: Call | None = None


def latest_fitting(session: Session, changes: RowChanges, run: HookRan) -> Firing:
    fitting = [
        firing
        for firing in _known_firings(session, changes, run)
        if 0 < firing.at <= run.at and run.event in ("", firing.event)
    ]
    fitting.sort(key=lambda firing: firing.at)
    if not fitting:
        return Firing(0, run.event)
    if len(fitting) > 1 and _is_recorded_late(session, run, fitting[-2], fitting[-1]):
        return fitting[-2]
    return fitting[-1]


def call_around(session: Session, changes: RowChanges, run: HookRan) -> Call | None:
    """A log names no call, but its hook started when ours did."""
    names = agents.client(session.agent).events
    if run.event not in names.tool_events:
        return None
    began = run.at - (run.duration_ms or 0) / 1000
    nearest = None
    least_distance = _OWN_START if run.source in ("self", "process") else SAME_MOMENT
    for call in map(changes.call, session.recent_calls):
        if run.event == names.before_tool:
            fired_at = call.started_at
            over_at = call.ended_at
        else:
            fired_at = call.finished_at
            over_at = call.delivered_at
        if fired_at is None or (over_at and began >= over_at):
            continue
        if abs(fired_at - began) < least_distance:
            nearest = call
            least_distance = abs(fired_at - began)
    return nearest


def _known_firings(session: Session, changes: RowChanges, run: HookRan) -> Iterator[Firing]:
    names = agents.client(session.agent).events
    yield Firing(session.started_at, names.session_start)
    if session.turn:
        yield Firing(session.turn.resumed_at or session.turn.started_at, names.prompt)
        yield Firing(session.stopped_at, names.stop)
    for call in map(changes.call, session.recent_calls):
        if not run.call or run.call in (call.id, call.key):
            yield Firing(call.started_at or 0, names.before_tool, call)
            yield Firing(call.finished_at or 0, names.after_tool, call)


def _is_recorded_late(session: Session, run: HookRan, earlier: Firing, latest: Firing) -> bool:
    """What the user is shown is recorded a little late, maybe after the next event has begun."""
    since_latest = run.at - latest.at
    is_shown = run.voided or run.outcome != "ok"
    if run.event or not is_shown or since_latest > SAME_MOMENT:
        return False
    if not agents.client(session.agent).traits.logs_together:
        return False
    if since_latest < _QUICKEST_HOOK or not candidates.matching(session, latest.event, latest.call):
        return True
    return _was_just_warned_of(session, earlier.event, run.at)


def _was_just_warned_of(session: Session, event: str, at: float) -> bool:
    last_runs = (hook.recent[-1] for hook in session.hooks.values() if hook.event == event and hook.recent)
    return any(hook_runs.is_vague(run) and at - run.at < ONE_LISTING for run in last_runs)
