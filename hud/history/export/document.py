"""All that history holds of a session, as JSON."""

from typing import Any

import msgspec

from hud.history.report import report, tool_entry
from hud.history.store import History
from hud.state.alerts import AlertSettings
from hud.state.model import Call, HookRun, Session, Turn


def whole(history: History, session: Session, settings: AlertSettings) -> dict[str, Any]:
    return report(history, session, settings) | {
        "tools": map(_call, history.every_call(session.id)),
        "turns": map(_turn, history.turns(session.id)),
        "hook_runs": map(_run, history.runs(session.id)),
        "events": map(msgspec.to_builtins, history.events(session.id)),
    }


def _fields(row: object, *names: str) -> dict[str, Any]:
    return {name: getattr(row, name) for name in names}


def _call(call: Call) -> dict[str, Any]:
    return tool_entry(call) | _fields(call, "id", "ended_at", "files", "detail", "preview", "diff")


def _turn(turn: Turn) -> dict[str, Any]:
    names = "number", "prompt", "started_at", "ended_at", "outcome", "checkpoint_before", "checkpoint_after"
    return _fields(turn, *names)


def _run(run: HookRun) -> dict[str, Any]:
    names = (
        "command",
        "event",
        "turn",
        "call",
        "outcome",
        "exit_code",
        "duration_ms",
        "estimated",
        "output_chars",
    )
    return _fields(run, *names) | {"ended_at": run.at, "source": run.sources[0]}
