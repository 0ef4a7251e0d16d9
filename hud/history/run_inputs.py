"""Which kept payload a hook's run was given."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from operator import attrgetter
from typing import NamedTuple

from hud.events import HookRan
from hud.history.payload_ring import Kept
from hud.state.attribution.model import HookRun

_START_APART = 2  # seconds between the starts of one event's hooks, ours among them, on a loaded machine
_RECORD_DELAY = 600  # seconds from an event to a record that has no duration, or waits for the call's end
_OURS_LATER = 0.3  # seconds by which a quick hook may be over before ours has noted the event
_TIME = attrgetter("at")


class Window(NamedTuple):
    earliest: float
    latest: float


def window(run: HookRun | HookRan) -> Window:
    """When its event may have been captured."""
    began = _began(run)
    if run.duration_ms is None:
        return Window(began - _RECORD_DELAY, began + _OURS_LATER)
    return Window(began - (_RECORD_DELAY if run.call else _START_APART), began + _START_APART)


def candidates(run: HookRun | HookRan, payloads: Sequence[Kept]) -> list[Kept]:
    """Those that fit, the likeliest first. `payloads` are of its session and event, the oldest first."""
    earliest, latest = window(run)
    near = payloads[bisect_left(payloads, earliest, key=_TIME) : bisect_right(payloads, latest, key=_TIME)]
    if run.call and any(kept.call for kept in near):
        return [kept for kept in near if kept.call == run.call]
    if not near:
        return []
    likeliest = _likeliest(run, near)
    beside = [kept for kept in near if kept is not likeliest and abs(kept.at - likeliest.at) <= _START_APART]
    return [likeliest, *beside]


def _likeliest(run: HookRun | HookRan, near: Sequence[Kept]) -> Kept:
    """The latest that came before its end, unless that is long past and one follows at once."""
    earlier = [kept for kept in near if kept.at <= run.at]
    later = near[len(earlier) :]
    is_fresh = earlier and earlier[-1].at >= _began(run) - _START_APART
    if later and not is_fresh and (not earlier or not run.call):
        return later[0]
    return earlier[-1]


def _began(run: HookRun | HookRan) -> float:
    return run.at - (run.duration_ms or 0) / 1000
