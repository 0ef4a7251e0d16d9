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
    # A HUD of the first release that is still open never looks at the version again. The three triggers
    # that refuse stop each way in which it would store or use up events, so those wait for a newer hud.
    """
    ALTER TABLE events ADD redaction INTEGER NOT NULL DEFAULT 1;
    CREATE TRIGGER refuse_older_redaction BEFORE INSERT ON events WHEN new.redaction < 2 BEGIN
        SELECT RAISE(ABORT, 'hud was upgraded; close this HUD and open it again');
    END;

    ALTER TABLE tails ADD reads INTEGER NOT NULL DEFAULT 0;
    ALTER TABLE tails ADD memory TEXT NOT NULL DEFAULT '{}';
    ALTER TABLE tails ADD rests_after REAL;
    ALTER TABLE tails ADD resting INTEGER NOT NULL DEFAULT 0;
    CREATE INDEX tails_watched ON tails (session) WHERE resting = 0;
    CREATE INDEX tails_of_logs ON tails (path) WHERE kind = 'log';
    CREATE TRIGGER refuse_older_reader BEFORE UPDATE OF offset ON tails WHEN new.reads = old.reads BEGIN
        SELECT RAISE(ABORT, 'hud was upgraded; close this HUD and open it again');
    END;

    CREATE TABLE last_batch (only INTEGER PRIMARY KEY, files TEXT NOT NULL);
    INSERT INTO last_batch SELECT 1, value FROM notes WHERE name = 'stored';
    DELETE FROM notes WHERE name = 'stored';
    CREATE TRIGGER refuse_older_batch BEFORE INSERT ON notes WHEN new.name = 'stored' BEGIN
        SELECT RAISE(ABORT, 'hud was upgraded; close this HUD and open it again');
    END;

    ALTER TABLE sessions ADD started_at REAL;
    ALTER TABLE sessions ADD projection INTEGER NOT NULL DEFAULT 1;
    ALTER TABLE sessions ADD revision INTEGER NOT NULL DEFAULT 0;
    ALTER TABLE sessions ADD sorted_until INTEGER NOT NULL DEFAULT 0;
    UPDATE sessions SET started_at = json_extract(state, '$.started_at') WHERE json_valid(state);
    CREATE INDEX sessions_by_projection ON sessions (projection);

    CREATE TABLE configured_hooks (session INTEGER PRIMARY KEY, data TEXT NOT NULL);
    CREATE TABLE hooks (
        session INTEGER NOT NULL,
        number INTEGER NOT NULL,
        data TEXT NOT NULL,
        UNIQUE (session, number)
    );
    CREATE TRIGGER delete_hooks AFTER DELETE ON sessions BEGIN
        DELETE FROM configured_hooks WHERE session = old.key;
        DELETE FROM hooks WHERE session = old.key;
    END;

    CREATE TABLE tombstones (
        digest BLOB PRIMARY KEY,
        at REAL NOT NULL,
        until REAL NOT NULL,
        offset INTEGER NOT NULL
    ) WITHOUT ROWID;

    CREATE TABLE chores (
        number INTEGER PRIMARY KEY,
        kind TEXT NOT NULL,
        session INTEGER,
        not_before REAL NOT NULL DEFAULT 0
    );
    INSERT INTO chores (kind, session) SELECT 'session', key FROM sessions ORDER BY active_at DESC;
    INSERT INTO chores (kind) VALUES ('audit'), ('checkpoints'), ('leftovers'), ('scrub')
    """,
    """
    CREATE TABLE actors (
        session INTEGER NOT NULL,
        id TEXT NOT NULL,
        turn INTEGER NOT NULL,
        number INTEGER NOT NULL,
        kind TEXT NOT NULL,
        parent TEXT NOT NULL,
        data TEXT NOT NULL,
        UNIQUE (session, id)
    );
    CREATE INDEX actors_in_order ON actors (session, number, turn) WHERE number > 0;
    CREATE TRIGGER delete_actors AFTER DELETE ON sessions BEGIN
        DELETE FROM actors WHERE session = old.key;
    END;

    ALTER TABLE sessions ADD parent TEXT NOT NULL DEFAULT '';

    ALTER TABLE calls ADD received_at REAL;  -- by the main agent, of its result
    ALTER TABLE calls ADD subagent TEXT NOT NULL DEFAULT '';
    DROP INDEX calls_in_order;
    CREATE INDEX calls_in_order ON calls (session, turn, number, status, subagent) WHERE number > 0;
    DROP INDEX calls_by_size;
    CREATE INDEX calls_by_size ON calls (session, output_chars, received_at)
        WHERE number > 0 AND received_at IS NOT NULL
    """,
)

REDACTION = 2  # counts the releases whose redaction made stored text out of date

PROJECTION_TABLES = ("calls", "turns", "actors", "runs", "responses", "hooks", "configured_hooks")
SESSION_TABLES = ("events", "tails", "chores", *PROJECTION_TABLES)
# Such a session is part of its parent's work, so it is never the one that is shown by default.
IS_NESTED = "(parent != '' AND parent IN (SELECT id FROM sessions WHERE status != 'ended'))"
# It was read from its client's log, and no hook has told of it: see imported.py.
IS_IMPORTED = "(origin LIKE 'import %' AND pid IS NULL)"
PARTLY_READ = "import begun"  # how its `origin` begins until all of it is there
OF_SESSION = "session = (SELECT key FROM sessions WHERE id = ?)"
