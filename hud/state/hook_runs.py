"""Hook runs: each counted once, whichever sources tell of it."""

import math
import posixpath
import re

import msgspec

from hud import events
from hud.agents.traits import traits_of
from hud.base import own_hooks
from hud.events import ConfiguredHook
from hud.state.model import Hook, HookRun, HookTotals, Ledger, RunningHook, Session

RECENT_RUNS = 30
KEPT_DURATIONS = 200
MAX_HOOKS = 200
UNNAMED = "unnamed hook"

_SCRIPT = re.compile(r"[\w.@+-]+\.(?:sh|bash|zsh|py|[cm]?[jt]s|rb|pl|ps1)\b")
_OWN = (*own_hooks.SCRIPTS, *own_hooks.BUNDLED)


def scripts_in(text: str) -> list[str]:
    return _SCRIPT.findall(text[:1000])


def script_of(command: str) -> str:
    return next(iter(scripts_in(command)), "")


def name_of(hook: ConfiguredHook) -> str:
    return hook.name or short_name(hook.command)


def is_vague(run: HookRun | events.HookRan) -> bool:
    """Whether all that is known is that it ended badly, which a block by exit code does too."""
    return run.outcome == "failed" and run.exit_code is None and not run.error


def short_name(command: str) -> str:
    """A script's file name if the command runs one, else the command with its program's folder left off."""
    if script := script_of(command):
        return script
    program, _, arguments = command.strip().partition(" ")
    return f"{posixpath.basename(program).strip(chr(34) + chr(39))} {arguments}".strip()


def key_of(hook: Hook) -> str:
    return hook.command if hook.own else f"{hook.event} {hook.command}"


def hook_for(session: Session, command: str, event: str, own: bool = False) -> Hook:
    """The session's record of a hook that a source calls `command`, which may be just its name."""
    if hook := session.hooks.get(command if own else f"{event} {command}"):
        return hook
    configured = None if own else _configured(session, command, event)
    if configured:
        command, event = configured.command, configured.event
    if name := (command if own else own_hooks.name_of(command)):
        hook = Hook(name, event, name, own=True)
        files = (other.source for other in session.configured if own_hooks.name_of(other.command) == name)
        hook.source_file = next(files, "")
    elif len(session.hooks) >= MAX_HOOKS:
        hook = Hook("other hooks", "", "other hooks")
    else:
        hook = Hook(
            command or UNNAMED, event, (configured and configured.name) or short_name(command) or UNNAMED
        )
        hook.source_file = configured.source if configured else ""
    return session.hooks.setdefault(key_of(hook), hook)


def start(session: Session, ledger: Ledger, event: events.HookStarted) -> None:
    running = RunningHook(event.command, event.event, event.at, event.call)
    session.running_hooks[f"{event.command} {event.call}"] = running


def record(session: Session, ledger: Ledger, event: events.HookRan) -> tuple[Hook, HookRun] | None:
    """Add a run, or fill in the one that another source told of. None if it was no news."""
    session.exact_timing |= event.source == "log"
    session.running_hooks.pop(f"{event.command} {event.call}", None)
    hook = hook_for(session, event.command, event.event, own=event.source == "self" and event.command in _OWN)
    if hook.command in own_hooks.BUNDLED and event.source != "self":
        if event.outcome != "timed_out":  # only then could it not speak for itself
            if not hook.recent:
                del session.hooks[key_of(hook)]
            return None
        session.running_hooks.pop(f"{hook.command} {event.call}", None)
    if hook.own and event.event not in hook.event.split(", "):
        hook.event += f", {event.event}"
    run = _same_run(hook, event)
    if run is None:
        run = add(session, ledger, hook, event)
    else:
        _merge(run, event)
        ledger.runs[run.number] = run
    hook.injected = event.injected or hook.injected
    hook.silent_passes = hook.silent_turn = 0
    return hook, run


def add(session: Session, ledger: Ledger, hook: Hook, event: events.HookRan) -> HookRun:
    session.hook_runs += 1
    turn = session.turn.number if session.turn else 0
    run = HookRun(session.hook_runs, hook.command, event.event, event.at, turn, (), outcome="unknown")
    _merge(run, event)
    hook.recent.append(run)
    ledger.runs[run.number] = run
    if len(hook.recent) > RECENT_RUNS:
        _fold(hook.older, hook.recent.pop(0))
    return run


def note_delivery(session: Session, ledger: Ledger, event: events.HookTextDelivered) -> None:
    for hook in session.hooks.values():
        for run in hook.recent:
            if run.cut and run.delivered_chars is None and run.event == event.event:
                run.delivered_chars = event.chars
                ledger.runs[run.number] = run
                return


def totals(hook: Hook) -> HookTotals:
    """The hook's figures over the whole session."""
    result = msgspec.structs.replace(hook.older, durations=list(hook.older.durations))
    for run in hook.recent:
        _fold(result, run)
    return result


def percentile(durations: list[float], percent: int) -> float | None:
    """By nearest rank, so always a time that some run really took."""
    return sorted(durations)[math.ceil(len(durations) * percent / 100) - 1] if durations else None


def timing_caveat(session: Session) -> str:
    """What the hook timings may lack, or nothing when they are complete."""
    return "" if session.exact_timing else traits_of(session.agent).timing_gap


def _configured(session: Session, said: str, event: str) -> ConfiguredHook | None:
    hooks = (hook for hook in session.configured if hook.event == event and not hook.disabled)
    said = said.replace("␤", "\n")  # as Claude Code writes a command of several lines
    return next((hook for hook in hooks if said and said in (hook.command, hook.name)), None)


def _same_run(hook: Hook, event: events.HookRan) -> HookRun | None:
    near = []
    for run in hook.recent:
        if run.sources == ("gap",) or run.event != event.event:
            continue
        duration_ms = None if run.estimated else run.duration_ms
        untimed = duration_ms is None or event.duration_ms is None
        if untimed and event.call and run.call:
            if run.call == event.call:
                return run
        elif event.source in run.sources:
            # A Stop hook stands in the transcript twice, under one id; a warning, then its cause.
            twice = event.event.endswith("Stop") and event.call and run.call == event.call
            if twice or (is_vague(run) and not is_vague(event) and untimed and event.at - run.at < 1):
                return run
        elif abs(run.at - event.at) < 2 and _agree(duration_ms, event.duration_ms):
            near.append(run)
    return min(near, key=lambda run: abs(run.at - event.at), default=None)


def _agree(first_ms: float | None, second_ms: float | None) -> bool:
    return first_ms is None or second_ms is None or abs(first_ms - second_ms) <= 2


def _merge(run: HookRun, event: events.HookRan) -> None:
    if event.duration_ms is not None and run.sources and run.estimated:
        run.duration_ms, run.sources = None, run.sources[1:]
    if event.source not in run.sources:
        gives_time = run.duration_ms is None and event.duration_ms is not None
        run.sources = (event.source, *run.sources) if gives_time else (*run.sources, event.source)
    if run.duration_ms is None:
        run.duration_ms = event.duration_ms
    # A log knows only the exit code; the transcript also knows what the client made of the output.
    knows_more = is_vague(run) or (event.source == "transcript" and not is_vague(event))
    if event.outcome != "unknown" and (
        run.outcome in ("unknown", "ok") or (knows_more and event.outcome != "ok")
    ):
        run.outcome = event.outcome
    if run.exit_code is None:
        run.exit_code = event.exit_code
    if event.output_chars is not None:
        run.output_chars = max(event.output_chars, run.output_chars or 0)
    run.call, run.error = run.call or event.call, run.error or event.error
    run.injected_chars = run.injected_chars or event.injected_chars
    run.delivered_chars = run.delivered_chars or event.delivered_chars
    run.size_estimated = run.size_estimated or event.size_estimated
    run.cut, run.voided = run.cut or event.cut, run.voided or event.voided


def _fold(into: HookTotals, run: HookRun) -> None:
    into.runs += 1
    into.failures += run.failed
    into.blocks += run.outcome == "blocked"
    into.estimates += run.estimated
    into.cuts += run.cut
    into.injected_chars += run.injected_chars
    into.delivered_chars += run.delivered_chars or (0 if run.cut else run.injected_chars)
    if run.output_chars is not None:
        into.output_chars = max(run.output_chars, into.output_chars or 0)
    if run.duration_ms is not None:
        into.max_ms = max(run.duration_ms, into.max_ms or 0)
        into.total_ms += run.duration_ms
        into.durations.append(run.duration_ms)
        del into.durations[:-KEPT_DURATIONS]
