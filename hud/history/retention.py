"""Removing sessions by age and size, so that nothing of them stays on disk."""

import math
import time

from hud.base.errors import HudError
from hud.base.privacy import Privacy
from hud.history import holds, payload_ring, schema, tombstones
from hud.history.database import Database
from hud.history.ledger import recorded
from hud.history.tombstones import Tombstone

_DAY = 86_400
_MEGABYTE = 1e6
_GOING = f"{schema.PARTLY_READ}, being removed"
# Each takes a few hundredths of a second. A row of events holds hundreds.
_ROWS_AT_ONCE = {"events": 5, "calls": 1000, "responses": 2000, "turns": 1000, "runs": 1000}
_PAGES_AT_ONCE = 1000
_EXPIRED = f"""
    SELECT id FROM sessions
    WHERE active_at < ? AND (status = 'ended' OR NOT pid_seen_alive) AND NOT {schema.IS_IMPORTED}
"""
_ANY_IMPORTED = f"SELECT 1 FROM sessions WHERE {schema.IS_IMPORTED} LIMIT 1"
_OLDEST_IMPORTED = f"""
    SELECT id FROM sessions
    WHERE (active_at < ? OR origin = '{_GOING}') AND {schema.IS_IMPORTED}
    AND key NOT IN (SELECT value FROM json_each(?)) ORDER BY active_at LIMIT 1
"""
_GIVE_SPACE_BACK = "PRAGMA incremental_vacuum; PRAGMA wal_checkpoint(TRUNCATE)"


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
    payload_ring.prune(privacy.days)
    changes_before = database.changes
    for (id,) in database.rows(_EXPIRED, [oldest_kept(privacy)]):
        _expire(database, id)
    _remove_imported(database, privacy)
    # One that is being looked at may be what takes the room, and must cost no recorded session its place.
    while is_too_large(database, privacy) and not database.value(_ANY_IMPORTED):
        oldest = database.value("SELECT id FROM sessions WHERE status = 'ended' ORDER BY active_at LIMIT 1")
        if oldest is None:
            break
        _expire(database, oldest)
    if database.changes != changes_before:
        database.script(_GIVE_SPACE_BACK)


def shrink_imported(database: Database, privacy: Privacy) -> bool:
    """One short step of what `prune` does to imported sessions. Returns whether another is needed."""
    if id := next_imported_to_go(database, privacy):
        with database.transaction():
            _remove_part(database, id)
        return True
    free_pages = database.value("PRAGMA freelist_count")
    database.script(f"PRAGMA incremental_vacuum({_PAGES_AT_ONCE})")
    if 0 < database.value("PRAGMA freelist_count") < free_pages:
        return True
    database.script(_GIVE_SPACE_BACK)
    return False


def next_imported_to_go(database: Database, privacy: Privacy) -> str | None:
    """These make room first, as their logs can be read again."""
    before = math.inf if is_too_large(database, privacy) else oldest_kept(privacy)
    id: str | None = database.value(_OLDEST_IMPORTED, [before, str(holds.keys())])
    return id


def oldest_kept(privacy: Privacy) -> float:
    return time.time() - privacy.days * _DAY


def is_too_large(database: Database, privacy: Privacy) -> bool:
    return _used_bytes(database) > privacy.max_mb * _MEGABYTE


def _remove_imported(database: Database, privacy: Privacy) -> None:
    """They leave no tombstone, so a hook that resumes one has it read from its start."""
    while id := next_imported_to_go(database, privacy):
        with database.transaction():
            delete_rows(database, id)


def _remove_part(database: Database, id: str) -> None:
    """With no tails, it is read from its start if it is wanted again before all has gone."""
    database.rows("UPDATE sessions SET origin = ? WHERE id = ?", [_GOING, id])
    database.rows(f"DELETE FROM tails WHERE {schema.OF_SESSION}", [id])
    has_more = False
    for table, most in _ROWS_AT_ONCE.items():
        some = f"SELECT rowid FROM {table} WHERE {schema.OF_SESSION} LIMIT {most}"
        if len(database.rows(f"DELETE FROM {table} WHERE rowid IN ({some}) RETURNING 1", [id])) == most:
            has_more = True
    if not has_more:
        delete_rows(database, id)


def _expire(database: Database, id: str) -> None:
    """If the session is resumed, its transcripts are read on from where they were left."""
    recorded.copy_before_expiry(database, id)
    with database.transaction():
        heard = last_heard(database, id)
        _remember_purge(database, id)
        tombstones.put(database, tombstones.of_session(id), Tombstone(heard, heard))
        tombstones.put(database, tombstones.of_expiry(id), Tombstone(heard, heard))
        for path, offset in database.rows(f"SELECT path, offset FROM tails WHERE {schema.OF_SESSION}", [id]):
            tombstones.put(database, tombstones.of_file(path), Tombstone(heard, heard, offset))
        delete_rows(database, id)
    payload_ring.remove(payload_ring.entries(session=id))


def _remember_purge(database: Database, id: str) -> None:
    query = f"SELECT path FROM tails WHERE {schema.OF_SESSION} AND kind = 'transcript' AND subagent = ''"
    if until := tombstones.purged_until(database, database.value(query, [id]) or "", id, project=""):
        tombstones.put(database, tombstones.of_purge(id), Tombstone(until, until))


def _used_bytes(database: Database) -> int:
    pages = database.value("PRAGMA page_count") - database.value("PRAGMA freelist_count")
    return int(pages * database.value("PRAGMA page_size"))
