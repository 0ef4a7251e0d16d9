"""Tool calls. Hooks and the transcript each tell part of a call's story, and in either order."""

from collections.abc import Iterator

from hud import events
from hud.agents.traits import traits_of
from hud.events import CallStatus
from hud.state import gaps
from hud.state.model import Call, Ledger, Session

# How sure a status is. A surer one replaces it; of two equally sure, the first stands.
INFERRED, GUESSED, RECORDED, STATED = 1, 2, 3, 4

RECENT_CALLS = 24
MAX_OPEN_CALLS = 500
MAX_UNPAIRED = 200


def open_calls(session: Session, ledger: Ledger) -> list[Call]:
    return [ledger.calls[id] for id in session.open_calls]


def start(session: Session, ledger: Ledger, event: events.ToolStarted) -> None:
    call = _by_id(ledger, event.call or f"#{session.calls + 1}")
    if call.started_at is not None:
        return
    others = open_calls(session, ledger)
    call.started_at, call.detail, call.files = event.at, event.detail, event.files
    call.screened = event.screened
    _announce(session, ledger, call, event)
    for other in others:
        if other.kind != "agent":
            other.confounded = call.confounded = True
        elif not traits_of(session.agent).tags_subagents and call.kind != "agent":
            other.spawned = call.subagent = other.id
            call.role = other.summary.partition(":")[0]
    _catch_up(session, ledger, call, only="denied")  # any other result has an after-tool event to come
    gaps.update(session, ledger, call)


def ask(session: Session, ledger: Ledger, event: events.PermissionAsked) -> None:
    """Permission events carry no call id, so go by name and summary, then by the latest call."""
    running = open_calls(session, ledger)
    if not event.name and any(is_waiting(call) for call in running):
        return  # a reminder
    unasked = [call for call in running if call.asked_at is None and event.name in ("", call.name)]
    same = [call for call in unasked if call.summary == event.summary]
    if same or unasked:
        call = same[0] if same else unasked[-1]
        call.asked_at = event.at
        if event.name and traits_of(session.agent).asks_at_once:
            call.cleared_at = event.at
    elif session.turn is None or session.turn.ended_at is None:
        latest = next(_latest_first(session, ledger), None)
        session.asking = not (latest and latest.status == "denied" and latest.summary == event.summary)


def is_waiting(call: Call) -> bool:
    return call.asked_at is not None and call.approved_at is None


def approve(session: Session, ledger: Ledger, event: events.ToolApproved) -> None:
    _by_id(ledger, event.call).approved_at = event.at


def finish(session: Session, ledger: Ledger, event: events.ToolFinished) -> None:
    call = _by_id(ledger, event.call) if event.call else _pair_finish(session, ledger, event)
    if not event.from_transcript:
        if call.finished_at is not None:
            return
        call.finished_at = event.at
        _announce(session, ledger, call, event)
    call.ran_from = event.ran_from or call.ran_from
    if event.duration_ms is not None:
        call.duration_ms, call.estimated = event.duration_ms, False
        call.ran_from = event.at - event.duration_ms / 1000
    elif call.duration_ms is None and call.asked_at is None and call.started_at and call.finished_at:
        call.duration_ms, call.estimated = max(call.finished_at - call.started_at, 0) * 1000, True
    if call.output_chars is None:
        call.output_chars = event.output_chars
    _take_result(call, event)
    if event.spawned:
        _link_subagent(session, ledger, call, event.spawned)
    close(session, call, event.status, STATED, event.at)
    _catch_up(session, ledger, call)
    gaps.update(session, ledger, call)


def deliver(session: Session, ledger: Ledger, event: events.ToolDelivered) -> None:
    call = _by_id(ledger, event.call) if event.call else _pair_news(session, ledger, event)
    if call is None:
        return
    if event.from_transcript:
        call.recorded_at, session.has_transcript = event.at, True
    else:
        _announce(session, ledger, call, event)
    if event.batch:
        call.batch, call.delivered_at = event.batch, event.at
    if event.output_chars is not None and (event.batch or not call.batch or call.output_chars is None):
        call.output_chars = event.output_chars
    _take_result(call, event)
    if event.status != "running":
        close(session, call, event.status, RECORDED if event.from_transcript else GUESSED, event.at)
    gaps.update(session, ledger, call)


def judge(session: Session, ledger: Ledger, event: events.GuardDecided) -> None:
    running = open_calls(session, ledger)
    if event.call:
        call = _by_id(ledger, event.call)
    elif len(unjudged := [c for c in running if c.guard is None and c.kind != "agent"]) == 1:
        call = unjudged[0]
    else:
        return
    call.guard = event
    if event.decision == "deny":
        close(session, call, "denied", RECORDED, event.at)


def note_hook_run(session: Session, ledger: Ledger, event: events.HookRan) -> None:
    """A refusal that names neither hook nor call is the only news of the one call that is open."""
    gaps.record_run(session, ledger, event)
    unsigned = not (event.command or event.call) and event.event == traits_of(session.agent).before_tool
    if unsigned and len(running := open_calls(session, ledger)) == 1:
        running[0].recorded_at = event.at
        close(session, running[0], "denied", RECORDED, event.at)
        gaps.update(session, ledger, running[0])


def start_subagent(session: Session, ledger: Ledger, event: events.SubagentStarted) -> None:
    session.subagents[event.id] = event.role
    launchers = [call for call in _latest_first(session, ledger) if call.kind == "agent"]
    if any(call.spawned == event.id for call in launchers):
        return
    free = [call for call in launchers if not call.spawned]
    running = [call for call in reversed(free) if call.status == "running"]
    for call in [call for call in running if call.summary.startswith(f"{event.role}:")] or running or free:
        call.spawned = event.id
        break


def stop_subagent(session: Session, ledger: Ledger, event: events.SubagentStopped) -> None:
    session.subagents.pop(event.id, None)
    for call in open_calls(session, ledger):
        if event.id and call.subagent == event.id:
            close(session, call, "unknown", INFERRED, event.at)


def close(session: Session, call: Call, status: CallStatus, certainty: int, at: float) -> None:
    if status in ("unknown", "running"):
        status, certainty = "unknown", 0
    if certainty > call.certainty or call.status == "running":
        changed = status != call.status
        call.status, call.certainty = status, certainty
        if changed and call.number:
            _count_failures(session, call)
    if call.ended_at is None or (call.started_at is not None and call.ended_at < call.started_at):
        call.ended_at = at
    if call.id in session.open_calls:
        session.open_calls.remove(call.id)


def _by_id(ledger: Ledger, id: str) -> Call:
    if (call := ledger.calls.get(id)) is None:
        call = ledger.calls[id] = Call(id)
    return call


def _announce(session: Session, ledger: Ledger, call: Call, event: events.ToolEvent) -> None:
    if call.number:
        return
    session.calls += 1
    call.number, call.turn = session.calls, session.turn.number if session.turn else 0
    call.name, call.label, call.kind, call.summary = event.name, event.label, event.kind, event.summary
    call.subagent, call.role = event.subagent, session.subagents.get(event.subagent, "")
    session.recent_calls.append(call.id)
    del session.recent_calls[:-RECENT_CALLS]
    if call.status != "running":
        _count_failures(session, call)
        return
    session.open_calls.append(call.id)
    if len(session.open_calls) > MAX_OPEN_CALLS:
        close(session, ledger.calls[session.open_calls[0]], "unknown", INFERRED, event.at)


def _take_result(call: Call, event: events.ToolFinished) -> None:
    call.preview, call.diff = event.preview or call.preview, event.diff or call.diff
    call.cut = call.cut or event.cut
    call.full_chars = event.full_chars or call.full_chars


def _count_failures(session: Session, call: Call) -> None:
    what = f"{call.label} {call.summary}"
    if call.status == "failed":
        session.failing_times = session.failing_times + 1 if what == session.failing_call else 1
        session.failing_call = what
    elif call.status == "ok" and what == session.failing_call:
        session.failing_call, session.failing_times = "", 0


def _link_subagent(session: Session, ledger: Ledger, call: Call, subagent: str) -> None:
    for other in _latest_first(session, ledger):
        if other.spawned == subagent:  # launched side by side, and guessed the wrong way round
            other.spawned = call.spawned
    call.spawned = subagent


def _latest_first(session: Session, ledger: Ledger) -> Iterator[Call]:
    ids = dict.fromkeys(session.open_calls + session.recent_calls)
    return iter(sorted((ledger.calls[id] for id in ids), key=lambda call: -call.number))


def _pair_finish(session: Session, ledger: Ledger, event: events.ToolFinished) -> Call:
    """The oldest open call that looks the same; a hook may have changed its input, or the turn closed it."""
    running = [call for call in open_calls(session, ledger) if call.name == event.name]
    same = [call for call in running if call.summary == event.summary] or [
        call
        for call in _latest_first(session, ledger)
        if call.finished_at is None
        and call.status != "denied"
        and (call.name, call.summary) == (event.name, event.summary)
    ]
    return (same or running or [_by_id(ledger, f"#{session.calls + 1}")])[0]


def _pair_news(session: Session, ledger: Ledger, event: events.ToolDelivered) -> Call | None:
    calls = list(_latest_first(session, ledger))
    if event.key in [call.key for call in calls] + [news.key for news in session.unpaired]:
        return None  # the transcript repeats a message whenever it adds to it
    for call in reversed(calls):
        if _is_news_of(call, event):
            call.key = event.key
            if not event.subagent:
                call.subagent = call.role = ""  # it ran beside a subagent, not under it
            return call
    session.unpaired.append(event)
    del session.unpaired[:-MAX_UNPAIRED]
    return None


def _catch_up(session: Session, ledger: Ledger, call: Call, only: CallStatus | None = None) -> None:
    """Apply a result that the transcript had before the hooks did."""
    for news in session.unpaired:
        if _is_news_of(call, news):
            if only in (None, news.status):
                session.unpaired.remove(news)
                deliver(session, ledger, news)
            return


def _is_news_of(call: Call, event: events.ToolDelivered) -> bool:
    began = call.started_at or call.finished_at or 0
    alike = (call.name, call.summary) == (event.name, event.summary)
    # A subagent's calls are recorded in its own transcript, before the main one moves on.
    elsewhere = bool(call.subagent) and not event.subagent and event.at - (call.ended_at or event.at) > 1
    return alike and not call.key and began <= event.at and not elsewhere
