"""Which of the hooks that a process may be it was, and for which event it ran."""

from collections.abc import Container, Iterable
from typing import NamedTuple

from hud.events import ConfiguredHook
from hud.feed.watcher.firings import Firing

_SURELY_TOGETHER = 0.1  # seconds between the start of a hook and our capture of its event
MAYBE_TOGETHER = 2  # the same on a busy machine


class Candidate(NamedTuple):
    session: str
    hook: ConfiguredHook
    scripts: tuple[str, ...]


class Origin(NamedTuple):
    candidate: Candidate
    firing: Firing | None = None
    is_sure: bool = False  # no event that is yet to be captured would fit better


def find(
    candidates: list[Candidate], born_at: float, firings: Iterable[Firing], captured_events: Container[str]
) -> Origin | None:
    """None where that can't be told. The candidates of the latest session come first."""
    near = [firing for firing in firings if abs(firing.at - born_at) < MAYBE_TOGETHER]
    for firing in sorted(near, key=lambda firing: abs(firing.at - born_at)):
        fitting = [each for each in candidates if _fits(each, firing)]
        if _are_one_hook(fitting):
            is_sure = len(candidates) == 1 or abs(firing.at - born_at) < _SURELY_TOGETHER
            return Origin(fitting[0], firing, is_sure)
        if fitting:
            return None
    latest = [each for each in candidates if each.session == candidates[0].session]
    uncaptured = [each for each in latest if each.hook.event not in captured_events]
    for rivals in (latest, uncaptured):
        if _are_one_hook(rivals):
            return Origin(rivals[0])
    return None


def _fits(candidate: Candidate, firing: Firing) -> bool:
    is_free = candidate.hook.command not in firing.claimed
    return is_free and candidate.session == firing.session and firing.may_start(candidate.hook)


def _are_one_hook(candidates: list[Candidate]) -> bool:
    return len({(each.hook.event, each.hook.command) for each in candidates}) == 1
