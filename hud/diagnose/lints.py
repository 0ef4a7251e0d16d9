"""Doctor's checks of one configured hook. None of them runs it."""

from collections.abc import Collection, Iterator

from hud.agents import discovery, hook_io
from hud.base import text
from hud.diagnose import danger, dead_entries, event_names, matching, programs, timeouts
from hud.diagnose.findings import Finding
from hud.diagnose.hook_history import Cost
from hud.diagnose.inventory import ListedHook
from hud.hookconfig.hook_tables import Hook

_PER_CHUNK_LIMIT_MS = 100  # an answer has many chunks, and the user waits for the hook at each


def check_hook(listed: ListedHook, cost: Cost | None, tools_seen: Collection[str]) -> Iterator[Finding]:
    hook = listed.hook
    if listed.novelty:
        yield _new_or_changed(listed.novelty)
    if hook.is_turned_off:
        return
    if hook.event in hook.rules.events:
        yield from matching.check(hook, tools_seen)
        yield from dead_entries.check(hook)
    else:
        yield event_names.unknown_event(hook)
    if not listed.own_name:
        yield from timeouts.check(hook)
    if _is_marked_disabled(hook):
        what = f"it is marked as disabled, but {hook.rules.title} has no such key and runs it"
        yield Finding("warning", "disabled_key_ignored", what, "remove the hook to turn it off")
    if hook.is_command and not discovery.is_ours(hook.command):
        yield from programs.check(listed)
        yield from danger.check(listed)
        yield from _per_chunk(listed, cost)


def _new_or_changed(novelty: str) -> Finding:
    change = "is new" if novelty == "new" else "or its script has changed"
    what = f"this project hook {change} since it was last seen"
    fix = "read it, since it runs as you; doctor has now seen it and won't flag it again"
    return Finding("warning", f"hook_{novelty}", what, fix)


def _is_marked_disabled(hook: Hook) -> bool:
    return hook.flag("disabled") or hook.handler.get("enabled") is False


def _per_chunk(listed: ListedHook, cost: Cost | None) -> Iterator[Finding]:
    hook = listed.hook
    if hook.event not in hook.rules.per_chunk_events or hook.background:
        return
    how_often = f"{hook.event} fires for every streamed chunk of every answer"
    fix = f"move it to {hook_io(hook.agent).events.stop}, which fires once a turn"
    if cost and cost.total_ms:
        mean_ms = cost.total_ms / cost.runs
        if mean_ms > _PER_CHUNK_LIMIT_MS:
            what = f"it is slow ({text.duration(mean_ms)} a run), and {how_often}"
            yield Finding("warning", "slow_per_chunk", what, fix)
    elif program := programs.heavy_program(listed):
        what = f"it starts {program}, which is slow, and {how_often}"
        yield Finding("warning", "slow_per_chunk", what, fix)
    else:
        yield Finding("note", "per_chunk", how_often, f"measure it with `hud profile`; if it is slow, {fix}")
