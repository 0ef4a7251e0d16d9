"""Measures hooks in steps, so that the user can be asked before any of them runs."""

import os
from collections.abc import Sequence
from contextlib import AbstractContextManager
from typing import NamedTuple

from hud.base import config, paths
from hud.diagnose import inventory, jobs, replays, saved_events, selection, trials
from hud.diagnose.inventory import ListedHook
from hud.diagnose.jobs import Job
from hud.diagnose.real_events import Occasion
from hud.diagnose.replays import Given
from hud.diagnose.selection import Selection
from hud.diagnose.trials import Trial
from hud.feed.ingest import ingest_pending
from hud.state.alerts import AlertSettings


class Wanted(NamedTuple):
    """Which hooks. With both, the trial's command runs in place of the named hook's."""

    name: str | None = None
    trial: Trial | None = None


class Profiler:
    """`event_file` holds a saved payload, to use in place of made-up ones."""

    def __init__(self, agents: Sequence[str], directory: str, event_file: str | None, wanted: Wanted) -> None:
        self.alert_settings = config.load("alerts", AlertSettings)
        self._saved = None if event_file is None else saved_events.read(event_file)
        self._agents = agents
        self._directory = directory
        self._wanted = wanted
        self._inventory = inventory.take(agents, directory)

    @property
    def problems(self) -> list[str]:
        """Files and entries that a client can't use."""
        return [inventory.describe(problem) for problem in self._inventory.problems]

    @property
    def found_nothing(self) -> bool:
        """A refused file may hold any number of hooks."""
        return not self._inventory.hooks and not self._inventory.problems

    def choose(self) -> Selection:
        name, trial = self._wanted
        if trial and name is None:
            return Selection([trials.as_hook(trial, self._agents, self._directory, self._saved)], [])
        return selection.choose(self._inventory.hooks, self._agents, name, self._saved)

    def prepared(self, hooks: Selection) -> AbstractContextManager[list[Job]]:
        return jobs.prepared([self._to_run(listed) for listed in hooks.chosen], self._saved)

    def kept_events(self) -> list[Given]:
        """The real events of the wanted hooks, the latest first."""
        if os.path.isdir(paths.state("spool")):
            ingest_pending()
        return replays.kept_for(self.choose().chosen, self._wanted.name or "this command")

    def on_record(self, events: Sequence[Given]) -> list[Occasion]:
        return replays.on_record(events, self._inventory.hooks)

    def prepared_on(self, events: Sequence[Given]) -> AbstractContextManager[list[Job]]:
        return jobs.on_kept([given._replace(listed=self._to_run(given.listed)) for given in events])

    def _to_run(self, listed: ListedHook) -> ListedHook:
        trial = self._wanted.trial
        return trials.in_place_of(listed, trial.command) if trial else listed
