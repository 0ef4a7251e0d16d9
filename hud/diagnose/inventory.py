"""The hooks of every client, as seen from one folder."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple

from hud.agents import client, discovery, novelty
from hud.base import own_hooks, text
from hud.base.redaction import redact
from hud.diagnose import dead_entries, event_names, matching, targets
from hud.diagnose.findings import Finding
from hud.events import ConfiguredHook
from hud.hookconfig import startability
from hud.hookconfig.hook_tables import Found, Hook, Problem
from hud.hookconfig.sampling import Sampler
from hud.state.attribution import sibling_names
from hud.state.attribution.hook_names import short_name

_DETAIL_WIDTH = 28


class ListedHook(NamedTuple):
    hook: Hook
    directory: str  # where its client starts
    novelty: str = ""
    label: str = ""  # tells it from its client's other hooks
    is_named_by_path: bool = False  # the user asked about its folder or file, so it is theirs to change

    @property
    def own_name(self) -> str | None:
        """Its name, if it is one of hud's."""
        return own_hooks.name_of(self.hook.command)

    @property
    def sampler(self) -> Sampler:
        return client(self.hook.agent).sampler

    @property
    def name(self) -> str:
        return self.own_name or self.label or redact(self.hook.name) or short_name(self.command)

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
        for finding in (*matching.check(self.hook, tools_seen=()), *dead_entries.check(self.hook)):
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
        summaries = [discovery.summarise(hook, folder) for hook in found.hooks]
        noted = novelty.note_seen(folder, summaries, "doctor", record=mark_seen)
        _add(inventory, agent, folder, found, noted)
    return inventory


def take_from(sources: Iterable[targets.Source]) -> Inventory:
    """Of these alone, whatever this user has set up or seen."""
    inventory = Inventory([], [], [])
    for source in sources:
        summaries = [discovery.summarise(hook, source.directory) for hook in source.found.hooks]
        _add(inventory, source.agent, source.directory, source.found, summaries)
    return inventory._replace(hooks=[listed._replace(is_named_by_path=True) for listed in inventory.hooks])


def _add(
    inventory: Inventory, agent: str, folder: str, found: Found, summaries: list[ConfiguredHook]
) -> None:
    labels = _labels(found.hooks, summaries)
    for hook, summary, label in zip(found.hooks, summaries, labels, strict=True):
        inventory.hooks.append(ListedHook(hook, folder, summary.novelty, label))
    inventory.problems.extend(
        event_names.as_unknown_event(client(agent).rules, each) for each in found.problems
    )
    inventory.advice.extend(found.advice)


def _labels(hooks: list[Hook], summaries: list[ConfiguredHook]) -> list[str]:
    """A session takes one command on one event for one hook. A listing has a row for each of its entries."""
    details: list[Callable[[int], str]] = [
        lambda index: _in_brackets(hooks[index].plugin.partition("@")[0]),
        lambda index: _in_brackets(hooks[index].condition),
        lambda index: _in_brackets(hooks[index].skill or hooks[index].subagent),
        lambda index: _in_brackets(hooks[index].matcher),
        lambda index: _in_brackets(hooks[index].scope),
    ]
    labels = [summary.label for summary in sibling_names.labelled(summaries)]
    return sibling_names.told_apart(labels, details)


def _in_brackets(detail: str) -> str:
    return f"[{text.cut_middle(redact(detail), _DETAIL_WIDTH)}]" if detail else ""


def by_agent(hooks: Iterable[ListedHook]) -> dict[str, list[ListedHook]]:
    grouped: dict[str, list[ListedHook]] = {}
    for listed in hooks:
        grouped.setdefault(listed.hook.agent, []).append(listed)
    return grouped


def distinct_names(hooks: Iterable[ListedHook]) -> str:
    return ", ".join(dict.fromkeys(listed.name for listed in hooks))


def about(listed: ListedHook, finding: Finding) -> Finding:
    """The finding, with the hook's name, and its place unless the fault is in another file."""
    hook = listed.hook
    return finding._replace(
        agent=hook.agent,
        event=hook.event,
        hook=listed.name,
        command=listed.command,
        file=finding.file or hook.source,
        line=finding.line if finding.file else hook.line,
    )


def place(path: str, line: int | None) -> str:
    return f"{path}:{line}" if line else path


def describe(problem: Problem) -> str:
    flaw = problem.flaw
    return f"{place(problem.path, flaw.line)}: {flaw.cause}, so {problem.effect}; {flaw.fix}"
