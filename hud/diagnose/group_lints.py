"""Doctor's checks that look at several hooks together."""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from hud.agents import client, discovery
from hud.base.text import plural
from hud.diagnose import matching
from hud.diagnose.findings import Finding, Level
from hud.diagnose.inventory import ListedHook, about, by_agent, distinct_names
from hud.hookconfig import matchers
from hud.hookconfig.hook_tables import Hook


class _Work(NamedTuple):
    """Two hooks that agree in these, and whose matchers overlap, are duplicates."""

    agent: str
    event: str
    command: str
    plugin: str
    condition: str
    definition: str  # the skill or the agent that has it


def disabled(hooks: Sequence[ListedHook]) -> Iterator[Finding]:
    """One finding for each cause, since a single setting can turn off dozens."""
    for of_agent in by_agent(hooks).values():
        by_cause: dict[str, list[ListedHook]] = {}
        for listed in of_agent:
            if listed.hook.is_turned_off:
                by_cause.setdefault(listed.hook.disabled, []).append(listed)
        for cause, group in by_cause.items():
            yield _disabled_group(cause, group)


def duplicates(hooks: Sequence[ListedHook]) -> Iterator[Finding]:
    originals: dict[_Work, list[Hook]] = {}
    for listed in hooks:
        hook = listed.hook
        if hook.disabled:
            continue
        work = _Work(
            hook.agent, hook.event, hook.command, hook.plugin, hook.condition, hook.skill or hook.subagent
        )
        earlier = originals.setdefault(work, [])
        if original := next((other for other in earlier if _overlap(hook, other)), None):
            yield about(listed, _duplicate(hook, original))
        else:
            earlier.append(hook)


def awaiting_trust(
    hooks: Sequence[ListedHook], installed: Collection[str], seen: Collection[str]
) -> Iterator[Finding]:
    """`installed` are the clients that have hud's hooks, and `seen` those that have sent an event."""
    for agent, of_agent in by_agent(hooks).items():
        title = client(agent).title
        step = client(agent).settings.trust_step
        waiting = [listed for listed in of_agent if listed.hook.awaits_trust]
        if agent in installed and agent not in seen:
            yield _no_events(agent, of_agent)
        elif waiting:
            what = f"{title} skips these hooks until you trust them: {distinct_names(waiting)}"
            yield Finding("note", "untrusted", what, step, agent)


def _no_events(agent: str, hooks: Sequence[ListedHook]) -> Finding:
    title = client(agent).title
    settings = client(agent).settings
    why = f"{title} loads hooks and plugins when it starts"
    fix = f"start `{agent}` anew"
    if any(listed.hook.scope in settings.needs_trust for listed in hooks):
        why = f"{title} skips hooks until you trust them"
        fix = f"{settings.trust_step}; hud never grants trust for you"
    return Finding(
        "note", "no_events", f"hud is installed, but no event has been seen yet: {why}", fix, agent
    )


def first_look(hooks: Sequence[ListedHook]) -> Iterator[Finding]:
    """Names the hooks that came with a project."""
    for agent, of_agent in by_agent(hooks).items():
        names = [listed.name for listed in of_agent if _came_with_project(listed.hook)]
        if names:
            count = plural(len(names), "hook")
            what = (
                f"this project is new to hud, and has {count} for {client(agent).title}: {', '.join(names)}"
            )
            fix = "read them with `hud hooks`; doctor flags later edits"
            yield Finding("note", "first_look", what, fix, agent)


def _came_with_project(hook: Hook) -> bool:
    return hook.belongs_to_project and not discovery.is_ours(hook.command)


def _disabled_group(cause: str, group: Sequence[ListedHook]) -> Finding:
    level: Level = "note" if all(listed.hook.plugin for listed in group) else "warning"
    fix = "turn it on again there, or remove it"
    first = group[0]
    if len(group) == 1:
        return about(first, Finding(level, "disabled", f"it is disabled: {cause}", fix))
    what = f"{len(group)} hooks are disabled ({distinct_names(group)}): {cause}"
    return Finding(level, "disabled", what, fix, first.hook.agent)


def _duplicate(hook: Hook, original: Hook) -> Finding:
    rules = hook.rules
    times = "twice" if rules.runs_both(hook.text("name"), original.text("name")) else "once"
    what = f"it is a duplicate of a hook in {original.source}, and {rules.title} runs it {times}"
    return Finding("warning", "duplicate", what, "remove one of the two")


def _overlap(hook: Hook, other: Hook) -> bool:
    rules = hook.rules
    matcher_is_ignored = rules.events[hook.event] is None
    if matcher_is_ignored or hook.matcher in (other.matcher, *matchers.EVERYTHING):
        return True
    return any(rules.selects(hook.event, other.matcher, value) for value in matching.selected(hook))
