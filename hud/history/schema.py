"""The stored format. `events` is the record; the other tables hold what the reducer made of it.

A database's `user_version` counts the steps that it has had. Add steps; never change a released one.
"""

STEPS = (
    """
    CREATE TABLE sessions (
        key INTEGER PRIMARY KEY AUTOINCREMENT,
        id TEXT NOT NULL UNIQUE,
        agent TEXT NOT NULL,
        project TEXT NOT NULL DEFAULT '',
        pid INTEGER,
        pid_seen_alive INTEGER NOT NULL DEFAULT 0,
        status TEXT NOT NULL DEFAULT 'idle',
        active_at REAL NOT NULL,
        origin TEXT NOT NULL DEFAULT '',
        origin_at REAL NOT NULL DEFAULT 0,
        glance TEXT NOT NULL DEFAULT '{}',
        state TEXT
    );
    CREATE INDEX sessions_by_activity ON sessions (active_at);
    CREATE INDEX sessions_unended ON sessions (pid) WHERE status != 'ended';

    CREATE TABLE events (number INTEGER PRIMARY KEY, session INTEGER NOT NULL, batch TEXT NOT NULL);
    CREATE INDEX events_by_session ON events (session);

    CREATE TABLE calls (
        session INTEGER NOT NULL,
        id TEXT NOT NULL,
        turn INTEGER NOT NULL,
        number INTEGER NOT NULL,
        status TEXT NOT NULL,
        output_chars INTEGER,
        data TEXT NOT NULL,
        UNIQUE (session, id)
    );
    CREATE INDEX calls_in_order ON calls (session, turn, number, status) WHERE number > 0;
    CREATE INDEX calls_by_size ON calls (session, output_chars) WHERE number > 0;

    CREATE TABLE turns (
        session INTEGER NOT NULL,
        number INTEGER NOT NULL,
        data TEXT NOT NULL,
        UNIQUE (session, number)
    );

    CREATE TABLE runs (
        session INTEGER NOT NULL,
        number INTEGER NOT NULL,
        at REAL NOT NULL,
        call TEXT NOT NULL,
        data TEXT NOT NULL,
        UNIQUE (session, number)
    );
    CREATE INDEX runs_in_time ON runs (session, at);
    CREATE INDEX runs_by_call ON runs (session, call);

    CREATE TABLE responses (
        session INTEGER NOT NULL,
        key TEXT NOT NULL,
        at REAL NOT NULL,
        data TEXT NOT NULL,
        UNIQUE (session, key)
    );

    CREATE TABLE tails (
        path TEXT NOT NULL,
        session INTEGER NOT NULL,
        kind TEXT NOT NULL,
        subagent TEXT NOT NULL,
        offset INTEGER NOT NULL,
        UNIQUE (session, path)
    );

    CREATE TABLE notes (name TEXT PRIMARY KEY, value TEXT NOT NULL);
    """,
)

SESSION_TABLES = ("events", "calls", "turns", "runs", "responses", "tails")
