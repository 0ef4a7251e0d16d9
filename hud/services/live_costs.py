"""The costs of the session on screen, kept up to date as its requests and the prices change."""

import time
from functools import lru_cache

from hud.base import files, paths
from hud.history.spending import Spending
from hud.history.store import History
from hud.services.usage import current_prices
from hud.state.model import Session

# Seconds between looks at whether a price has been learned for a model that had none.
_LEARNING_PAUSE = 60


class LiveCosts:
    def __init__(self, history: History) -> None:
        self._history = history
        self._spending: Spending | None = None
        self._settings: tuple[object, ...] = ()
        self._looked_at = 0.0
        self._looked_after = 0  # events

    def follow(self, session: Session) -> Spending:
        settings = files.stamp(paths.config_file())
        if self._spending is None or settings != self._settings:
            self._spending = Spending(current_prices())
            self._settings = settings
            self._note_look(session)
        elif self._spending.has_unpriced and self._is_time_to_look(session):
            self._note_look(session)
            self._spending.learn(current_prices())
        self._spending.follow(self._history, session)
        return self._spending

    def _is_time_to_look(self, session: Session) -> bool:
        """Never while nothing happens."""
        return session.events != self._looked_after and time.monotonic() > self._looked_at + _LEARNING_PAUSE

    def _note_look(self, session: Session) -> None:
        self._looked_at = time.monotonic()
        self._looked_after = session.events


@lru_cache(2)
def of(history: History) -> LiveCosts:
    """One for the snapshots and one for the pages, each on the thread that its `history` belongs to."""
    return LiveCosts(history)
