"""The hooks of every client, as seen from one folder."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from hud.agents import discovery, starting
from hud.agents.hook_tables import Hook, Problem
from hud.base import own_hooks
from hud.base.redaction import redact
from hud.diagnose import matching
from hud.state.hook_runs import short_name


class Listed(NamedTuple):
    hook: Hook
    directory: str  # where its client starts
    novelty: str = ""

    @property
    def own(self) -> str | None:
        """Its name, if it is one of hud's."""
        return own_hooks.name_of(self.hook.command)

    @property
    def name(self) -> str:
        return self.own or redact(self.hook.name or short_name(self.hook.command))

    @property
    def command(self) -> str:
        """Fit to be shown."""
        return f"hud {self.own}" if discovery.is_ours(self.hook.command) else redact(self.hook.command)

    @property
    def obstacle(self) -> str:
        """Why it can't run, though it is turned on."""
        hook = self.hook
        if hook.disabled or self.own:
            return ""
        unmatched = next((found for found in matching.check(hook, ()) if found.level == "error"), None)
        found = unmatched or (starting.obstacle_on_disk(hook, self.directory) if hook.is_command else None)
        return redact(found.text) if found else ""

    def with_handler(self, changes: Mapping[str, Any]) -> "Listed":
        return self._replace(hook=self.hook._replace(handler={**self.hook.handler, **changes}))


class Inventory(NamedTuple):
    hooks: list[Listed]
    problems: list[Problem]
    advice: list[Problem]


def take(agents: Iterable[str], directory: str, mark_seen: bool = False) -> Inventory:
    inventory = Inventory([], [], [])
    for agent in agents:
        folder = discovery.starting_folder(agent, directory)
        found = discovery.find(agent, folder)
        summaries = [discovery.summarise(hook) for hook in found.hooks]
        noted = discovery.note_seen(folder, summaries, "doctor", record=mark_seen)
        inventory.hooks.extend(Listed(h, folder, n.novelty) for h, n in zip(found.hooks, noted, strict=True))
        inventory.problems.extend(found.problems)
        inventory.advice.extend(found.advice)
    return inventory


def place(path: str, line: int | None) -> str:
    return f"{path}:{line}" if line else path


def describe(problem: Problem) -> str:
    flaw = problem.flaw
    return f"{place(problem.path, flaw.line)}: {flaw.cause}, so {problem.effect}; {flaw.fix}"
