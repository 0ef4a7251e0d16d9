"""Looks up the limit at which a client compacts in its process and settings, whenever that may have moved."""

from collections.abc import Iterable, Iterator

from hud import agents
from hud.agents.launch import Launch
from hud.agents.status_line import Limit
from hud.events import Event, FactsLearned, SessionStarted, TurnEnded
from hud.state.model import Session


def looked_up(session: Session, folder: str, events: Iterable[Event]) -> Iterator[Event]:
    """The events, with what is found after each that calls for it."""
    if session.agent not in agents.NAMES or not agents.client(session.agent).traits.has_limit_settings:
        yield from events
        return
    lookout = _Lookout(session, folder)
    for event in events:
        yield event
        if limit := lookout.after(event):
            yield FactsLearned(at=event.at, limit=limit.size, compacts_at=limit.compacts_at)


class _Lookout:
    """It runs ahead of the reducer, so it keeps the facts that it needs."""

    def __init__(self, session: Session, folder: str) -> None:
        self._agent = session.agent
        self._folder = folder
        self._pid = session.pid
        self._model = session.model
        self._window = session.window
        self._is_known = bool(session.limit)

    def after(self, event: Event) -> Limit | None:
        limit = None
        if isinstance(event, FactsLearned):
            limit = self._learn(event)
        elif self._calls_for_a_look(event):
            limit = self._configured()
        if limit:
            self._is_known = bool(limit.size)
        return limit

    def _calls_for_a_look(self, event: Event) -> bool:
        if isinstance(event, SessionStarted):
            return event.source != "compact"
        return isinstance(event, TurnEnded) and not (event.from_transcript or self._is_known)

    def _learn(self, event: FactsLearned) -> Limit | None:
        earlier_window = self._window
        is_from_hook = event.pid is not None  # which may call the same model by another name
        has_other_model = not is_from_hook and event.model not in (None, self._model)
        self._pid = event.pid or self._pid
        self._window = event.window or self._window
        if has_other_model or self._model is None:
            self._model = event.model
        if event.limit is not None:
            self._is_known = bool(event.limit)
            return None
        if earlier_window and earlier_window != self._window:
            return self._configured() or Limit(0, 0)
        if has_other_model or earlier_window != self._window:
            return self._configured()
        return None

    def _configured(self) -> Limit | None:
        if not (self._pid and self._folder):
            return None
        import psutil  # most batches don't need it

        try:
            process = psutil.Process(self._pid)
            launch = Launch(process.environ(), process.cmdline(), self._folder, self._model, self._window)
        except (psutil.Error, OSError, ValueError, OverflowError):
            return None
        return agents.client(self._agent).configured_limit(launch)
