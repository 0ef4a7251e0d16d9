"""What the history knows about hooks. Where there is none, none is created."""

import os
import time
from collections.abc import Sequence
from typing import NamedTuple

from hud.agents import discovery
from hud.base import paths
from hud.diagnose.inventory import Listed
from hud.history.store import History, HookCost
from hud.state.model import Call

DAY = 86400


class Cost(NamedTuple):
    runs: int
    failures: int
    total_ms: float
    estimated: bool


class Recent(NamedTuple):
    """From a client's latest session in a project."""

    calls: Sequence[Call] = ()  # newest first
    prompt: str = ""
    model: str = ""


class Costs:
    def __init__(self, project: str, days: float) -> None:
        self._everywhere: list[HookCost] = []
        self._here: list[HookCost] = []
        if _exists():
            with History() as history:
                since = time.time() - days * DAY
                self._everywhere, self._here = history.hook_costs(since), history.hook_costs(since, project)

    def of(self, listed: Listed) -> Cost | None:
        """A project's hook counts in that project, and any other in all of them."""
        hook = listed.hook
        wanted = (hook.agent, hook.event, listed.own or discovery.summarise(hook).command)
        for row in self._here if hook.scope in ("project", "local") else self._everywhere:
            if (row.agent, row.event, row.command) == wanted:
                return Cost(row.runs, row.failures, row.total_ms, row.estimated)
        return None

    def unassigned(self, hooks: Sequence[Listed]) -> list[HookCost]:
        """This project's time in hooks that have since gone, or that could not be told apart."""
        known = {(h.hook.agent, h.hook.event, discovery.summarise(h.hook).command) for h in hooks}
        own = {listed.own for listed in hooks}
        return [r for r in self._here if (r.agent, r.event, r.command) not in known and r.command not in own]


def agents_seen() -> set[str]:
    if not _exists():
        return set()
    with History() as history:
        return {row.agent for row in history.sessions()}


def recent(agent: str, project: str) -> Recent:
    if not _exists():
        return Recent()
    with History() as history:
        rows = [row for row in history.sessions(project=project) if row.agent == agent and row.calls]
        latest = max(rows, key=lambda row: row.active_at, default=None)
        if latest is None or (session := history.session(latest.id)) is None:
            return Recent()
        calls = history.calls(session.id, newest=True)[::-1]
        return Recent(calls, session.turn.prompt if session.turn else "", session.model or "")


def _exists() -> bool:
    return os.path.exists(paths.state("history.db"))
