"""OpenCode's database for tests: that of a recorded day, or one with made-up rows."""

import itertools
import json
import sqlite3
import time
from pathlib import Path

DAY = Path(__file__).with_name("opencode_day")
RECORDED_FOLDER = "/srv/demo"


class Store:
    """A writer, with OpenCode's own tables and journal mode."""

    def __init__(self, home, project):
        self.path = home / ".local/share/opencode/opencode.db"
        self.path.parent.mkdir(parents=True)
        self.project = project
        self.now = int(time.time() - 600) * 1000
        self.connection = sqlite3.connect(self.path, isolation_level=None, timeout=0)
        self.connection.execute("PRAGMA journal_mode = WAL")
        self.connection.execute("PRAGMA synchronous = OFF")
        self._ids = itertools.count(1000)
        self._statements = self._moved((DAY / "opencode.sql").read_text()).splitlines()
        self._run("CREATE")

    def add_day(self):
        """Returns the plugin's payloads."""
        self._run("INSERT")
        return [json.loads(line) for line in self._moved((DAY / "hooks.jsonl").read_text()).splitlines()]

    def session(self, id, parent=None, title="New session - today"):
        columns = "id, project_id, parent_id, slug, directory, title, version, time_created, time_updated"
        values = [id, "project", parent, id, str(self.project), title, "1.19.5", self.now, self.now]
        self.connection.execute(f"INSERT INTO session ({columns}) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", values)

    def prompt(self, session, text, after_ms=1000, **more):
        return self.message(session, "user", [{"type": "text", "text": text, **more}], after_ms)

    def response(self, session, *parts, input=1000, tokens=None, after_ms=1000, is_over=True, **more):
        tokens = tokens or {"total": input + 10, "input": input, "output": 10}
        steps = [{"type": "step-start"}, *parts, {"type": "step-finish", "tokens": tokens}]
        finish = "tool-calls" if any(part["type"] == "tool" for part in parts) else "stop"
        id = self.message(session, "assistant", steps, after_ms, modelID="mock", finish=finish, **more)
        if is_over:
            self.complete(id)
        return id

    def call(self, tool, output="", call="call_0", metadata=None, **input):
        """A part for the next response."""
        times = {"start": self.now + 1100, "end": self.now + 1200}
        state = {"status": "completed", "input": input, "output": output, "metadata": metadata, "time": times}
        return {"type": "tool", "tool": tool, "callID": call, "state": state}

    def complete(self, message):
        self.now += 500
        update = "UPDATE message SET data = json_set(data, '$.time.completed', ?) WHERE id = ?"
        self.connection.execute(update, [self.now, message])

    def message(self, session, role, parts, after_ms=1000, **fields):
        self.now += after_ms
        id = f"msg_{next(self._ids)}"
        data = json.dumps({"role": role, "time": {"created": self.now}, **fields})
        self.connection.execute("INSERT INTO message VALUES (?, ?, ?3, ?3, ?)", [id, session, self.now, data])
        for part in parts:
            row = [f"prt_{next(self._ids)}", id, session, self.now, json.dumps(part)]
            self.connection.execute("INSERT INTO part VALUES (?, ?, ?, ?4, ?4, ?)", row)
        return id

    def fork(self, session, id):
        """As OpenCode does it: the copies have new ids and their old times."""
        self.now += 1000
        self.session(id)
        self.connection.execute(
            "INSERT INTO message SELECT id || ?2, ?2, time_created, time_updated, data FROM message"
            " WHERE session_id = ?1",
            [session, id],
        )
        self.connection.execute(
            "INSERT INTO part SELECT id || ?2, message_id || ?2, ?2, time_created, time_updated, data"
            " FROM part WHERE session_id = ?1",
            [session, id],
        )

    def _moved(self, text):
        text = text.replace(f"{RECORDED_FOLDER}/home/.local/share/opencode", str(self.path.parent))
        return text.replace(f"{RECORDED_FOLDER}/demo", str(self.project))

    def _run(self, verb):
        self.connection.executescript("\n".join(line for line in self._statements if line.startswith(verb)))
