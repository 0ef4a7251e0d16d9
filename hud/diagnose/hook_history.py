"""What the history knows about hooks. Where there is none, none is created."""

import os
import time
from collections.abc import Sequence
from typing import NamedTuple

from hud.agents import discovery
from hud.base import paths
from hud.diagnose.inventory import ListedHook
from hud.history import hook_activity
from hud.history.hook_activity import SeenRun
from hud.history.store import History, HookCost
from hud.state.model import Call

_DAY_SECONDS = 86400


class Cost(NamedTuple):
    runs: int
    failures: int
    total_ms: float
    estimated: bool


class LatestSession(NamedTuple):
    """Of one client in a project. The defaults stand for none."""

    calls: Sequence[Call] = ()  # newest first
    prompt: str = ""
    model: str = ""

    @property
    def tools(self) -> list[str]:
        return [call.name for call in self.calls]


class _HookKey(NamedTuple):
    agent: str
    event: str
    command: str  # as stored


class Costs:
    def __init__(self, project: str, days: float) -> None:
        self._everywhere: list[HookCost] = []
        self._here: list[HookCost] = []
        self.runs: list[SeenRun] = []  # in all projects
        if _history_exists():
            with History() as history:
                since = time.time() - days * _DAY_SECONDS
                self._everywhere = history.hook_costs(since)
                self._here = history.hook_costs(since, project)
                self.runs = hook_activity.since(history, since)

    def of(self, listed: ListedHook) -> Cost | None:
        """A project's hook counts in that project, and any other in all of them."""
        wanted = _key_of_hook(listed)
        if listed.own_name:
            wanted = wanted._replace(command=listed.own_name)
        rows = self._here if listed.hook.belongs_to_project else self._everywhere
        for row in rows:
            if _key_of_row(row) == wanted:
                return Cost(row.runs, row.failures, row.total_ms, row.estimated)
        return None

    def unassigned(self, hooks: Sequence[ListedHook]) -> list[HookCost]:
        """This project's time in hooks that have since gone, or that could not be told apart."""
        known = {_key_of_hook(listed) for listed in hooks}
        own_names = {listed.own_name for listed in hooks}
        return [row for row in self._here if _key_of_row(row) not in known and row.command not in own_names]


def agents_seen() -> set[str]:
    if not _history_exists():
        return set()
    with History() as history:
        return {row.agent for row in history.sessions() if not row.is_imported}


def latest_session(agent: str, project: str) -> LatestSession:
    """The latest that called a tool."""
    if not _history_exists():
        return LatestSession()
    with History() as history:
        rows = [row for row in history.sessions(project=project) if row.agent == agent and row.calls]
        if not rows:
            return LatestSession()
        latest = max(rows, key=lambda row: row.active_at)
        session = history.session(latest.id)
        if session is None:
            return LatestSession()
        calls = history.calls(session.id, newest=True)
    prompt = session.turn.prompt if session.turn else ""
    return LatestSession(list(reversed(calls)), prompt, session.model or "")


def _key_of_hook(listed: ListedHook) -> _HookKey:
    hook = listed.hook
    return _HookKey(hook.agent, hook.event, discovery.summarise(hook, listed.directory).command)


def _key_of_row(row: HookCost) -> _HookKey:
    return _HookKey(row.agent, row.event, row.command)


def _history_exists() -> bool:
    return os.path.exists(paths.state("history.db"))
