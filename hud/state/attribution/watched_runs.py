"""Whether a run that the watcher saw is one that the client has told of, or the other way round.

Their times can't be compared: a client's includes its own delays, and it may record a hook only when the
slowest of that event's hooks is done.
"""

from hud import agents
from hud.events import HookRan
from hud.state.attribution.candidates import SAME_MOMENT
from hud.state.attribution.model import Hook, HookRun
from hud.state.model import Session

Run = HookRun | HookRan

_RECORDING_DELAY = 2  # seconds from the end of an event's hooks to the client's record of one
_CLOCKS_DIFFER = 0.02  # seconds: a process is dated to a hundredth


def same_run(session: Session, hook: Hook, event: HookRan) -> HookRun | None:
    if event.source == "process":
        told = [run for run in _others(hook, event) if run.sources != ("gap",)]
        alike = [run for run in told if _are_one(session, event, run, "log" in run.sources)]
    else:
        watched = [run for run in _others(hook, event) if run.sources[0] == "process"]
        alike = [run for run in watched if _are_one(session, run, event, event.source == "log")]
    of_its_call = [run for run in alike if event.call and run.call == event.call]
    return min(of_its_call or alike, key=lambda run: _distance(run, event), default=None)


def _others(hook: Hook, event: HookRan) -> list[HookRun]:
    return [run for run in hook.recent if run.event == event.event and event.source not in run.sources]


def _are_one(session: Session, watched: Run, record: Run, is_logged: bool) -> bool:
    is_about_a_call = watched.event in agents.client(session.agent).events.tool_events
    if is_about_a_call and watched.call and record.call and not is_logged:  # a log's call is a guess
        return watched.call == record.call
    # A record without a time may be dated to when its event was fired.
    leeway = SAME_MOMENT if record.duration_ms is None else _CLOCKS_DIFFER
    return _start(watched) - leeway <= record.at < _end_of_siblings(session, watched) + _RECORDING_DELAY


def _end_of_siblings(session: Session, watched: Run) -> float:
    end = watched.at
    for hook in session.hooks.values():
        for run in hook.recent if hook.event == watched.event else ():
            if abs(_start(run) - _start(watched)) < SAME_MOMENT and not run.background:
                end = max(end, run.at)
    return end


def _distance(run: Run, other: Run) -> float:
    return min(abs(run.at - other.at), abs(_start(run) - _start(other)))


def _start(run: Run) -> float:
    return run.at - (run.duration_ms or 0) / 1000
