"""What came of each hook's runs in a period, and the advice that follows."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from hud.base import own_hooks
from hud.events import ConfiguredHook
from hud.history import hook_activity
from hud.history.hook_activity import SeenRun
from hud.history.store import History
from hud.hookconfig.hook_tables import PROJECT_SCOPES
from hud.services.hook_advice import Advice, Advisor
from hud.state.attribution import hook_names
from hud.state.hook_effects import Tally
from hud.state.model import Session

_WEEK = 7 * 86400
_WEEK_IS_READ_EVERY = 30  # seconds


class Outcome(NamedTuple):
    effects: Tally
    advice: Sequence[Advice] = ()


class Outcomes:
    """`period` words the time that `seen` covers, as in "this week"."""

    def __init__(self, seen: Sequence[SeenRun], period: str) -> None:
        self._advisor = Advisor(seen, period)
        self._runs = defaultdict[tuple[str, str, str], list[SeenRun]](list)
        for each in seen:
            self._runs[each.agent, each.run.event, each.run.command].append(each)

    def of(self, agent: str, hook: ConfiguredHook, project: str) -> Outcome:
        """A project's hook counts in that project, and any other in all of them."""
        runs = self._runs[agent, hook.event, own_hooks.name_of(hook.command) or hook.command]
        if hook.scope in PROJECT_SCOPES:
            runs = [each for each in runs if each.project == project]
        return Outcome(Counter(each.effect for each in runs), self._advisor.advise(agent, hook, runs))


def in_session(history: History, session: Session) -> dict[str, Outcome]:
    """By the keys of `Session.hooks`."""
    seen = list(hook_activity.of_session(history, session))
    advice = _advice(Outcomes(seen, "in this session"), session)
    tallies = hook_activity.tallies(session, seen)
    return {key: Outcome(tallies[key], advice.get(key, ())) for key in session.hooks}


def with_weekly_advice(history: History, session: Session, now: float) -> dict[str, Outcome]:
    """The session's effects, and advice from the week's sessions, by the same keys. Cheap to ask again."""
    advice = _weekly_advice(history, session.id, now - now % _WEEK_IS_READ_EVERY)
    tallies = _tallies(history, session.id, session.events)
    return {key: Outcome(tallies.get(key, Counter()), advice.get(key, ())) for key in {*tallies, *advice}}


@lru_cache(maxsize=1)
def _weekly_advice(history: History, id: str, now: float) -> dict[str, Sequence[Advice]]:
    session = history.session(id)
    if session is None:
        return {}
    return _advice(Outcomes(hook_activity.since(history, now - _WEEK), "this week"), session)


@lru_cache(maxsize=1)
def _tallies(history: History, id: str, events: int) -> dict[str, Tally]:
    """`events` is how many the session has had, so that news is read."""
    session = history.session(id)
    if session is None:
        return {}
    return hook_activity.tallies(session, hook_activity.of_session(history, session))


def _advice(outcomes: Outcomes, session: Session) -> dict[str, Sequence[Advice]]:
    return {
        hook_names.key_for(hook.event, hook.command): outcomes.of(session.agent, hook, session.project).advice
        for hook in session.configured
    }
