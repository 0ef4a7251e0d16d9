"""The sessions in the clients' own logs: finding them, and reading their details into history."""

import os
import time
from collections.abc import Callable
from contextlib import closing
from functools import partial

import msgspec

from hud.agents.decoding import Context
from hud.agents.withholding import Sites
from hud.base import paths, privacy
from hud.base.errors import HudError
from hud.feed import any_log, importing, skim, usage_scan
from hud.feed.importing import OnProgress
from hud.feed.ingest import history_locked
from hud.feed.skim import Log
from hud.history import activity, followed, holds, imported, retention, tombstones
from hud.history.database import Database
from hud.history.ledger import Ledger, PastSession, Selection, schema
from hud.history.store import History

_YIELD_SECONDS = 0.01  # long enough for whoever waits for the lock to try it again
_MOST_EMPTY = 20  # sessions with no prompt that are passed over, in search of the latest that had one


class Imported(msgspec.Struct):
    """How many sessions an import read, and why it left the others."""

    read: int = 0
    up_to_date: int = 0
    too_old: int = 0  # for `days`
    no_room: int = 0  # within `max_mb`
    failed: dict[str, str] = {}  # the reason, by id


def refresh(history: History, on_progress: usage_scan.OnProgress = lambda _: None) -> list[str]:
    """Find the sessions that are new in the logs. Returns the paths of those that could not be opened."""
    tidy(history.database)
    if not privacy.settings().import_logs:
        return []
    with Ledger() as ledger:
        return usage_scan.scan(ledger.database, on_progress)


def logs(history: History, selection: Selection = Selection()) -> list[Log]:  # noqa: B008
    """As of the last `refresh`, the latest first. Not those that the client has deleted."""
    if not (privacy.settings().import_logs and os.path.exists(schema.path())):
        return []
    with Ledger() as ledger:
        sessions = ledger.sessions(selection)
    found = []
    for session in sessions:
        until = tombstones.purged_until(history.database, session.transcript, session.id, session.project)
        if session.active_at > until and any_log.exists(session.agent, session.transcript):
            found.append(Log(session, until))
    return found


def latest(history: History, project: str | None) -> str | None:
    """The id of the latest in which something was asked or done."""
    candidates = logs(history, Selection(project=project))[:_MOST_EMPTY]
    context = reading_context(history)
    return next((log.session.id for log in candidates if not skim.opening(log, context).is_empty), None)


def reading_context(history: History) -> Context:
    return Context(privacy.settings(), Sites(partial(activity.project_of, history.database)))


def read_whole(
    history: History, session_id: str, on_progress: OnProgress = lambda _: None, holder: int | None = None
) -> bool:
    """Make sure that history has all of that session, and return whether anything had to be read.

    It stays there, however old, until `let_go` is called in this process, or in the one that `holder` names.
    Raises HudError, which says why, if it can't be had.
    """
    holder = holder or os.getpid()
    if not is_behind(history, session_id, holder):
        return False
    return importing.read(history.database, session_id, _log_of(history, session_id), holder, on_progress)


def is_behind(history: History, session_id: str, holder: int) -> bool:
    """The quick part of `read_whole`: it holds the session, and says whether there is more to read."""
    database = history.database
    database.reopen_if_replaced()
    stored = imported.stored(database, session_id)
    if stored and stored.is_imported:
        holds.take(stored.key, holder)
    if not privacy.settings().import_logs:
        if stored is None or (stored.is_imported and stored.is_partly_read):
            raise HudError("this session was not recorded, and `import_logs` is off under [history]")
        return False
    log = _log_of(history, session_id)
    if log is None and (stored is None or _is_being_removed(database, stored)):
        raise HudError("this session's log has been deleted or purged, so its details can't be read")
    return importing.has_news(database, session_id, log)


def let_go() -> None:
    """Of the sessions that this process has opened, those that are too old or too large go again."""
    if holds.release(os.getpid()):
        with closing(Database()) as database:
            tidy(database)


def tidy(database: Database) -> None:
    """Where no hook runs, nothing else applies the limits on age and size."""
    limits = privacy.settings()
    has_more = retention.next_imported_to_go(database, limits) is not None
    while has_more:
        with history_locked():
            database.reopen_if_replaced()
            has_more = retention.shrink_imported(database, limits)
        time.sleep(_YIELD_SECONDS)


def read_all(history: History, since: float, on_progress: Callable[[int, int], object]) -> Imported:
    """The latest first, as far as history may keep them. `on_progress` gets how many of how many."""
    limits = privacy.settings()
    if not limits.import_logs:
        raise HudError(f"`import_logs` is off under [history]; turn it on in {paths.config_file()}")
    database = history.database
    sessions = [log.session for log in logs(history, Selection(since=since))]
    kept = [each for each in sessions if each.active_at >= retention.oldest_kept(limits)]
    outcome = Imported(too_old=len(sessions) - len(kept))
    read = []
    for done, session in enumerate(kept):
        on_progress(done, len(kept))
        if not importing.has_news(database, session.id, session):
            outcome.up_to_date += 1
        elif retention.is_too_large(database, limits):
            outcome.no_room += 1
        elif problem := _try_to_read(database, session, partial(on_progress, done, len(kept))):
            outcome.failed[session.id] = problem
        else:
            read.append(session.id)
    tidy(database)
    outcome.read = len(set(read).intersection(imported.every_id(database)))
    outcome.no_room += len(read) - outcome.read
    return outcome


def _try_to_read(database: Database, session: PastSession, tell: Callable[[], object]) -> str:
    """One log that can't be opened holds up no other."""
    try:
        importing.read(database, session.id, session, os.getpid(), lambda _: tell())
    except OSError as error:
        return str(error)
    finally:
        holds.release(os.getpid())
    return ""


def _is_being_removed(database: Database, stored: imported.Stored) -> bool:
    return stored.is_imported and not followed.main_paths(database, stored.key)


def _log_of(history: History, session_id: str) -> PastSession | None:
    return next((log.session for log in logs(history, Selection(session=session_id))), None)
