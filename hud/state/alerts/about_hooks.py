"""Alerts about hooks: what their latest runs show, and what their settings do."""

import posixpath
import re
from collections.abc import Iterator
from itertools import takewhile
from typing import NamedTuple

from hud import agents
from hud.base import own_hooks, text
from hud.state.alerts.model import Alert, AlertSettings, Level
from hud.state.attribution import candidates, hook_names, hook_totals, silence
from hud.state.attribution.model import Hook, HookRun
from hud.state.model import Session

NAME_WIDTH = 32  # a longer name would push the fault off a side pane
QUOTED_CHARS = 300
_NOT_FOUND = re.compile("No such file|not found|[Cc]an.?t open|cannot open|Cannot find module")


class Fault(NamedTuple):
    kind: str
    level: Level
    what: str  # follows the hook's name
    fix: str
    said: str = ""  # the hook's own error


def of_runs(session: Session, settings: AlertSettings) -> Iterator[Alert]:
    for hook in session.hooks.values():
        if not hook.recent:
            continue
        if _is_plainly_healthy(hook.judged[-1], session, settings) and not _latest_ignored(hook):
            continue
        if silence.has_recovered(hook) or is_muted(hook, settings) or _is_settled_by_settings(session, hook):
            continue
        for fault in _faults(session, hook, settings):
            yield _alert(hook, fault)


def of_settings(session: Session, settings: AlertSettings) -> Iterator[Alert]:
    for configured in session.configured:
        if not (configured.novelty or configured.obstacle) or own_hooks.name_of(configured.command):
            continue
        hook = hook_names.unrun(configured)
        if is_muted(hook, settings):
            continue
        if configured.obstacle:
            why = configured.obstacle.removeprefix("it can't start: ")
            fix = f"{why[:1].upper()}{why[1:]}."
            yield _alert(hook, Fault("hook_cannot_start", "error", "can't start", fix))
        if configured.novelty:
            yield _novelty_alert(hook, configured.novelty)


def of_unnamed_stop_loop(session: Session, settings: AlertSettings) -> Iterator[Alert]:
    """The stop events show a loop even where the client names no hook."""
    blocked = session.blocked_stops
    if blocked < max(settings.stop_blocks, 1):
        return
    stop = agents.client(session.agent).events.stop
    if _is_blocker_known(session, stop):
        return
    hooks = candidates.matching(session, stop, None)
    if hooks and all(is_muted(hook_names.unrun(hook), settings) for hook in hooks):
        return
    title = f"{hook_names.group_name(hooks) or 'a hook'} blocked Stop {blocked} times in a row"
    where = "".join(f" Hook: `{hook.command}` in {hook.source}." for hook in hooks)
    whole = f"{title}. Let the stop through when stop_hook_active is true.{where}"
    yield Alert("hook_stop_loop", "error", title, whole)


def is_muted(hook: Hook, settings: AlertSettings) -> bool:
    """A group is muted too when each of its members is."""
    muted = {name.casefold() for name in settings.mute}

    def names_any(*names: str) -> bool:
        return any(name.casefold() in muted for name in names)

    if names_any(*hook_names.all_names(hook)):
        return True
    members = hook.candidates
    return bool(members) and all(names_any(command, hook_names.short_name(command)) for command in members)


def _is_plainly_healthy(run: HookRun, session: Session, settings: AlertSettings) -> bool:
    """A quick look, as every event asks it of every hook."""
    if run.outcome not in ("ok", "unknown") or run.voided or run.cut or run.call in session.open_calls:
        return False
    is_small = run.injected_chars <= settings.near_limit_chars and run.injected_chars <= settings.limit_chars
    return is_small and (run.duration_ms or 0) <= settings.slow_seconds * 1000


def _is_settled_by_settings(session: Session, hook: Hook) -> bool:
    """Whether its settings have their own alert, or it has left them and not run since."""
    enabled = {each.command: each for each in candidates.enabled(session, hook.event)}
    if hook.command in enabled and enabled[hook.command].obstacle:
        return True
    is_gone = any(command not in enabled for command in hook.candidates or [hook.command])
    ran_earlier = hook.ran_after < session.turns
    return is_gone and ran_earlier and bool(hook.source_file) and not hook.own


def _is_blocker_known(session: Session, stop: str) -> bool:
    for hook in session.hooks.values():
        latest = hook.recent[-session.blocked_stops - 1 :]
        if hook.event == stop and any(run.outcome == "blocked" for run in latest):
            return True
    return False


def _alert(hook: Hook, fault: Fault) -> Alert:
    name = hook.name if hook.candidates else text.cut_middle(hook.name, NAME_WIDTH)
    title = f"{name} {fault.what}"
    sentences = [f"{title}."]
    if fault.said:
        sentences.append(f'It said "{text.one_line(fault.said)[:QUOTED_CHARS]}".')
    sentences.append(fault.fix)
    commands = " or ".join(f"`{command}`" for command in hook.candidates or [hook.command])
    if hook.event:
        commands += f" on {hook.event}"
    sentences.append(
        f"Hook: {commands}, in {hook.source_file or 'a settings file that `hud hooks` may find'}."
    )
    whole = " ".join(sentences)
    return Alert(fault.kind, fault.level, title, whole, hook_names.key_of(hook), hook.command, fault.fix)


def _novelty_alert(hook: Hook, novelty: str) -> Alert:
    title = f"project hook {text.cut_middle(hook.name, NAME_WIDTH)} is {novelty}"
    fix = "Read it; it runs as you."
    whole = f"{title}: `{hook.command}` in {hook.source_file}. {fix}"
    return Alert(f"hook_{novelty}", "warning", title, whole, hook_names.key_of(hook), hook.command, fix)


def _faults(session: Session, hook: Hook, settings: AlertSettings) -> Iterator[Fault]:
    if fault := _lost_script(session, hook) or _failure(hook) or _slowness(session, hook, settings):
        yield fault
    if ignored := _latest_ignored(hook):
        yield Fault("hook_reply_ignored", "error", "had its reply ignored", ignored.ignored)
    run = _latest_with_output(session, hook)
    if run.voided:
        fix = "Keep stdout for the JSON alone; send the rest to stderr."
        yield Fault("hook_json_voided", "error", "prints text that voids its JSON", fix)
    if fault := _excess(run, settings):
        yield fault
    blocks = _stops_blocked(session, hook)
    if blocks >= max(settings.stop_blocks, 1):
        fix = "Have it let the stop through when stop_hook_active is true."
        yield Fault("hook_stop_loop", "error", f"blocked Stop {blocks} times in a row", fix)


def _lost_script(session: Session, hook: Hook) -> Fault | None:
    """Its script is there, but is named relative to a folder that the agent has left."""
    run = hook.recent[-1]
    if run.outcome != "cannot_start":
        return None
    enabled = candidates.enabled(session, hook.event)
    script = next((each.relative_script for each in enabled if each.command == hook.command), "")
    is_not_found = _NOT_FOUND.search(run.error) and posixpath.basename(script) in run.error
    if not script or not is_not_found:
        return None
    variable = agents.client(session.agent).hook_io.project_variable
    fix = (
        f"The agent has left the folder that {script} is relative to. "
        f'Write it as "${variable}"/{script.removeprefix("./")}.'
    )
    return Fault("hook_cannot_start", "error", "can't start after a cd", fix, run.error)


def _failure(hook: Hook) -> Fault | None:
    run = hook.judged[-1]
    if not run.failed:
        return None
    streak = _streak(hook)
    times = f" ×{streak}" if streak > 1 else ""
    if run.outcome == "timed_out":
        what = "timed out" if run.duration_ms is None else f"timed out after {_duration(run)}"
        return Fault("hook_timed_out", "error", what + times, "Make it faster or raise its timeout.")
    code = "" if run.exit_code is None else f" ({run.exit_code})"
    if run.outcome == "failed":
        fix = run.ignored or "Try it with `hud profile`."
        return Fault("hook_failing", "error", f"is failing{code}{times}", fix, run.error)
    fix = "Run `hud install` again." if hook.own else "Check its path and that it is executable."
    return Fault("hook_cannot_start", "error", f"can't start{code}{times}", fix, run.error)


def _slowness(session: Session, hook: Hook, settings: AlertSettings) -> Fault | None:
    run = hook.recent[-1]
    if run.background:  # nobody waits for it
        return None
    if (run.duration_ms or 0) <= settings.slow_seconds * 1000 or hook.command in own_hooks.CHECKS:
        return None
    fix = "`hud profile` tells which one." if hook.candidates else _way_to_speed_up(session, hook)
    return Fault("hook_slow", "warning", f"is slow: {_duration(run)}", fix)


def _way_to_speed_up(session: Session, hook: Hook) -> str:
    """Never async for one that may block or speak: the client would go on without its answer."""
    client = agents.client(session.agent)
    if hook.event in client.events.tool_events:
        return "Narrow its matcher, or have it exit at once on calls that it has no use for."
    if hook.event == client.events.stop:
        return "Have it exit at once when nothing has changed, or check only what has."
    totals = hook_totals.totals(hook)
    if client.rules.can_block(hook.event) or totals.injected_chars or not client.rules.has_async:
        return "The agent waits for it, so cache its work or do less."
    return "If it only logs or notifies, make it async."


def _latest_ignored(hook: Hook) -> HookRun | None:
    """A gate is silent on most calls, so within the turn only a reply that works makes up for one."""
    for run in reversed(hook.recent):
        if run.turn != hook.recent[-1].turn:
            break
        if run.ignored and not run.failed:  # a failure has an alarm of its own
            return run
        if run.effect not in ("nothing", "unknown") or run.outcome == "blocked":
            break
    return None


def _excess(run: HookRun, settings: AlertSettings) -> Fault | None:
    mark = "~" if run.size_estimated else ""
    wrote = f"wrote {mark}{text.count(run.injected_chars)} chars"
    fix = f"Keep what it adds under {settings.near_limit_chars:,} characters."
    if run.cut and run.delivered_chars is None:
        return Fault("hook_output_truncated", "error", f"{wrote}; the client cut it", fix)
    if run.cut and run.delivered_chars is not None:
        what = f"{wrote}; model got {text.count(run.delivered_chars)}"
        return Fault("hook_output_truncated", "error", what, fix)
    if run.injected_chars > settings.limit_chars:
        return Fault("hook_output_over_limit", "warning", f"{wrote}, over the limit", fix)
    if run.injected_chars > settings.near_limit_chars:
        return Fault("hook_output_near_limit", "warning", f"{wrote}, near the limit", fix)
    return None


def _duration(run: HookRun) -> str:
    mark = "~" if run.estimated else ""
    return mark + text.duration(run.duration_ms)


def _latest_with_output(session: Session, hook: Hook) -> HookRun:
    """Those sources have no output, and while a call is open the transcript is yet to tell of its hooks'."""
    run = hook.recent[-1]
    if set(run.sources) <= {"log", "process"} and run.call in session.open_calls and len(hook.recent) > 1:
        return hook.recent[-2]
    return run


def _streak(hook: Hook) -> int:
    """How many runs in a row ended as the latest did."""
    runs = hook.judged
    latest = runs[-1]
    streak = len(list(takewhile(lambda run: run.outcome == latest.outcome, reversed(runs))))
    if streak == len(runs) and latest.failed:
        return streak + hook.older.failures
    return streak


def _stops_blocked(session: Session, hook: Hook) -> int:
    client = agents.client(session.agent)
    run = hook.recent[-1]
    if hook.own or run.event != client.events.stop or run.outcome != "blocked":
        return 0
    if client.traits.records_failures or "log" in run.sources:
        return _streak(hook)
    # A stop that it let through left no record, but the next stop event shows it.
    blocked = session.blocked_stops
    if run.at > session.stopped_at:
        blocked += 1
    return min(_streak(hook), blocked)
