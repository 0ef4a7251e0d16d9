"""The stored format of the ledger. Add steps; never change a released one."""

from hud.base import paths
from hud.history.database import Database

STEPS = (
    """
    CREATE TABLE sessions (
        key INTEGER PRIMARY KEY AUTOINCREMENT,
        id TEXT NOT NULL UNIQUE,
        agent TEXT NOT NULL,
        project TEXT NOT NULL DEFAULT '',
        transcript TEXT NOT NULL DEFAULT '',
        started_at REAL NOT NULL,
        active_at REAL NOT NULL,
        is_fork INTEGER NOT NULL DEFAULT 0,
        logged_until REAL NOT NULL DEFAULT 0,
        revision INTEGER
    );

    CREATE TABLE requests (
        agent TEXT NOT NULL,
        session INTEGER NOT NULL,
        claim REAL NOT NULL,
        key TEXT NOT NULL,
        at REAL NOT NULL,
        model TEXT NOT NULL,
        fresh INTEGER NOT NULL,
        cache_write_5m INTEGER NOT NULL,
        cache_write_1h INTEGER NOT NULL,
        cache_read INTEGER NOT NULL,
        output INTEGER NOT NULL,
        context INTEGER,
        subagent TEXT NOT NULL,
        partial INTEGER NOT NULL,
        tools TEXT NOT NULL,
        after_compaction INTEGER NOT NULL,
        miss_reason TEXT NOT NULL,
        fast INTEGER NOT NULL,
        region TEXT NOT NULL,
        searches INTEGER NOT NULL,
        UNIQUE (key, agent)
    );
    CREATE INDEX requests_by_session ON requests (session);

    CREATE TABLE reports (
        session INTEGER NOT NULL,
        usd REAL NOT NULL,
        data TEXT NOT NULL,
        UNIQUE (session, usd)
    );

    CREATE TABLE files (
        digest BLOB PRIMARY KEY,
        session INTEGER,
        size INTEGER NOT NULL,
        written_ns INTEGER NOT NULL,
        offset INTEGER NOT NULL,
        checksum INTEGER NOT NULL,
        unreadable INTEGER NOT NULL,
        memory BLOB NOT NULL
    );

    CREATE TABLE notes (name TEXT PRIMARY KEY, value TEXT NOT NULL)
    """,
)

# In the order of `Request`'s fields.
REQUEST = (
    "key, at, model, fresh, cache_write_5m, cache_write_1h, cache_read, output, context, subagent, partial,"
    " tools, after_compaction, miss_reason, fast, region, searches"
)

# Of the sessions that tell of one request, that with the lowest claim owns it. A claim is the time at which
# the session began, plus one of these.
AS_A_COPY = 1e10
AS_RECORDED = 2e10


def path() -> str:
    return paths.state("usage.db")


def lock() -> str:
    """Held by whoever reads logs into the ledger."""
    return paths.state("usage.lock")


class LedgerDatabase(Database):
    steps = STEPS
    title = "usage ledger"
    # A first read writes all over the index of keys. The cache is of 8 MB.
    tuning = ("page_size = 16384", "cache_size = -8000")
