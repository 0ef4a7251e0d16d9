"""The hooks of every client, as seen from one folder."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from hud.agents import client, discovery, novelty
from hud.base import own_hooks
from hud.base.redaction import redact
from hud.diagnose import matching
from hud.diagnose.findings import Finding
from hud.hookconfig import startability
from hud.hookconfig.hook_tables import Hook, Problem
from hud.hookconfig.sampling import Sampler
from hud.state.attribution.hook_names import short_name


class ListedHook(NamedTuple):
    hook: Hook
    directory: str  # where its client starts
    novelty: str = ""

    @property
    def own_name(self) -> str | None:
        """Its name, if it is one of hud's."""
        return own_hooks.name_of(self.hook.command)

    @property
    def sampler(self) -> Sampler:
        return client(self.hook.agent).sampler

    @property
    def name(self) -> str:
        return self.own_name or redact(self.hook.name or short_name(self.hook.command))

    @property
    def command(self) -> str:
        """Fit to be shown."""
        if discovery.is_ours(self.hook.command):
            return f"hud {self.own_name}"
        return redact(self.hook.command)

    @property
    def obstacle(self) -> str:
        """Why it can't run, though it is turned on."""
        if self.hook.disabled or self.own_name:
            return ""
        for finding in matching.check(self.hook, tools_seen=()):
            if finding.level == "error":
                return redact(finding.text)
        on_disk = startability.obstacle_on_disk(self.hook, self.sampler, self.directory)
        return redact(on_disk.text) if on_disk else ""

    def with_handler(self, changes: Mapping[str, Any]) -> "ListedHook":
        handler = {**self.hook.handler, **changes}
        return self._replace(hook=self.hook._replace(handler=handler))


class Inventory(NamedTuple):
    hooks: list[ListedHook]
    problems: list[Problem]
    advice: list[Problem]


def take(agents: Iterable[str], directory: str, mark_seen: bool = False) -> Inventory:
    inventory = Inventory([], [], [])
    for agent in agents:
        folder = discovery.starting_folder(agent, directory)
        found = discovery.find(agent, folder)
        summaries = [discovery.summarise(hook) for hook in found.hooks]
        noted = novelty.note_seen(folder, summaries, "doctor", record=mark_seen)
        for hook, summary in zip(found.hooks, noted, strict=True):
            inventory.hooks.append(ListedHook(hook, folder, summary.novelty))
        inventory.problems.extend(found.problems)
        inventory.advice.extend(found.advice)
    return inventory


def by_agent(hooks: Iterable[ListedHook]) -> dict[str, list[ListedHook]]:
    grouped: dict[str, list[ListedHook]] = {}
    for listed in hooks:
        grouped.setdefault(listed.hook.agent, []).append(listed)
    return grouped


def distinct_names(hooks: Iterable[ListedHook]) -> str:
    return ", ".join(dict.fromkeys(listed.name for listed in hooks))


def about(listed: ListedHook, finding: Finding) -> Finding:
    """The finding, with the hook's name and place."""
    hook = listed.hook
    return finding._replace(
        agent=hook.agent,
        event=hook.event,
        hook=listed.name,
        command=listed.command,
        file=hook.source,
        line=hook.line,
    )


def place(path: str, line: int | None) -> str:
    return f"{path}:{line}" if line else path


def describe(problem: Problem) -> str:
    flaw = problem.flaw
    return f"{place(problem.path, flaw.line)}: {flaw.cause}, so {problem.effect}; {flaw.fix}"
