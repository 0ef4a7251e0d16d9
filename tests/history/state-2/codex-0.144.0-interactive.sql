BEGIN TRANSACTION;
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
CREATE TABLE chores (
        number INTEGER PRIMARY KEY,
        kind TEXT NOT NULL,
        session INTEGER,
        not_before REAL NOT NULL DEFAULT 0
    );
CREATE TABLE configured_hooks (session INTEGER PRIMARY KEY, data TEXT NOT NULL);
CREATE TABLE events (number INTEGER PRIMARY KEY, session INTEGER NOT NULL, batch TEXT NOT NULL, redaction INTEGER NOT NULL DEFAULT 1);
INSERT INTO "events" VALUES(1,1,'[{"type":"FactsLearned","project":"/srv/demo/demo","branch":"","at":1798517374.3666},{"type":"FactsLearned","pid":{{pid}},"model":"gpt-5.6-sol","at":1798517374.3666},{"type":"SessionStarted","source":"startup","at":1798517374.3666},{"type":"PromptSubmitted","text":"Make a file","key":"01a2bffd-3c3e-7e60-89dd-d64401e9bf6a","at":1798517374.4009},{"type":"PromptSubmitted","text":"Make a file","key":"01a2bffd-3c3e-7e60-89dd-d64401e9bf6a","from_transcript":true,"at":1798517374.414},{"type":"ToolRequested","call":"call_mock0301","name":"Bash","label":"Bash","kind":"shell","summary":"touch a.txt","from_transcript":true,"detail":"touch a.txt","turn":"01a2bffd-3c3e-7e60-89dd-d64401e9bf6a","at":1798517374.646},{"type":"ToolStarted","call":"call_mock0301","name":"Bash","label":"Bash","kind":"shell","summary":"touch a.txt","detail":"touch a.txt","turn":"01a2bffd-3c3e-7e60-89dd-d64401e9bf6a","at":1798517374.7082},{"type":"PermissionAsked","name":"Bash","summary":"touch a.txt","at":1798517374.8226},{"type":"ToolFinished","call":"call_mock0301","name":"Bash","label":"Bash","kind":"shell","summary":"touch a.txt","output_chars":0,"at":1798517377.153},{"type":"ToolDelivered","call":"call_mock0301","from_transcript":true,"status":"ok","output_chars":102,"batch":1,"at":1798517377.154},{"type":"TokensUsed","key":"11923+42","input":11923,"output":42,"context":11923,"cumulative":true,"model":"gpt-5.6-sol","kinds":{"fresh":11923,"output":42},"at":1798517377.155},{"type":"FactsLearned","window":353400,"at":1798517377.155},{"type":"TokensUsed","key":"23941+84","input":23941,"output":84,"context":12018,"cumulative":true,"model":"gpt-5.6-sol","kinds":{"fresh":12018,"output":42},"at":1798517377.487},{"type":"TurnEnded","key":"01a2bffd-3c3e-7e60-89dd-d64401e9bf6a","at":1798517377.567},{"type":"HooksPassed","event":"Stop","at":1798517377.594},{"type":"TurnEnded","key":"01a2bffd-3c3e-7e60-89dd-d64401e9bf6a","from_transcript":true,"tentative":true,"at":1798517377.594}]',2);
CREATE TABLE hooks (
        session INTEGER NOT NULL,
        number INTEGER NOT NULL,
        data TEXT NOT NULL,
        UNIQUE (session, number)
    );
CREATE TABLE last_batch (only INTEGER PRIMARY KEY, files TEXT NOT NULL);
INSERT INTO "last_batch" VALUES(1,'{"23616.60": 1798595293366599936, "23616.61": 1798595293400899840, "23616.62": 1798595293708199936, "23616.63": 1798595293822599936, "23616.64": 1798595296153000192, "23616.65": 1798595296566999808}');
CREATE TABLE notes (name TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE responses (
        session INTEGER NOT NULL,
        key TEXT NOT NULL,
        at REAL NOT NULL,
        data TEXT NOT NULL,
        UNIQUE (session, key)
    );
CREATE TABLE runs (
        session INTEGER NOT NULL,
        number INTEGER NOT NULL,
        at REAL NOT NULL,
        call TEXT NOT NULL,
        data TEXT NOT NULL,
        UNIQUE (session, number)
    );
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
    , started_at REAL, projection INTEGER NOT NULL DEFAULT 1, revision INTEGER NOT NULL DEFAULT 0, sorted_until INTEGER NOT NULL DEFAULT 0);
INSERT INTO "sessions" VALUES(1,'01a2bffd-2ccb-72b0-8c73-ec801ae65fe3','codex','/srv/demo/demo',{{pid}},{{pid}},'idle',1798517377.567,'-',1798517377.567,'{"branch": "", "title": "Make a file", "started_at": 1798517374.3666, "since": 1798517377.567, "turns": 1, "calls": 1, "context": 12018, "window": 353400, "percent": 3, "cost_usd": null, "limits": {}, "alert": null, "checkpoint": null, "follows_hooks": true}','{"id":"01a2bffd-2ccb-72b0-8c73-ec801ae65fe3","agent":"codex","started_at":1798517374.3666,"updated_at":1798517377.594,"pid":{{pid}},"project":"/srv/demo/demo","branch":"","model":"gpt-5.6-sol","title":"Make a file","status_since":1798517377.567,"events":16,"sources":{"heard_until":1798517377.567,"recorded_until":1798517377.594,"heard_turn":1,"recorded_turn":1,"heard_from_start":true,"records_model":true},"turn":{"number":1,"started_at":1798517374.4009,"key":"01a2bffd-3c3e-7e60-89dd-d64401e9bf6a","prompt":"Make a file","hooked":true,"ended_at":1798517377.567,"outcome":"done"},"stopped_at":1798517377.567,"calls":1,"recent_calls":["call_mock0301"],"input_tokens":23941,"output_tokens":84,"counted_input":23941,"counted_output":84,"context":12018,"window":353400,"attribution":{"tells_going_on":true,"has_transcript":true}}',1798517374.3666,2,32597223251913725,0);
CREATE TABLE tails (
        path TEXT NOT NULL,
        session INTEGER NOT NULL,
        kind TEXT NOT NULL,
        subagent TEXT NOT NULL,
        offset INTEGER NOT NULL, reads INTEGER NOT NULL DEFAULT 0, memory TEXT NOT NULL DEFAULT '{}', rests_after REAL, resting INTEGER NOT NULL DEFAULT 0,
        UNIQUE (session, path)
    );
INSERT INTO "tails" VALUES('/srv/demo/home/.codex/sessions/2026/12/29/rollout-2026-12-29T04-09-30-01a2bffd-2ccb-72b0-8c73-ec801ae65fe3.jsonl',1,'transcript','',4346,1,'{"model":"gpt-5.6-sol","cwd":"/srv/demo/demo","turn":"01a2bffd-5153-7a20-989a-d114c9097f8d"}',NULL,0);
CREATE TABLE tombstones (
        digest BLOB PRIMARY KEY,
        at REAL NOT NULL,
        until REAL NOT NULL,
        offset INTEGER NOT NULL
    ) WITHOUT ROWID;
CREATE TABLE turns (
        session INTEGER NOT NULL,
        number INTEGER NOT NULL,
        data TEXT NOT NULL,
        UNIQUE (session, number)
    );
CREATE INDEX sessions_by_activity ON sessions (active_at);
CREATE INDEX sessions_unended ON sessions (pid) WHERE status != 'ended';
CREATE INDEX events_by_session ON events (session);
CREATE INDEX calls_in_order ON calls (session, turn, number, status) WHERE number > 0;
CREATE INDEX calls_by_size ON calls (session, output_chars) WHERE number > 0;
CREATE INDEX runs_in_time ON runs (session, at);
CREATE INDEX runs_by_call ON runs (session, call);
CREATE INDEX tails_watched ON tails (session) WHERE resting = 0;
CREATE INDEX tails_of_logs ON tails (path) WHERE kind = 'log';
CREATE INDEX sessions_by_projection ON sessions (projection);
CREATE TRIGGER refuse_older_redaction BEFORE INSERT ON events WHEN new.redaction < 2 BEGIN
        SELECT RAISE(ABORT, 'hud was upgraded; close this HUD and open it again');
    END;
CREATE TRIGGER refuse_older_reader BEFORE UPDATE OF offset ON tails WHEN new.reads = old.reads BEGIN
        SELECT RAISE(ABORT, 'hud was upgraded; close this HUD and open it again');
    END;
CREATE TRIGGER refuse_older_batch BEFORE INSERT ON notes WHEN new.name = 'stored' BEGIN
        SELECT RAISE(ABORT, 'hud was upgraded; close this HUD and open it again');
    END;
CREATE TRIGGER delete_hooks AFTER DELETE ON sessions BEGIN
        DELETE FROM configured_hooks WHERE session = old.key;
        DELETE FROM hooks WHERE session = old.key;
    END;
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('sessions',1);
COMMIT;
PRAGMA user_version = 2;
PRAGMA application_id = 0;
