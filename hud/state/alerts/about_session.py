"""Alerts about the agent's work, and about events that hud could not read."""

from collections.abc import Iterator

from hud.base import text
from hud.state import context
from hud.state.alerts.model import Alert, AlertSettings, Level
from hud.state.model import Session


def of_work(session: Session, settings: AlertSettings) -> Iterator[Alert]:
    for kind, notice in session.notices.items():
        level: Level = "error" if kind == "api_error" else "warning"
        yield Alert(kind, level, notice, notice)
    if session.failing_times >= max(settings.repeated_failures, 1):
        title = f"failed {session.failing_times} times: {session.failing_call}"
        yield _warning("call_keeps_failing", title, f"The same call {title}. The agent may need a hint.")
    for repeats in session.repeats.values():
        is_told = repeats.call == session.failing_call and session.failing_times >= settings.repeated_failures
        if repeats.times >= max(settings.repeated_calls, 2) and not is_told:
            title = f"repeated {repeats.times} times: {repeats.call}"
            why = "Its result is always the same, so the agent may be stuck."
            yield _warning("call_repeated", title, f"One call was {title}. {why}")
    if title := context.warning(session, settings.context_percent):
        yield _warning("context_nearly_full", title, f"The {title}. Compact it or start a new session.")


def of_lost_events(session: Session) -> Iterator[Alert]:
    if number := session.unread.get("dropped"):
        title = f"{text.plural(number, 'event')} dropped"
        why = "of this or another session: the spool passed its quota while no HUD was reading"
        yield _warning("events_dropped", title, f"{title}, {why}.")
    if number := session.unread.get("malformed"):
        title = f"{text.plural(number, 'malformed event')} skipped"
        yield _warning("events_malformed", title, f"{title}: cut short, or not the JSON that was expected.")
    if number := session.unread.get("oversized"):
        sizes = ", ".join(map(text.size, session.oversized))
        title = f"{text.plural(number, 'event')} too large to read: {sizes}"
        yield _warning("event_oversized", title, f"{title}. The limit is 64 MB.")
    if number := session.unread.get("damaged"):
        title = f"{text.plural(number, 'damaged record')} skipped"
        yield _warning("events_damaged", title, f"{title}, so this session's figures may be too low.")


def _warning(kind: str, title: str, whole: str) -> Alert:
    return Alert(kind, "warning", title, whole)
