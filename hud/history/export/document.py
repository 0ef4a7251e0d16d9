"""All that history holds of a session, as JSON."""

from collections.abc import Iterator
from itertools import chain
from typing import Any

import msgspec

from hud.events import PayloadKept
from hud.history import payload_ring
from hud.history.report import report, tool_entry, turn_entry
from hud.history.spending import Spending
from hud.history.store import History
from hud.state.alerts import AlertSettings
from hud.state.attribution.model import HookRun
from hud.state.model import Call, Response, Session, Turn

_CALL_FIELDS = "id ended_at description files detail preview diff"
_TURN_FIELDS = "checkpoint_before checkpoint_after"
_RUN_FIELDS = "command event turn call outcome exit_code duration_ms estimated output_chars"
_TOKEN_KINDS = "fresh cache_write_5m cache_write_1h cache_read"


def whole(history: History, session: Session, settings: AlertSettings, spent: Spending) -> dict[str, Any]:
    return report(history, session, settings, spent) | {
        "tools": (_call(call, spent) for call in history.every_call(session.id)),
        "turns": map(_turn, history.turns(session.id)),
        "hook_runs": map(_run, history.runs(session.id)),
        "requests": map(_request, history.requests(session.id)),
        "events": map(msgspec.to_builtins, chain(history.events(session.id), _payloads(session))),
    }


def _payloads(session: Session) -> Iterator[PayloadKept]:
    for kept in payload_ring.read(reversed(payload_ring.entries(session.id))):
        if kept.text:
            yield PayloadKept(at=kept.at, text=kept.text)


def _fields(row: object, names: str) -> dict[str, Any]:
    return {name: getattr(row, name) for name in names.split()}


def _call(call: Call, spent: Spending) -> dict[str, Any]:
    return tool_entry(call, spent) | _fields(call, _CALL_FIELDS)


def _turn(turn: Turn) -> dict[str, Any]:
    return turn_entry(turn) | _fields(turn, _TURN_FIELDS)


def _run(run: HookRun) -> dict[str, Any]:
    return _fields(run, _RUN_FIELDS) | {"ended_at": run.at, "source": run.sources[0]}


def _request(response: Response) -> dict[str, Any]:
    entry = _fields(response, "at model input output partial")
    entry["subagent"] = response.subagent or None
    if response.kinds is None:
        return entry | dict.fromkeys(_TOKEN_KINDS.split())
    return entry | _fields(response.kinds, _TOKEN_KINDS)
