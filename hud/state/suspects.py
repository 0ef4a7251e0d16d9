"""Which hook a record is of, where it doesn't say or says too little."""

from typing import NamedTuple

from msgspec.structs import replace

from hud.agents import part
from hud.agents.traits import traits_of
from hud.base import own_hooks
from hud.events import ConfiguredHook, HookRan
from hud.state import hook_runs
from hud.state.model import Call, Hook, HookRun, Ledger, Session

SAME_MOMENT = 0.3  # seconds between the starts of one event's hooks
NAMED_IN_A_GROUP = 3
_QUICKEST_HOOK = 0.01
_ONE_LISTING = 0.05  # seconds in which a log lists the hooks of one event


class Firing(NamedTuple):
    """One event's hooks, started together."""

    at: float
    event: str
    call: Call | None = None


def matching(session: Session, event: str, call: Call | None, waited: bool = True) -> list[ConfiguredHook]:
    """Other people's hooks that the client runs at this event of this call, and with `waited` waits for."""
    matches = part(session.agent, "rules").matches
    found = {
        hook.command: hook
        for hook in session.configured
        if hook.event == event
        and not (hook.disabled or (waited and hook.background) or own_hooks.name_of(hook.command))
        and not (call and call.name and not matches(hook.matcher, call.name))
    }
    return list(found.values())


def names(hooks: list[ConfiguredHook]) -> str:
    every = [hook_runs.name_of(hook) for hook in hooks]
    if len(every) > NAMED_IN_A_GROUP:
        every[NAMED_IN_A_GROUP - 1 :] = [f"{len(every) - NAMED_IN_A_GROUP + 1} more"]
    return " or ".join(every)


def one_or_group(session: Session, event: str, hooks: list[ConfiguredHook]) -> Hook:
    hook = hook_runs.hook_for(session, " or ".join(one.command for one in hooks), event)
    if len(hooks) > 1 and hook.event:
        hook.candidates, hook.name = tuple(one.command for one in hooks), names(hooks)
        hook.source_file = ", ".join(dict.fromkeys(one.source for one in hooks))
    return hook


def runs_of(session: Session, hook: ConfiguredHook) -> list[HookRun]:
    known = session.hooks.get(f"{hook.event} {hook.command}")
    return known.recent if known else []


def identify(session: Session, ledger: Ledger, run: HookRan) -> list[HookRan]:
    """The runs that a record tells of, each with its command, event and call where they can be found."""
    listed = run.source == "log" and traits_of(session.agent).logs_together
    if run.command and not listed and not hook_runs.is_vague(run):
        call = None if run.call else _call_around(session, ledger, run)
        return [replace(run, call=call.id) if call else run]
    firing = _firing(session, ledger, run)
    run = replace(run, event=firing.event, call=firing.call.id if firing.call else run.call)
    if listed:
        return [_from_listing(session, run, firing)]
    return _from_warning(session, run, firing) if run.command else _from_effect(session, run, firing)


def _firing(session: Session, ledger: Ledger, run: HookRan) -> Firing:
    """The latest that fits what the record says."""
    traits, turn = traits_of(session.agent), session.turn
    found = [Firing(session.started_at, "SessionStart")]
    if turn:
        found += [Firing(turn.started_at, traits.prompt), Firing(session.stopped_at, traits.stop)]
    for call in map(ledger.calls.__getitem__, session.recent_calls):
        if not run.call or run.call in (call.id, call.key):
            found.append(Firing(call.started_at or 0, traits.before_tool, call))
            found.append(Firing(call.finished_at or 0, traits.after_tool, call))
    fitting = [each for each in found if 0 < each.at <= run.at and run.event in ("", each.event)]
    *earlier, latest = [Firing(0, run.event), *sorted(fitting, key=lambda each: each.at)]
    if run.event or not traits.logs_together or len(earlier) < 2 or run.at - latest.at > SAME_MOMENT:
        return latest
    # What the user is shown is recorded a little late, maybe after the next event has begun.
    warned = any(
        hook.event == earlier[-1].event and hook_runs.is_vague(last) and run.at - last.at < _ONE_LISTING
        for hook in session.hooks.values()
        for last in hook.recent[-1:]
    )
    unlikely = run.at - latest.at < _QUICKEST_HOOK or not matching(session, latest.event, latest.call)
    shown = run.voided or run.outcome != "ok"
    return earlier[-1] if shown and (warned or unlikely) else latest


def _call_around(session: Session, ledger: Ledger, run: HookRan) -> Call | None:
    """A log names no call, but its hook started when ours did."""
    traits, began = traits_of(session.agent), run.at - (run.duration_ms or 0) / 1000
    if run.event not in (traits.before_tool, traits.after_tool, traits.after_failure):
        return None
    distances = []
    for call in map(ledger.calls.__getitem__, session.recent_calls):
        before = run.event == traits.before_tool
        moment, over = (call.started_at, call.ended_at) if before else (call.finished_at, call.delivered_at)
        leeway = 1 if run.source == "self" else SAME_MOMENT  # ours may be slow to start, and can't tell
        if moment is not None and abs(moment - began) < leeway and began < (over or run.at + 1):
            distances.append((abs(moment - began), call.number, call))
    return min(distances)[2] if distances else None


def _from_listing(session: Session, run: HookRan, firing: Firing) -> HookRan:
    """Hooks that share a first word, such as `python3`, are told apart by their order."""
    rules, call = part(session.agent, "rules"), firing.call
    alike = [
        hook
        for hook in session.configured
        if hook.event == run.event
        and not hook.disabled
        and run.command in (said := hook.name or hook.command, rules.logged_name(said))
    ]
    if call and not call.confounded:
        alike = [hook for hook in alike if rules.matches(hook.matcher, call.name)] or alike
    alike = list({hook.command: hook for hook in alike}.values())
    if not alike:
        return run
    if len({hook.matcher for hook in alike}) > 1 and (call is None or call.confounded):
        return replace(run, command=one_or_group(session, run.event, alike).command)

    def listed_already(hook: ConfiguredHook) -> int:
        logged = (each for each in runs_of(session, hook) if "log" in each.sources)
        return sum(run.at - each.at < _ONE_LISTING for each in logged)

    return replace(run, command=min(alike, key=listed_already).command)


def _from_warning(session: Session, run: HookRan, firing: Firing) -> list[HookRan]:
    """It lists the hooks that ended badly. One that took as long as it may has timed out."""
    rules, runs = part(session.agent, "rules"), []
    hooks = [hook for hook in session.configured if hook.event == run.event and not hook.disabled]
    named = [hook for hook in hooks if f", {hook.name or hook.command}, " in f", {run.command}, "]
    # The client may have filled in the variables of a command.
    for hook in named or [hook for hook in hooks if _is_mentioned(hook, run.command)]:
        overdue = run.at - firing.at - rules.time_limit_ms(hook.event, hook.timeout_ms) / 1000
        alone = len(matching(session, run.event, firing.call)) == 1
        timed_out = firing.at and overdue >= 0 and (alone or overdue < 1)
        runs.append(replace(run, command=hook.command, outcome="timed_out" if timed_out else "failed"))
    return runs or [run]


def _from_effect(session: Session, run: HookRan, firing: Firing) -> list[HookRan]:
    """A refusal, an error or added text that no hook has signed."""

    def in_firing(runs: list[HookRun]) -> list[HookRun]:
        return [each for each in runs if each.event == run.event and firing.at <= each.at <= run.at + 1]

    traits = traits_of(session.agent)
    ours = [each for hook in session.hooks.values() if hook.own for each in in_firing(hook.recent)]
    if run.injected_chars and (
        our_chars := sum(each.injected_chars + 2 for each in ours if each.injected_chars)
    ):
        if run.outcome == "blocked" or run.injected_chars <= our_chars:
            return []
        run = replace(run, injected_chars=run.injected_chars - our_chars, size_estimated=True)
    hooks = matching(session, run.event, firing.call, waited=run.outcome != "ok")
    if run.outcome == "ok":
        hooks = [hook for hook in hooks if not hook.obstacle] or hooks
    else:
        exited_badly = [
            hook
            for hook in hooks
            if any(each.exit_code or each.outcome == "failed" for each in in_firing(runs_of(session, hook)))
        ]
        tool_failed = not firing.call or firing.call.status != "ok"
        if run.event == traits.after_tool and tool_failed and not exited_badly:
            return []  # the error was the tool's own
        mentioned = [hook for hook in hooks if _is_mentioned(hook, run.error)]
        hooks = mentioned or (exited_badly if not traits.records_failures else []) or hooks
    if run.outcome == "blocked" and (not hooks or (len(hooks) > 1 and session.exact_timing)):
        return []  # the log has counted each of them already
    return [replace(run, command=one_or_group(session, run.event, hooks).command)] if hooks else [run]


def _is_mentioned(hook: ConfiguredHook, text: str) -> bool:
    script = hook_runs.script_of(hook.command)
    return bool(script) and script in hook_runs.scripts_in(text)
