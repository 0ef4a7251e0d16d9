"""What deserves pinning. Alerts are derived from state, so they clear when their cause does."""

from collections.abc import Container, Iterator
from functools import partial
from itertools import takewhile
from typing import Literal, NamedTuple

from hud.agents.traits import traits_of
from hud.base import own_hooks, text
from hud.events import ConfiguredHook
from hud.state import hook_runs, suspects, usage
from hud.state.model import Hook, HookRun, Session

Level = Literal["error", "warning"]

SILENT_PASSES_TO_RECOVER = 10
NAME_WIDTH = 32  # a longer name would push the fault off a side pane


class AlertSettings(NamedTuple):
    slow_seconds: float = 5
    near_limit_chars: int = 9000
    limit_chars: int = 10000
    stop_blocks: int = 3
    repeated_failures: int = 3
    context_percent: int = 90
    mute: tuple[str, ...] = ()  # hooks, by name or command


class Alert(NamedTuple):
    kind: str
    level: Level
    title: str  # short enough for a side pane
    text: str  # whole: the hook, its settings file and the fix
    hook: str = ""  # its key in `Session.hooks`
    command: str = ""  # that hook's, by which it is muted
    fix: str = ""


def alerts(session: Session, settings: AlertSettings) -> list[Alert]:
    """Errors first."""
    found = list(_about_session(session, settings))
    enabled = {(hook.event, hook.command): hook for hook in session.configured if not hook.disabled}
    for hook in session.hooks.values():
        configured = enabled.get((hook.event, hook.command))
        if (
            hook.recent
            and not (_recovered(hook) or _removed(session, hook, enabled) or is_muted(hook, settings))
            and not (configured and configured.obstacle)
        ):
            found += _about_hook(session, hook, settings)
    for configured in session.configured:
        if (configured.novelty or configured.obstacle) and not own_hooks.name_of(configured.command):
            hook = Hook(
                configured.command, configured.event, hook_runs.name_of(configured), configured.source
            )
            if not is_muted(hook, settings):
                found += _about_settings(hook, configured)
    return sorted(dict.fromkeys(found), key=lambda alert: alert.level != "error")


def is_muted(hook: Hook, settings: AlertSettings) -> bool:
    muted = {name.casefold() for name in settings.mute}
    names = [(hook_runs.short_name(command), command) for command in hook.candidates]
    each_muted = names and all(muted & {name.casefold() for name in pair} for pair in names)
    return bool(each_muted or muted & {hook.name.casefold(), hook.command.casefold()})


def _recovered(hook: Hook) -> bool:
    """Silence is only inferred, so it takes a later turn or many calls, where one good record is enough."""
    return hook.silent_turn > hook.recent[-1].turn or hook.silent_passes >= SILENT_PASSES_TO_RECOVER


def _removed(session: Session, hook: Hook, enabled: Container[tuple[str, str]]) -> bool:
    """Whether it has left its settings file, as it does when its command is corrected, and not run since."""
    gone = any((hook.event, command) not in enabled for command in hook.candidates or [hook.command])
    earlier = session.turn is not None and hook.recent[-1].turn < session.turn.number
    return gone and earlier and bool(hook.source_file) and not hook.own


def _alert(hook: Hook, kind: str, level: Level, what: str, fix: str, said: str = "") -> Alert:
    title = f"{hook.name if hook.candidates else text.cut_middle(hook.name, NAME_WIDTH)} {what}"
    commands = " or ".join(f"`{command}`" for command in hook.candidates or [hook.command])
    where = hook.source_file or "a settings file that `hud hooks` may find"
    full = f"{title}. {said}{fix} Hook: {commands}{f' on {hook.event}' * bool(hook.event)}, in {where}."
    return Alert(kind, level, title, full, hook_runs.key_of(hook), hook.command, fix)


def _about_settings(hook: Hook, configured: ConfiguredHook) -> Iterator[Alert]:
    if configured.obstacle:
        why = configured.obstacle.removeprefix("it can't start: ")
        yield _alert(hook, "hook_cannot_start", "error", "can't start", f"{why[:1].upper()}{why[1:]}.")
    if configured.novelty:
        title = f"project hook {text.cut_middle(hook.name, NAME_WIDTH)} is {configured.novelty}"
        fix = "Read it; it runs as you."
        full = f"{title}: `{hook.command}` in {hook.source_file}. {fix}"
        yield Alert(
            f"hook_{configured.novelty}", "warning", title, full, hook_runs.key_of(hook), hook.command, fix
        )


def _streak(hook: Hook) -> int:
    outcome = hook.recent[-1].outcome
    streak = len(list(takewhile(lambda run: run.outcome == outcome, reversed(hook.recent))))
    return streak + hook.older.failures if streak == len(hook.recent) and hook.recent[-1].failed else streak


def _about_hook(session: Session, hook: Hook, settings: AlertSettings) -> Iterator[Alert]:
    alert = partial(_alert, hook)
    run, streak = hook.recent[-1], _streak(hook)
    times = f" ×{streak}" if streak > 1 else ""
    code = "" if run.exit_code is None else f" ({run.exit_code})"
    said = f'It said "{text.one_line(run.error)[:300]}". ' if run.error else ""
    if run.outcome == "cannot_start":
        fix = "Run `hud install` again." if hook.own else "Check its path and that it is executable."
        yield alert("hook_cannot_start", "error", f"can't start{code}{times}", fix, said)
    elif run.outcome == "failed":
        yield alert("hook_failing", "error", f"is failing{code}{times}", "Try it with `hud profile`.", said)
    elif run.outcome == "timed_out":
        after = f" after {'~' * run.estimated}{text.duration(run.duration_ms)}"
        what = f"timed out{after * (run.duration_ms is not None)}{times}"
        yield alert("hook_timed_out", "error", what, "Make it faster or raise its timeout.")
    elif (run.duration_ms or 0) > settings.slow_seconds * 1000 and hook.command not in own_hooks.CHECKS:
        what = f"is slow: {'~' * run.estimated}{text.duration(run.duration_ms)}"
        fix = "`hud profile` tells which one." if hook.candidates else "Narrow its matcher, or make it async."
        yield alert("hook_slow", "warning", what, fix)
    if run.sources == ("log",) and run.call in session.open_calls and len(hook.recent) > 1:
        run = hook.recent[-2]  # the log has no output, and the transcript is yet to tell of this run's
    if run.voided:
        what = "prints text that voids its JSON"
        yield alert(
            "hook_json_voided", "error", what, "Keep stdout for the JSON alone; send the rest to stderr."
        )
    if size := _size_problem(run, settings):
        yield alert(*size, f"Keep what it adds under {settings.near_limit_chars:,} characters.")
    if (blocks := _stops_blocked(session, hook)) >= max(settings.stop_blocks, 1):
        fix = "Have it let the stop through when stop_hook_active is true."
        yield alert("hook_stop_loop", "error", f"blocked Stop {blocks} times in a row", fix)


def _stops_blocked(session: Session, hook: Hook) -> int:
    traits, run = traits_of(session.agent), hook.recent[-1]
    if hook.own or (run.event, run.outcome) != (traits.stop, "blocked"):
        return 0
    if traits.records_failures or "log" in run.sources:
        return _streak(hook)
    # A stop that it let through left no record, but the next stop event shows it.
    return min(_streak(hook), session.blocked_stops + (run.at > session.stopped_at))


def _size_problem(run: HookRun, settings: AlertSettings) -> tuple[str, Level, str] | None:
    wrote = f"wrote {'~' * run.size_estimated}{text.count(run.injected_chars)} chars"
    if run.cut:
        got = (
            "the client cut it"
            if run.delivered_chars is None
            else f"model got {text.count(run.delivered_chars)}"
        )
        return "hook_output_truncated", "error", f"{wrote}; {got}"
    if run.injected_chars > settings.limit_chars:
        return "hook_output_over_limit", "warning", f"{wrote}, over the limit"
    if run.injected_chars > settings.near_limit_chars:
        return "hook_output_near_limit", "warning", f"{wrote}, near the limit"
    return None


def _about_session(session: Session, settings: AlertSettings) -> Iterator[Alert]:
    for kind, notice in session.notices.items():
        yield Alert(kind, "error" if kind == "api_error" else "warning", notice, notice)
    if session.failing_times >= max(settings.repeated_failures, 1):
        title = f"failed {session.failing_times} times: {session.failing_call}"
        yield Alert(
            "call_keeps_failing", "warning", title, f"The same call {title}. The agent may need a hint."
        )
    percent = usage.context_percent(session)
    if percent is not None and percent >= settings.context_percent:
        title = f"context is {percent}% full"
        yield Alert(
            "context_nearly_full", "warning", title, f"The {title}. Compact it or start a new session."
        )
    yield from _about_stops(session, settings)
    if number := session.unread.get("dropped"):
        title = f"{text.plural(number, 'event')} dropped"
        why = "of this or another session: the spool passed its quota while no HUD was reading"
        yield Alert("events_dropped", "warning", title, f"{title}, {why}.")
    if number := session.unread.get("malformed"):
        title = f"{text.plural(number, 'malformed event')} skipped"
        yield Alert(
            "events_malformed", "warning", title, f"{title}: cut short, or not the JSON that was expected."
        )
    if number := session.unread.get("oversized"):
        sizes = ", ".join(map(text.size, session.oversized))
        title = f"{text.plural(number, 'event')} too large to read: {sizes}"
        yield Alert("event_oversized", "warning", title, f"{title}. The limit is 64 MB.")


def _about_stops(session: Session, settings: AlertSettings) -> Iterator[Alert]:
    """The stop events show a loop even where the client names no hook."""
    blocked, stop = session.blocked_stops, traits_of(session.agent).stop
    if blocked < max(settings.stop_blocks, 1):
        return
    runs = (
        run for hook in session.hooks.values() if hook.event == stop for run in hook.recent[-blocked - 1 :]
    )
    if any(run.outcome == "blocked" for run in runs):
        return
    hooks = suspects.matching(session, stop, None)
    if hooks and all(is_muted(Hook(hook.command, stop, hook_runs.name_of(hook)), settings) for hook in hooks):
        return
    title = f"{suspects.names(hooks) or 'a hook'} blocked Stop {blocked} times in a row"
    where = "".join(f" Hook: `{hook.command}` in {hook.source}." for hook in hooks)
    yield Alert(
        "hook_stop_loop",
        "error",
        title,
        f"{title}. Let the stop through when stop_hook_active is true.{where}",
    )
