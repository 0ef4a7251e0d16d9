"""Removing sessions, by the user's wish or by age and size, so that nothing of them stays on disk."""

import time
from collections.abc import Iterable

from hud.base.privacy import Privacy
from hud.history import schema
from hud.history.database import Database


def remove(database: Database, sessions: Iterable[str]) -> None:
    for id in sessions:
        with database.transaction() as connection:
            for table in schema.SESSION_TABLES:
                connection.execute(
                    f"DELETE FROM {table} WHERE session = (SELECT key FROM sessions WHERE id = ?)", [id]
                )
            connection.execute("DELETE FROM sessions WHERE id = ?", [id])


def scrub(database: Database) -> None:
    """Give the space back, and empty the journal, which may still hold removed rows."""
    database.rows("VACUUM")
    database.rows("PRAGMA wal_checkpoint(TRUNCATE)")


def prune(database: Database, privacy: Privacy) -> None:
    """Remove what is too old, then the oldest until the rest fits. A session that is under way stays."""
    expired = "SELECT id FROM sessions WHERE active_at < ? AND (status = 'ended' OR NOT pid_seen_alive)"
    removed = [id for (id,) in database.rows(expired, [time.time() - privacy.days * 86400])]
    remove(database, removed)
    oldest = "SELECT id FROM sessions WHERE status = 'ended' ORDER BY active_at LIMIT 1"
    while _used_bytes(database) > privacy.max_mb * 1e6 and (id := database.value(oldest)):
        remove(database, [id])
        removed.append(id)
    if removed:
        database.connection.executescript("PRAGMA incremental_vacuum; PRAGMA wal_checkpoint(TRUNCATE)")


def _used_bytes(database: Database) -> int:
    pages = database.value("PRAGMA page_count") - database.value("PRAGMA freelist_count")
    return int(pages * database.value("PRAGMA page_size"))
