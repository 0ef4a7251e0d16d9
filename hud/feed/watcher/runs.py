"""What the end of a hook's process says of its run."""

import signal

from hud import agents
from hud.events import ConfiguredHook, HookOutcome, HookRan
from hud.hookconfig.replies import BLOCKING_EXIT_CODE

_SHELL_SIGNAL_BASE = 128  # a shell reports death by a signal as this plus its number
_STOPPING_SIGNALS = (signal.SIGTERM, signal.SIGKILL, signal.SIGINT, signal.SIGHUP)
_LIMIT_SLACK_MS = 250  # a client may start its timer that long before the process exists


def run_of(agent: str, hook: ConfiguredHook, at: float, ms: float, exit_code: int | None) -> HookRan | None:
    """None for one that was cancelled, as at Esc or the client's exit. That says nothing of the hook."""
    if exit_code is not None and exit_code < 0:
        exit_code = _SHELL_SIGNAL_BASE - exit_code
    was_stopped = exit_code is not None and exit_code - _SHELL_SIGNAL_BASE in _STOPPING_SIGNALS
    limit_ms = agents.client(agent).rules.time_limit_ms(hook.event, hook.timeout_ms)
    run = HookRan(
        at=at,
        command=hook.command,
        event=hook.event,
        source="process",
        duration_ms=round(ms, 1),
        background=hook.background,
    )
    if was_stopped and ms < limit_ms - _LIMIT_SLACK_MS:
        return None
    if was_stopped or (exit_code is None and ms >= limit_ms and not hook.background):
        run.outcome = "timed_out"
    else:
        run.outcome = _outcome(agent, hook, exit_code)
        run.exit_code = exit_code
    return run


def _outcome(agent: str, hook: ConfiguredHook, exit_code: int | None) -> HookOutcome:
    if exit_code is None:
        return "unknown"
    if exit_code != BLOCKING_EXIT_CODE:
        return agents.client(agent).rules.read_reply(hook.event, exit_code, "", "").outcome
    if hook.background:  # it can't block, but may mean to wake the model
        return "unknown"
    # Its output is never seen. One that exits so on purpose gives a reason, which some clients need.
    return agents.client(agent).rules.read_reply(hook.event, exit_code, "", "a reason").outcome
