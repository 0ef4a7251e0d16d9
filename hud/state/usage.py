"""Tokens, context, cost and tasks."""

from hud import events
from hud.state.model import Ledger, Response, Session


def count_tokens(session: Session, ledger: Ledger, event: events.TokensUsed) -> None:
    earlier = ledger.responses.get(event.key)
    used = event.input, event.output
    if event.cumulative:
        if earlier:
            return
        before, session.counted = session.counted, used
        if event.input >= before[0]:  # else the client began its count again
            used = event.input - before[0], max(event.output - before[1], 0)
    elif earlier and (earlier.input, earlier.output) == used:
        return
    ledger.responses[event.key] = Response(event.key, event.at, *used, event.context)
    session.input_tokens = (session.input_tokens or 0) + used[0] - (earlier.input if earlier else 0)
    session.output_tokens = (session.output_tokens or 0) + used[1] - (earlier.output if earlier else 0)
    session.has_transcript = True
    if event.context is not None:
        session.context = event.context


def compact(session: Session, ledger: Ledger, event: events.Compacted) -> None:
    key = f"compaction {event.at}"
    ledger.responses[key] = Response(key, event.at, compaction=True)
    session.context = None


def report(session: Session, ledger: Ledger, event: events.UsageReported) -> None:
    if event.cost_usd is not None:
        session.cost_usd = event.cost_usd
    session.limits |= event.limits


def change_tasks(session: Session, ledger: Ledger, event: events.TasksChanged) -> None:
    tasks = event.tasks if event.whole else session.tasks | event.tasks
    session.tasks = {id: status for id, status in tasks.items() if status not in ("deleted", "cancelled")}


def task_progress(session: Session) -> tuple[int, int]:
    """How many tasks are done, and how many there are."""
    return sum(status == "completed" for status in session.tasks.values()), len(session.tasks)


def context_percent(session: Session) -> int | None:
    """None unless both figures are known and fit together."""
    if session.context is None or not session.window or session.context > session.window:
        return None
    return int(session.context * 100 / session.window + 0.5)
