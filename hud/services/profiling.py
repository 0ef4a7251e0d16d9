"""Measures hooks in steps, so that the user can be asked before any of them runs."""

from collections.abc import Sequence
from contextlib import AbstractContextManager

from hud.base import config
from hud.diagnose import inventory, jobs, saved_events, selection
from hud.diagnose.jobs import Job
from hud.diagnose.selection import Selection
from hud.state.alerts import AlertSettings


class Profiler:
    """`event_file` holds a saved payload, to use in place of made-up ones."""

    def __init__(self, agents: Sequence[str], directory: str, event_file: str | None) -> None:
        self.alert_settings = config.load("alerts", AlertSettings)
        self._saved = None if event_file is None else saved_events.read(event_file)
        self._agents = agents
        self._inventory = inventory.take(agents, directory)

    @property
    def problems(self) -> list[str]:
        """Files and entries that a client can't use."""
        return [inventory.describe(problem) for problem in self._inventory.problems]

    @property
    def found_nothing(self) -> bool:
        """A refused file may hold any number of hooks."""
        return not self._inventory.hooks and not self._inventory.problems

    def choose(self, name: str | None) -> Selection:
        return selection.choose(self._inventory.hooks, self._agents, name, self._saved)

    def prepared(self, hooks: Selection) -> AbstractContextManager[list[Job]]:
        return jobs.prepared(hooks.chosen, self._saved)
