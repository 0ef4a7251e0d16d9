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
INSERT INTO "events" VALUES(1,1,'[{"type":"FactsLearned","project":"/srv/demo/demo","branch":"","at":1798592419.4202},{"type":"FactsLearned","pid":{{pid}},"model":"gpt-6.3-astra","at":1798592419.4202},{"type":"SessionStarted","source":"startup","at":1798592419.4202},{"type":"PromptSubmitted","text":"start the servers","key":"01a2c476-54c3-7172-b042-c10934a027ca","at":1798592419.6819},{"type":"PromptSubmitted","text":"start the servers","key":"01a2c476-54c3-7172-b042-c10934a027ca","from_transcript":true,"at":1798592420.564},{"type":"HooksPassed","event":"UserPromptSubmit","at":1798592420.564},{"type":"ToolRequested","call":"call_mock0003","name":"Bash","label":"Bash","kind":"shell","summary":"until [ -e /srv/demo/gate-never ] || [ ! -d /srv/demo ]; do sleep 0.1; done","from_transcript":true,"detail":"until [ -e /srv/demo/gate-never ] || [ ! -d /srv/demo ]; do sleep 0.1; done","turn":"01a2c476-54c3-7172-b042-c10934a027ca","at":1798592420.938},{"type":"ToolStarted","call":"call_mock0003","name":"Bash","label":"Bash","kind":"shell","summary":"until [ -e /srv/demo/gate-never ] || [ ! -d /srv/demo ]; do sleep 0.1; done","detail":"until [ -e /srv/demo/gate-never ] || [ ! -d /srv/demo ]; do sleep 0.1; done","turn":"01a2c476-54c3-7172-b042-c10934a027ca","at":1798592421.1482},{"type":"ToolDelivered","call":"call_mock0003","from_transcript":true,"status":"running","output_chars":112,"batch":1,"at":1798592422.004},{"type":"TokensUsed","key":"12378+42","input":12378,"output":42,"context":12378,"cumulative":true,"model":"gpt-6.3-astra","kinds":{"fresh":12378,"output":42},"at":1798592422.023},{"type":"FactsLearned","window":258400,"at":1798592422.023},{"type":"ToolStarted","call":"exec-823842b4-4766-457e-93f5-9dab26ffb633","name":"Bash","label":"Bash","kind":"shell","summary":"until [ -e /srv/demo/gate-build ] || [ ! -d /srv/demo ]; do sleep 0.1; done; exit 3","detail":"until [ -e /srv/demo/gate-build ] || [ ! -d /srv/demo ]; do sleep 0.1; done; exit 3","turn":"01a2c476-54c3-7172-b042-c10934a027ca","at":1798592422.6563},{"type":"HooksPassed","event":"PostToolUse","at":1798592423.193},{"type":"ToolDelivered","call":"call_mock0008","from_transcript":true,"output_chars":157,"batch":1,"at":1798592423.193},{"type":"TokensUsed","key":"24920+84","input":24920,"output":84,"context":12542,"cumulative":true,"model":"gpt-6.3-astra","kinds":{"fresh":12542,"output":42},"at":1798592423.203},{"type":"TokensUsed","key":"37676+126","input":37676,"output":126,"context":12756,"cumulative":true,"model":"gpt-6.3-astra","kinds":{"fresh":12756,"output":42},"at":1798592423.746},{"type":"TurnEnded","key":"01a2c476-54c3-7172-b042-c10934a027ca","at":1798592423.8943},{"type":"HooksPassed","event":"Stop","at":1798592424.63},{"type":"TurnEnded","key":"01a2c476-54c3-7172-b042-c10934a027ca","from_transcript":true,"tentative":true,"at":1798592424.63},{"type":"ToolRequested","call":"exec-823842b4-4766-457e-93f5-9dab26ffb633","name":"Bash","label":"Bash","kind":"shell","summary":"until [ -e /srv/demo/gate-build ] || [ ! -d /srv/demo ]; do sleep 0.1; done; exit 3","from_transcript":true,"detail":"until [ -e /srv/demo/gate-build ] || [ ! -d /srv/demo ]; do sleep 0.1; done; exit 3","at":1798592428.133},{"type":"ToolFinished","call":"exec-823842b4-4766-457e-93f5-9dab26ffb633","from_transcript":true,"status":"failed","duration_ms":5220.346934,"at":1798592428.133},{"type":"PromptSubmitted","text":"split the work","key":"01a2c476-8c37-7431-a970-beb815436463","at":1798592433.7162},{"type":"PromptSubmitted","text":"split the work","key":"01a2c476-8c37-7431-a970-beb815436463","from_transcript":true,"at":1798592434.251},{"type":"HooksPassed","event":"UserPromptSubmit","at":1798592434.251},{"type":"ToolRequested","call":"call_mock0013","name":"collaborationspawn_agent","label":"Agent","kind":"agent","summary":"agent: auditor","from_transcript":true,"detail":"task_name=auditor\nmessage=task of the auditor\nfork_turns=none","turn":"01a2c476-8c37-7431-a970-beb815436463","at":1798592434.465},{"type":"ToolRequested","call":"call_mock0015","name":"collaborationspawn_agent","label":"Agent","kind":"agent","summary":"agent: tester","from_transcript":true,"detail":"task_name=tester\nmessage=task of the tester","turn":"01a2c476-8c37-7431-a970-beb815436463","at":1798592434.524},{"type":"ToolStarted","call":"call_mock0013","name":"collaborationspawn_agent","label":"Agent","kind":"agent","summary":"agent: auditor","detail":"task_name=auditor\nmessage=task of the auditor\nfork_turns=none","turn":"01a2c476-8c37-7431-a970-beb815436463","at":1798592434.5962},{"type":"ToolFinished","call":"call_mock0013","name":"collaborationspawn_agent","label":"Agent","kind":"agent","summary":"agent: auditor","status":"ok","output_chars":29,"preview":"{\"task_name\":\"/root/auditor\"}","at":1798592434.9162},{"type":"ToolDelivered","call":"call_mock0013","from_transcript":true,"status":"ok","output_chars":29,"batch":1,"at":1798592434.941},{"type":"ToolStarted","call":"call_mock0015","name":"collaborationspawn_agent","label":"Agent","kind":"agent","summary":"agent: tester","detail":"task_name=tester\nmessage=task of the tester","turn":"01a2c476-8c37-7431-a970-beb815436463","at":1798592435.0768},{"type":"SubagentStarted","id":"01a2c476-91af-7af3-b777-99e4af76b053","role":"default","at":1798592435.2362},{"type":"ToolRequested","call":"call_mock0003","name":"Bash","label":"Bash","kind":"shell","summary":"until [ -e /srv/demo/gate-never ] || [ ! -d /srv/demo ]; do sleep 0.1; done","subagent":"01a2c476-93af-7211-9ca1-f78a59332f4a","from_transcript":true,"detail":"until [ -e /srv/demo/gate-never ] || [ ! -d /srv/demo ]; do sleep 0.1; done","turn":"01a2c476-54c3-7172-b042-c10934a027ca","at":1798592435.442},{"type":"ToolDelivered","call":"call_mock0003","from_transcript":true,"status":"running","output_chars":112,"batch":1,"at":1798592435.442},{"type":"HooksPassed","event":"PostToolUse","at":1798592435.443},{"type":"ToolDelivered","call":"call_mock0008","from_transcript":true,"output_chars":157,"batch":1,"at":1798592435.443},{"type":"ToolRequested","call":"call_mock0013","name":"collaborationspawn_agent","label":"Agent","kind":"agent","summary":"agent: auditor","subagent":"01a2c476-93af-7211-9ca1-f78a59332f4a","from_transcript":true,"detail":"task_name=auditor\nmessage=task of the auditor\nfork_turns=none","turn":"01a2c476-8c37-7431-a970-beb815436463","at":1798592435.443},{"type":"ToolRequested","call":"call_mock0015","name":"collaborationspawn_agent","label":"Agent","kind":"agent","summary":"agent: tester","subagent":"01a2c476-93af-7211-9ca1-f78a59332f4a","from_transcript":true,"detail":"task_name=tester\nmessage=task of the tester","turn":"01a2c476-8c37-7431-a970-beb815436463","at":1798592435.443},{"type":"ToolDelivered","call":"call_mock0013","from_transcript":true,"status":"ok","output_chars":29,"batch":1,"at":1798592435.443},{"type":"ToolRequested","call":"call_mock0018","name":"Bash","label":"Bash","kind":"shell","summary":"wc README.md","subagent":"01a2c476-91af-7af3-b777-99e4af76b053","from_transcript":true,"detail":"wc README.md","turn":"01a2c476-91e8-7bd1-bf94-fcffda2f13cf","at":1798592435.645},{"type":"ToolStarted","call":"call_mock0018","name":"Bash","label":"Bash","kind":"shell","summary":"wc README.md","subagent":"01a2c476-91af-7af3-b777-99e4af76b053","detail":"wc README.md","turn":"01a2c476-91e8-7bd1-bf94-fcffda2f13cf","at":1798592435.8322},{"type":"ToolFinished","call":"call_mock0015","name":"collaborationspawn_agent","label":"Agent","kind":"agent","summary":"agent: tester","status":"ok","output_chars":28,"preview":"{\"task_name\":\"/root/tester\"}","at":1798592436.2588},{"type":"ToolFinished","call":"call_mock0018","from_transcript":true,"status":"ok","duration_ms":151.588315,"at":1798592436.262},{"type":"ToolDelivered","call":"call_mock0015","from_transcript":true,"status":"ok","output_chars":28,"batch":1,"at":1798592436.275},{"type":"TokensUsed","key":"50548+168","input":50548,"output":168,"context":12872,"cumulative":true,"model":"gpt-6.3-astra","kinds":{"fresh":12872,"output":42},"at":1798592436.323},{"type":"ToolFinished","call":"call_mock0018","name":"Bash","label":"Bash","kind":"shell","summary":"wc README.md","subagent":"01a2c476-91af-7af3-b777-99e4af76b053","output_chars":19,"preview":" 3  5 29 README.md\n","at":1798592436.4122},{"type":"ToolDelivered","call":"call_mock0018","from_transcript":true,"status":"ok","output_chars":121,"batch":1,"at":1798592436.441},{"type":"TokensUsed","key":"11904+42","input":11904,"output":42,"model":"gpt-6.3-astra","subagent":"01a2c476-91af-7af3-b777-99e4af76b053","kinds":{"fresh":11904,"output":42},"at":1798592436.497},{"type":"SubagentStarted","id":"01a2c476-93af-7211-9ca1-f78a59332f4a","role":"default","at":1798592436.5962},{"type":"TokensUsed","key":"63602+210","input":63602,"output":210,"context":13054,"cumulative":true,"model":"gpt-6.3-astra","kinds":{"fresh":13054,"output":42},"at":1798592437.119},{"type":"TurnEnded","key":"01a2c476-8c37-7431-a970-beb815436463","at":1798592437.3162},{"type":"HooksPassed","event":"Stop","at":1798592437.975},{"type":"TurnEnded","key":"01a2c476-8c37-7431-a970-beb815436463","from_transcript":true,"tentative":true,"at":1798592437.975},{"type":"TokensUsed","key":"42904+84","input":31000,"output":42,"model":"gpt-6.3-astra","subagent":"01a2c476-91af-7af3-b777-99e4af76b053","kinds":{"fresh":31000,"output":42},"at":1798592440.107},{"type":"SubagentStopped","id":"01a2c476-91af-7af3-b777-99e4af76b053","at":1798592440.1841},{"type":"PromptSubmitted","text":"ask the auditor again","key":"01a2c476-ba03-7e73-a283-8e9c7fb25353","at":1798592445.1162},{"type":"PromptSubmitted","text":"ask the auditor again","key":"01a2c476-ba03-7e73-a283-8e9c7fb25353","from_transcript":true,"at":1798592445.619},{"type":"HooksPassed","event":"UserPromptSubmit","at":1798592445.619},{"type":"ToolRequested","call":"call_mock0025","name":"collaborationfollowup_task","label":"collaborationfollowup_task","summary":"target=auditor message=look further","from_transcript":true,"detail":"target=auditor\nmessage=look further","turn":"01a2c476-ba03-7e73-a283-8e9c7fb25353","at":1798592445.793},{"type":"ToolStarted","call":"call_mock0025","name":"collaborationfollowup_task","label":"collaborationfollowup_task","summary":"target=auditor message=look further","detail":"target=auditor\nmessage=look further","turn":"01a2c476-ba03-7e73-a283-8e9c7fb25353","at":1798592445.8602},{"type":"ToolFinished","call":"call_mock0025","name":"collaborationfollowup_task","label":"collaborationfollowup_task","summary":"target=auditor message=look further","status":"ok","output_chars":0,"at":1798592445.9979},{"type":"ToolDelivered","call":"call_mock0025","from_transcript":true,"status":"ok","output_chars":0,"batch":1,"at":1798592446.019},{"type":"TokensUsed","key":"76722+252","input":76722,"output":252,"context":13120,"cumulative":true,"model":"gpt-6.3-astra","kinds":{"fresh":13120,"output":42},"at":1798592446.04},{"type":"TokensUsed","key":"90108+294","input":90108,"output":294,"context":13386,"cumulative":true,"model":"gpt-6.3-astra","kinds":{"fresh":13386,"output":42},"at":1798592446.57},{"type":"TurnEnded","key":"01a2c476-ba03-7e73-a283-8e9c7fb25353","at":1798592446.6282},{"type":"HooksPassed","event":"Stop","at":1798592447.258},{"type":"TurnEnded","key":"01a2c476-ba03-7e73-a283-8e9c7fb25353","from_transcript":true,"tentative":true,"at":1798592447.258},{"type":"ToolRequested","call":"call_mock0030","name":"Bash","label":"Bash","kind":"shell","summary":"touch audited","subagent":"01a2c476-91af-7af3-b777-99e4af76b053","from_transcript":true,"detail":"touch audited","turn":"01a2c476-bdad-7270-acb0-197f4115bb83","at":1798592448.924},{"type":"ToolStarted","call":"call_mock0030","name":"Bash","label":"Bash","kind":"shell","summary":"touch audited","subagent":"01a2c476-91af-7af3-b777-99e4af76b053","detail":"touch audited","turn":"01a2c476-bdad-7270-acb0-197f4115bb83","at":1798592449.0202},{"type":"PermissionAsked","name":"Bash","summary":"touch audited","at":1798592449.1242},{"type":"ToolFinished","call":"call_mock0030","from_transcript":true,"status":"ok","ran_from":1798592450.8979678,"at":1798592450.898},{"type":"ToolFinished","call":"call_mock0030","name":"Bash","label":"Bash","kind":"shell","summary":"touch audited","subagent":"01a2c476-91af-7af3-b777-99e4af76b053","output_chars":0,"at":1798592451.0282},{"type":"ToolDelivered","call":"call_mock0030","from_transcript":true,"status":"ok","output_chars":102,"batch":1,"at":1798592451.036},{"type":"TokensUsed","key":"55015+126","input":12111,"output":42,"model":"gpt-6.3-astra","subagent":"01a2c476-91af-7af3-b777-99e4af76b053","kinds":{"fresh":12111,"output":42},"at":1798592451.049},{"type":"TokensUsed","key":"67246+168","input":12231,"output":42,"model":"gpt-6.3-astra","subagent":"01a2c476-91af-7af3-b777-99e4af76b053","kinds":{"fresh":12231,"output":42},"at":1798592451.366},{"type":"SubagentStopped","id":"01a2c476-91af-7af3-b777-99e4af76b053","at":1798592451.433}]',2);
CREATE TABLE hooks (
        session INTEGER NOT NULL,
        number INTEGER NOT NULL,
        data TEXT NOT NULL,
        UNIQUE (session, number)
    );
CREATE TABLE last_batch (only INTEGER PRIMARY KEY, files TEXT NOT NULL);
INSERT INTO "last_batch" VALUES(1,'{"23616.36": 1798595292420200192, "23616.37": 1798595292681900032, "23616.38": 1798595294148199936, "23616.39": 1798595295656300032, "23616.40": 1798595296894299904, "23616.41": 1798595306716200192, "23616.42": 1798595307596199936, "23616.43": 1798595307916199936, "23616.44": 1798595308076800000, "23616.45": 1798595308236200192, "23616.46": 1798595308832199936, "23616.47": 1798595309258800128, "23616.48": 1798595309412199936, "23616.49": 1798595309596199936, "23616.50": 1798595310316199936, "23616.51": 1798595313184099840, "23616.52": 1798595318116199936, "23616.53": 1798595318860199936, "23616.54": 1798595318997900032, "23616.55": 1798595319628199936, "23616.56": 1798595322020199936, "23616.57": 1798595322124200192, "23616.58": 1798595324028199936, "23616.59": 1798595324433000192}');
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
INSERT INTO "sessions" VALUES(1,'01a2c476-4e0f-7880-8885-5df512d8359d','codex','/srv/demo/demo',{{pid}},{{pid}},'idle',1798592451.433,'-',1798592451.433,'{"branch": "", "title": "start the servers", "started_at": 1798592419.4202, "since": 1798592450.898, "turns": 3, "calls": 7, "context": 13386, "window": 258400, "percent": 5, "cost_usd": null, "limits": {}, "alert": null, "checkpoint": null, "follows_hooks": true}','{"id":"01a2c476-4e0f-7880-8885-5df512d8359d","agent":"codex","started_at":1798592419.4202,"updated_at":1798592451.433,"pid":{{pid}},"project":"/srv/demo/demo","branch":"","model":"gpt-6.3-astra","title":"start the servers","status_since":1798592450.898,"events":75,"sources":{"heard_until":1798592451.433,"recorded_until":1798592451.036,"heard_turn":3,"recorded_turn":3,"heard_from_start":true,"records_model":true},"turn":{"number":3,"started_at":1798592445.1162,"key":"01a2c476-ba03-7e73-a283-8e9c7fb25353","prompt":"ask the auditor again","hooked":true,"ended_at":1798592446.6282,"outcome":"done"},"stopped_at":1798592446.6282,"calls":7,"recent_calls":["call_mock0003","exec-823842b4-4766-457e-93f5-9dab26ffb633","call_mock0013","call_mock0015","call_mock0018","call_mock0025","call_mock0030"],"subagents":{"01a2c476-93af-7211-9ca1-f78a59332f4a":"default"},"input_tokens":157354,"output_tokens":462,"counted_input":90108,"counted_output":294,"context":13386,"window":258400,"attribution":{"tells_going_on":true,"has_transcript":true}}',1798592419.4202,2,18662524198074782,0);
CREATE TABLE tails (
        path TEXT NOT NULL,
        session INTEGER NOT NULL,
        kind TEXT NOT NULL,
        subagent TEXT NOT NULL,
        offset INTEGER NOT NULL, reads INTEGER NOT NULL DEFAULT 0, memory TEXT NOT NULL DEFAULT '{}', rests_after REAL, resting INTEGER NOT NULL DEFAULT 0,
        UNIQUE (session, path)
    );
INSERT INTO "tails" VALUES('/srv/demo/home/.codex/sessions/2026/12/30/rollout-2026-12-30T01-00-17-01a2c476-4e0f-7880-8885-5df512d8359d.jsonl',1,'transcript','',29425,1,'{"model":"gpt-6.3-astra","cwd":"/srv/demo/demo","turn":"01a2c476-de35-76f1-b42c-8c0287f419f7"}',NULL,0);
INSERT INTO "tails" VALUES('/srv/demo/home/.codex/sessions/2026/12/30/rollout-2026-12-30T01-00-34-01a2c476-91af-7af3-b777-99e4af76b053.jsonl',1,'transcript','01a2c476-91af-7af3-b777-99e4af76b053',14464,1,'{"model":"gpt-6.3-astra","cwd":"/srv/demo/demo","turn":"01a2c476-bdad-7270-acb0-197f4115bb83"}',1798592453.433,0);
INSERT INTO "tails" VALUES('/srv/demo/home/.codex/sessions/2026/12/30/rollout-2026-12-30T01-00-35-01a2c476-93af-7211-9ca1-f78a59332f4a.jsonl',1,'transcript','01a2c476-93af-7211-9ca1-f78a59332f4a',10563,1,'{"model":"gpt-6.3-astra","cwd":"/srv/demo/demo","turn":"01a2c476-96d7-7522-8c1c-123f9fb27a9d"}',NULL,0);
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
