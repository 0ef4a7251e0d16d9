"""Doctor's checks of the configured hooks. None of them runs one."""

import shlex
from collections.abc import Collection, Iterator, Sequence
from difflib import get_close_matches

from hud.agents import NAMES, discovery, matchers, part
from hud.agents.hook_tables import Hook
from hud.agents.scenes import Scene
from hud.base import paths, text
from hud.base.request import ToolRequest
from hud.diagnose import matching, programs
from hud.diagnose.findings import Finding, Level
from hud.diagnose.inventory import Listed
from hud.diagnose.past import Cost
from hud.guard.judge import judge
from hud.guard.rules import RULES

PER_CALL_LIMIT_MS = 30_000
PER_CHUNK_LIMIT_MS = 100

# These keep an agent within bounds. A hook is the user's own code, and may well do such things.
_NOT_FOR_HOOKS = (
    *("secret-use", "secret-change", "secret-content", "guard-settings", "write-outside", "not-allowed"),
    *("too-big", "deadline", "bad-settings", "bad-input"),
)


def about(listed: Listed, finding: Finding) -> Finding:
    hook = listed.hook
    return finding._replace(
        agent=hook.agent,
        event=hook.event,
        hook=listed.name,
        command=listed.command,
        file=hook.source,
        line=hook.line,
    )


def check_hook(listed: Listed, cost: Cost | None, tools_seen: Collection[str]) -> Iterator[Finding]:
    hook = listed.hook
    if listed.novelty:
        what = "is new" if listed.novelty == "new" else "has changed"
        fix = "read it, since it runs as you; doctor has now seen it and won't flag it again"
        yield Finding(
            "warning", f"hook_{listed.novelty}", f"this project hook {what} since it was last seen", fix
        )
    if hook.disabled and not hook.skipped:
        return
    if hook.event in part(hook.agent, "rules").EVENTS:
        yield from matching.check(hook, tools_seen)
    else:
        yield _unknown_event(hook)
    yield from _timeout(listed)
    if hook.handler.get("disabled") is True or hook.handler.get("enabled") is False:
        what = f"it is marked as disabled, but {part(hook.agent, 'rules').TITLE} has no such key and runs it"
        yield Finding("warning", "disabled_key_ignored", what, "remove the hook to turn it off")
    if hook.is_command and not discovery.is_ours(hook.command):
        yield from programs.check(listed)
        yield from _danger(listed)
        yield from _per_chunk(listed, cost)


def disabled(hooks: Sequence[Listed]) -> Iterator[Finding]:
    """One finding for each cause, since a single setting can turn off dozens."""
    by_cause: dict[tuple[str, str], list[Listed]] = {}
    for listed in hooks:
        if listed.hook.disabled and not listed.hook.skipped:
            by_cause.setdefault((listed.hook.agent, listed.hook.disabled), []).append(listed)
    for (agent, cause), group in by_cause.items():
        level: Level = "note" if all(listed.hook.plugin for listed in group) else "warning"
        fix = "turn it on again there, or remove it"
        if len(group) == 1:
            yield about(group[0], Finding(level, "disabled", f"it is disabled: {cause}", fix))
        else:
            names = ", ".join(dict.fromkeys(listed.name for listed in group))
            yield Finding(
                level, "disabled", f"{len(group)} hooks are disabled ({names}): {cause}", fix, agent
            )


def duplicates(hooks: Sequence[Listed]) -> Iterator[Finding]:
    first: dict[object, list[Hook]] = {}
    for listed in hooks:
        hook = listed.hook
        if hook.disabled:
            continue
        earlier = first.setdefault((hook.agent, hook.event, hook.command, hook.plugin, hook.text("if")), [])
        if twin := next((other for other in earlier if _overlap(hook, other)), None):
            rules = part(hook.agent, "rules")
            runs = "twice" if rules.runs_both(hook.text("name"), twin.text("name")) else "once"
            what = f"it is a duplicate of a hook in {twin.source}, and {rules.TITLE} runs it {runs}"
            yield about(listed, Finding("warning", "duplicate", what, "remove one of the two"))
        else:
            earlier.append(hook)


def _overlap(hook: Hook, other: Hook) -> bool:
    rules = part(hook.agent, "rules")
    if hook.matcher in (other.matcher, *matchers.EVERYTHING) or rules.EVENTS[hook.event] is None:
        return True
    return any(rules.selects(hook.event, other.matcher, value) for value in matching.selected(hook))


def _unknown_event(hook: Hook) -> Finding:
    rules, traits = part(hook.agent, "rules"), part(hook.agent, "traits").TRAITS
    by_case = {event.lower(): event for event in rules.EVENTS}
    meant = [
        getattr(traits, moment)
        for agent in NAMES
        for moment in ("before_tool", "after_tool", "prompt", "stop")
        if getattr(part(agent, "traits").TRAITS, moment) == hook.event
    ] or [by_case[name] for name in get_close_matches(hook.event.lower(), by_case, 1, 0.75)]
    usual = ("SessionStart", traits.prompt, traits.before_tool, traits.after_tool, traits.stop)
    fix = f"write {meant[0]}" if meant else f"use one of its events, such as {', '.join(usual)}"
    return Finding(
        "error", "unknown_event", f"{hook.event} is an unknown event to {rules.TITLE}: it never runs", fix
    )


def _timeout(listed: Listed) -> Iterator[Finding]:
    hook, rules = listed.hook, part(listed.hook.agent, "rules")
    if hook.timeout_ms is None or listed.own:
        return
    written = hook.timeout_ms / rules.TIMEOUT_UNIT_MS
    per_call = hook.event in (*rules.PER_CALL, *rules.PER_CHUNK) and not hook.background
    means = f"its timeout of {written:.10g} means {text.duration(hook.timeout_ms)}"
    if rules.TIMEOUT_UNIT_MS == 1 and (written <= 300 or written == 600):  # usual figures in seconds
        fix = f'write "timeout": {max(written, 1) * 1000:.10g}'
        level: Level = "error" if written <= 120 else "warning"
        yield Finding(level, "timeout_unit", f"{means}: {rules.TITLE} counts milliseconds, not seconds", fix)
    elif rules.TIMEOUT_UNIT_MS > 1 and written >= 1000 and (written % 1000 == 0 or written > 7200):
        fix = f'write "timeout": {written // 1000:.10g}'
        yield Finding(
            "warning", "timeout_unit", f"{means}: {rules.TITLE} counts seconds, not milliseconds", fix
        )
    elif per_call and hook.timeout_ms > PER_CALL_LIMIT_MS:
        what = f"{means}, over 30 s: if it hangs, every call waits that long"
        fix = f'write "timeout": {PER_CALL_LIMIT_MS // rules.TIMEOUT_UNIT_MS} or less'
        yield Finding("warning", "timeout_long", what, fix)


def _danger(listed: Listed) -> Iterator[Finding]:
    hook = listed.hook
    arguments, environment = part(hook.agent, "sample").launch(hook, Scene(listed.directory))
    command = arguments[2] if hook.arguments is None else shlex.join(arguments)
    folders = [name for name in environment if name.endswith(("_PROJECT_DIR", "_ROOT", "PLUGIN_DATA"))]
    known = "".join(f"{name}={shlex.quote(environment[name])}; " for name in folders if name in command)
    request = ToolRequest("hook", "shell", command=known + command)
    for found in judge(request, listed.directory, paths.project_root(listed.directory)):
        if found.rule not in _NOT_FOR_HOOKS:
            level: Level = "error" if found.decision == "deny" or found.rule == "download-run" else "warning"
            what = f"its command is dangerous: {RULES[found.rule].harm.format(found.subject)} [{found.rule}]"
            yield Finding(level, "dangerous_command", what, "remove or rewrite it: hooks run without asking")
            return


def _per_chunk(listed: Listed, cost: Cost | None) -> Iterator[Finding]:
    hook = listed.hook
    if hook.event not in part(hook.agent, "rules").PER_CHUNK or hook.background:
        return
    what = f"{hook.event} fires for every streamed chunk of every answer"
    fix = f"move it to {part(hook.agent, 'traits').TRAITS.stop}, which fires once a turn"
    if cost and cost.total_ms:
        if (mean := cost.total_ms / cost.runs) > PER_CHUNK_LIMIT_MS:
            yield Finding(
                "warning", "slow_per_chunk", f"it is slow ({text.duration(mean)} a run), and {what}", fix
            )
    elif program := programs.heavy_program(listed):
        yield Finding("warning", "slow_per_chunk", f"it starts {program}, which is slow, and {what}", fix)
    else:
        yield Finding("note", "per_chunk", what, f"measure it with `hud profile`; if it is slow, {fix}")
