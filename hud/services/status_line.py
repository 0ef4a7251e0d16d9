"""What a status line says, as soon as it can be known."""

import os
import time
from contextlib import suppress

from hud import agents
from hud.agents.status_line import Limit, Usage
from hud.base import detached, paths
from hud.base.errors import HudError
from hud.base.liveness import is_alive
from hud.history import summary as stored
from hud.history.summary import Summary
from hud.state import context

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hud.base.reports import FactsLearned, UsageReported

LOCK_WAIT = 5
# Seconds. An open HUD stores an event in milliseconds, unless it is stopped or of an older release.
HUD_DELAY = 5


def current(session: str, given: dict[str, object]) -> Summary:
    """`given` is the client's input, if it runs the command. It knows the session and its usage best."""
    named = given.get("session_id")
    if isinstance(named, str):
        session = named.encode(errors="replace").decode()
    summary = _up_to_date(session, paths.project_root("."))
    usage = agents.status_reader().usage(given)
    limit = _corrected_limit(usage, summary)
    if limit or _is_news(usage, summary):
        _report(session, usage, limit)
    summary.context = usage.context or summary.context
    summary.window = usage.window or summary.window
    summary.limit = context.within(limit.size if limit else summary.limit, summary.window)
    return summary


def _up_to_date(session: str, project: str) -> Summary:
    waiting = _waiting_files()
    with suppress(stored.Unreadable):
        summary = stored.read(session, project)
        if _hud_keeps_up(waiting):
            return summary
        if not _has_died(summary):
            if not (waiting or _has_unread_records(summary) or _client_disagrees(summary)):
                return summary
            foreseen = _foreseen(session, project, waiting)
            if foreseen and not _client_disagrees(foreseen):
                os.close(detached.start(_store_pending))
                return foreseen
    return _after_storing(session, project)


def _foreseen(session: str, project: str, waiting: list[str]) -> Summary | None:
    from hud.feed import look_ahead

    with suppress(look_ahead.NotRoutine):
        pending = look_ahead.read_spool(waiting)
        summary = stored.read(session, project)
        may_be_overtaken = not session and any(event.session != summary.id for event in pending)
        if not (may_be_overtaken or _settings_changed(since=summary.active_at)):
            look_ahead.advance(summary, pending)
            return summary
    return None


def _after_storing(session: str, project: str) -> Summary:
    """Nobody sees a status line's stderr, so a problem is told as its alert."""
    problem = ""
    try:
        _store_pending()
    except HudError as error:
        problem = str(error)
    try:
        summary = _read_repairing(session, project)
    except (HudError, stored.Unreadable) as error:
        summary = Summary({})
        problem = problem or str(error)
    summary.alert = problem or summary.alert
    return summary


def _read_repairing(session: str, project: str) -> Summary:
    with suppress(stored.Unreadable):
        return stored.read(session, project)
    from hud.history.store import History

    with History() as history:
        history.sessions()
    return stored.read(session, project)


def _store_pending() -> None:
    from hud.feed.ingest import ingest_pending

    ingest_pending(wait=LOCK_WAIT, hurried=True)


def _waiting_files() -> list[str]:
    try:
        return os.listdir(paths.state("spool"))
    except OSError:
        return []


def _hud_keeps_up(waiting: list[str]) -> bool:
    try:
        os.close(os.open(paths.state("fifo"), os.O_WRONLY | os.O_NONBLOCK))  # fails when nobody has it open
    except OSError:
        return False
    with suppress(OSError, IndexError):
        return time.time() - os.path.getmtime(paths.state("spool", waiting[0])) < HUD_DELAY
    return True


def _has_died(summary: Summary) -> bool:
    return summary.status != "ended" and summary.pid is not None and not is_alive(summary.pid)


def _has_unread_records(summary: Summary) -> bool:
    if summary.status != "ended" and any(file.unread_bytes() for file in summary.files):
        return True
    return summary.others_may_have_answer()


def _client_disagrees(summary: Summary) -> bool:
    """Its own word is all that tells of some dialogs, and of most answers."""
    transcripts = [file.path for file in summary.files if file.is_transcript and not file.subagent]
    if not (transcripts and summary.pid and summary.agent == agents.DEFAULT) or summary.status == "ended":
        return False
    file = agents.status_reader().status_file
    told = file.read(file.path(transcripts[0], summary.pid), summary.id)
    if told is None or told.at <= summary.status_told_at:
        return False
    if told.status == "waiting":
        return summary.status != "waiting"
    return summary.status == "waiting" or (told.status == "idle" and summary.status == "working")


def _settings_changed(since: float) -> bool:
    """A mistake in them stops events from being stored, and the line must say so."""
    try:
        return os.path.getmtime(paths.config_file()) > since
    except OSError:
        return False


def _corrected_limit(usage: Usage, summary: Summary) -> Limit | None:
    """None where the stored one stands."""
    possible = usage.limit_range
    if possible is None:
        return None
    if summary.limit is None:
        return possible.settled
    if summary.limit in possible:
        return None
    return possible.settled or Limit(0, 0)


def _is_news(usage: Usage, summary: Summary) -> bool:
    if usage.cost_usd is not None and (summary.cost_old or usage.cost_usd != summary.cost_usd):
        return True
    if usage.window not in (None, summary.window):
        return True
    if not usage.resets_at.items() <= summary.resets_at.items():
        return True
    return not usage.limits.items() <= summary.limits.items()


def _report(session: str, usage: Usage, limit: Limit | None) -> None:
    from hud.base import spool

    reported: UsageReported = {
        "type": "UsageReported",
        "cost_usd": usage.cost_usd,
        "live": True,
        "limits": usage.limits,
        "resets_at": usage.resets_at,
    }
    facts: FactsLearned = {"type": "FactsLearned", "window": usage.window}
    if limit:
        facts["limit"] = limit.size
        facts["compacts_at"] = limit.compacts_at
    spool.report(agents.DEFAULT, session, reported, facts)
