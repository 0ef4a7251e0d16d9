"""One session as plain data: the documented shape of `hud report --json`."""

import time
from typing import Any

from hud.history import contents, hook_activity
from hud.history.contents import Contents, Item
from hud.history.spending import SessionCost, Spending
from hud.history.store import History
from hud.state import actors, context, hook_effects, sizes, usage
from hud.state.alerts import AlertSettings, alerts
from hud.state.attribution import hook_totals
from hud.state.attribution.model import Hook
from hud.state.carrying import Cost
from hud.state.model import Actor, Call, Check, Session, Turn, Want
from hud.state.sizes import Size

_LARGEST_ITEMS = 10


def report(history: History, session: Session, settings: AlertSettings, spent: Spending) -> dict[str, Any]:
    """`tools` and `actors` are iterators, so that a long session need not fit in memory."""
    tasks = usage.task_progress(session)
    effects = hook_activity.tallies(session, hook_activity.of_session(history, session))
    return {
        "session": session.id,
        "agent": session.agent,
        "status": session.status,
        "phase": session.phase or None,
        "wants": want_entry(session.wants),
        "reply": (session.turn and session.turn.reply) or None,
        "mode": session.mode,
        "parent": session.parent,
        "project": session.project or None,
        "branch": session.branch or None,
        "model": session.model,
        "started_at": session.started_at,
        "active_at": session.active_at or None,
        "tokens": {
            "input": session.input_tokens,
            "output": session.output_tokens,
            "context": session.context,
            "window": session.window,
            "limit": context.limit(session),
            "percent": context.percent(session),
        },
        "cost_usd": session.cost_usd,
        "cost_old": usage.cost_is_old(session),
        "cost": _total_entry(spent.total(session)),
        "cache_expires_at": usage.cache_expires_at(session),
        "composition": _composition_entry(contents.of_main_agent(history, session, spent)),
        "rate_limits": usage.current_limits(session, time.time()),
        "tasks": tasks._asdict() if tasks.total else None,
        "turns": [turn_entry(turn) for turn in history.turns(session.id)],
        "actors": (_actor_entry(history, session, actor, spent) for actor in history.actors(session.id)),
        "tools": (tool_entry(call, spent) for call in history.every_call(session.id)),
        "hooks": [_hook_entry(hook, effects[key]) for key, hook in session.hooks.items()],
        "checks": [_check_entry(name, check) for name, check in session.checks.items()],
        "checkpoints": [{"id": id} for id in session.checkpoints],
        "alerts": [{"kind": alert.kind, "text": alert.text} for alert in alerts(session, settings)],
        "unread": session.unread,
    }


def tool_entry(call: Call, spent: Spending) -> dict[str, Any]:
    return {
        "name": call.name,
        "summary": call.summary,
        "status": call.status,
        "duration_ms": _rounded(call.duration_ms),
        "estimated": call.estimated,
        "output_chars": call.output_chars,
        **_size_fields(sizes.of_result(call), spent.of_result(call.id)),
        "cut": call.cut,
        "background": bool(call.task),
        "turn": call.turn,
        "subagent": call.subagent or None,
        "started_at": call.started_at,
    }


def want_entry(want: Want | None) -> dict[str, Any] | None:
    if want is None:
        return None
    return {"kind": want.kind, "text": want.text, "since": want.since}


def turn_entry(turn: Turn) -> dict[str, Any]:
    return {
        "number": turn.number,
        "prompt": turn.prompt,
        "reply": turn.reply or None,
        "outcome": turn.outcome,
        "started_at": turn.started_at,
        "ended_at": turn.ended_at,
    }


def _actor_entry(history: History, session: Session, actor: Actor, spent: Spending) -> dict[str, Any]:
    return {
        "id": actor.id,
        "kind": actor.kind,
        "role": actor.role or None,
        "title": actor.title or None,
        "status": actor.status,
        "background": actor.background,
        "turn": actor.turn,
        "parent": actor.parent or None,
        "started_at": actor.started_at,
        "ended_at": actor.ended_at,
        "duration_ms": _rounded(actors.duration_ms(actor)),
        "estimated": actor.estimated,
        "exit_code": actor.exit_code,
        "calls": actor.calls,
        "context": actor.context,
        "composition": _composition_entry(contents.of_subagent(history, session, actor, spent)),
        "reply": actor.reply or None,
    }


def _total_entry(total: SessionCost | None) -> dict[str, Any] | None:
    if total is None:
        return None
    return {
        "usd": _dollars(total.cost),
        "estimated": total.estimated,
        "unpriced_tokens": round(total.cost.unpriced),
    }


def _composition_entry(held: Contents) -> dict[str, Any] | None:
    if not (held.parts or held.largest):
        return None
    return {
        "parts": {share.part: _size_fields(share.size, share.cost) for share in held.parts},
        "largest": [_item_entry(item) for item in held.largest[:_LARGEST_ITEMS]],
        "compacted_cost_usd": _dollars(held.dropped),
    }


def _item_entry(item: Item) -> dict[str, Any]:
    source = item.source
    if isinstance(source, Call):
        named = {"kind": "tool", "name": source.name, "summary": source.summary}
    else:
        named = {"kind": "hook", "name": source.name, "summary": source.command}
    return named | _size_fields(item.size, item.cost)


def _size_fields(size: Size, cost: Cost | None) -> dict[str, Any]:
    return {
        "tokens": size.tokens,
        "tokens_estimated": size.estimated,
        "cost_usd": _dollars(cost),
        "unpriced": cost is not None and cost.unpriced > 0,
    }


def _dollars(cost: Cost | None) -> float | None:
    if cost is None or cost.known_usd is None:
        return None
    return round(cost.known_usd, 6)


def _check_entry(name: str, check: Check) -> dict[str, Any]:
    return {
        "check": name,
        "status": check.result.status,
        "stale": check.stale,
        "findings": check.result.count,
    }


def _hook_entry(hook: Hook, effects: hook_effects.Tally) -> dict[str, Any]:
    totals = hook_totals.totals(hook)
    return {
        "command": hook.command,
        "name": hook.name,
        "event": hook.event or None,
        "runs": totals.runs,
        "failures": totals.failures,
        "p50_ms": _rounded(hook_totals.percentile(totals.durations, 50)),
        "p95_ms": _rounded(hook_totals.percentile(totals.durations, 95)),
        "max_ms": _rounded(totals.max_ms),
        "output_chars": totals.output_chars,
        "injected_chars": totals.injected_chars,
        "estimated": totals.estimates > 0,
        "source": hook.source_file or None,
        "effects": hook_effects.as_json(effects),
    }


def _rounded(ms: float | None) -> int | None:
    return None if ms is None else round(ms)
