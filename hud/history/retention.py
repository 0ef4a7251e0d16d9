"""Removing sessions by age and size, so that nothing of them stays on disk."""

import time

from hud.base.errors import HudError
from hud.base.privacy import Privacy
from hud.history import schema, tombstones
from hud.history.database import Database
from hud.history.ledger import recorded
from hud.history.tombstones import Tombstone

_DAY = 86_400
_MEGABYTE = 1e6


def delete_rows(database: Database, id: str) -> None:
    """Call inside a transaction."""
    for table in schema.SESSION_TABLES:
        database.rows(f"DELETE FROM {table} WHERE {schema.OF_SESSION}", [id])
    database.rows("DELETE FROM sessions WHERE id = ?", [id])


def last_heard(database: Database, id: str) -> float:
    """The date of a session's latest event. If its state is damaged, that may be as late as now."""
    now = time.time()
    query = (
        "SELECT active_at, CASE WHEN typeof(state) = 'text' AND json_valid(state)"
        " THEN CAST(ifnull(json_extract(state, '$.updated_at'), 0) AS REAL) ELSE ? END"
        " FROM sessions WHERE id = ?"
    )
    dates = (max(active_at, updated_at) for active_at, updated_at in database.rows(query, [now, id]))
    return min(float(next(dates, 0)), now)


def scrub(database: Database) -> None:
    """Give the space back, and empty the journal, which may still hold removed rows."""
    database.rows("VACUUM")
    is_busy = database.value("PRAGMA wal_checkpoint(TRUNCATE)")
    if is_busy:
        raise HudError(
            "another process is reading the history, so its journal could not be emptied; try again"
        )


def prune(database: Database, privacy: Privacy) -> None:
    """Remove what is too old, then the oldest until the rest fits. A session that is under way stays."""
    changes_before = database.changes
    expired = "SELECT id FROM sessions WHERE active_at < ? AND (status = 'ended' OR NOT pid_seen_alive)"
    for (id,) in database.rows(expired, [time.time() - privacy.days * _DAY]):
        _expire(database, id)
    while _used_bytes(database) > privacy.max_mb * _MEGABYTE:
        oldest = database.value("SELECT id FROM sessions WHERE status = 'ended' ORDER BY active_at LIMIT 1")
        if oldest is None:
            break
        _expire(database, oldest)
    if database.changes != changes_before:
        database.script("PRAGMA incremental_vacuum; PRAGMA wal_checkpoint(TRUNCATE)")


def _expire(database: Database, id: str) -> None:
    """If the session is resumed, its transcripts are read on from where they were left."""
    recorded.copy_before_expiry(database, id)
    with database.transaction():
        heard = last_heard(database, id)
        tombstones.put(database, tombstones.of_session(id), Tombstone(heard, heard))
        tombstones.put(database, tombstones.of_expiry(id), Tombstone(heard, heard))
        for path, offset in database.rows(f"SELECT path, offset FROM tails WHERE {schema.OF_SESSION}", [id]):
            tombstones.put(database, tombstones.of_file(path), Tombstone(heard, heard, offset))
        delete_rows(database, id)


def _used_bytes(database: Database) -> int:
    pages = database.value("PRAGMA page_count") - database.value("PRAGMA freelist_count")
    return int(pages * database.value("PRAGMA page_size"))
