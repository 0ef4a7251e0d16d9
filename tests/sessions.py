"""Sessions for tests: recorded ones, and made-up ones with exact times."""

import itertools
import json
import os
import time
from pathlib import Path

from hud.base import files, paths
from hud.feed.ingest import ingest_pending
from hud.history.report import report
from hud.history.store import History
from hud.services.session_report import spending_of
from hud.state.alerts import AlertSettings

RECORDINGS = Path(__file__).parent / "recordings"
_numbers = itertools.count()


def spool(payload, agent="claude", at=None, pid=None, origin="-", run="-"):
    """Write what the capture hook would, dated `at`."""
    data = payload if isinstance(payload, bytes) else json.dumps(payload).encode()
    path = Path(files.private_dir(paths.state("spool")), f"{os.getpid()}.{next(_numbers)}")
    path.write_bytes(f"hud1 {agent} {pid or os.getpid()} {origin} {run}\n".encode() + data + b"\0")
    when = time.time_ns() if at is None else int(at * 1e9)
    os.utime(path, ns=(when, when))
    return path


def recording(name, folder):
    """The payloads of "client/scenario", with its transcripts laid out under `folder` as they were."""
    source = RECORDINGS / name
    moved = (source / "hooks.jsonl").read_bytes().replace(b"/srv/demo", os.fsencode(folder))
    payloads = [json.loads(line) for line in moved.split(b"\n") if line]
    for path in {p.get(key) for p in payloads for key in ("transcript_path", "agent_transcript_path")} - {
        None
    }:
        if (recorded := source / Path(path).name).exists():
            Path(path).parent.mkdir(parents=True, exist_ok=True)
            Path(path).write_bytes(recorded.read_bytes().replace(b"/srv/demo", os.fsencode(folder)))
    return payloads


def report_of(session=None, settings=AlertSettings()):  # noqa: B008
    ingest_pending()
    with History() as history:
        shown = history.find(session)
        found = report(history, shown, settings, spending_of(history, shown))
        return found | {key: list(found[key]) for key in ("tools", "actors")}


def alert_kinds(session=None, **settings):
    return [alert["kind"] for alert in report_of(session, AlertSettings(**settings))["alerts"]]


class Claude:
    """Speaks for a Claude Code session. Its clock moves only when told."""

    def __init__(self, project, session="session-1", pid=None):
        self.project, self.session, self.pid = project, session, pid
        self.transcript = project.parent / f"{session}.jsonl"
        self.now, self.turn, self._calls = time.time() - 100, 0, itertools.count(1)

    def payload(self, event, **fields):
        common = {
            "session_id": self.session,
            "cwd": str(self.project),
            "transcript_path": str(self.transcript),
        }
        return common | {"hook_event_name": event, "prompt_id": f"turn-{self.turn}", **fields}

    def send(self, event, after=0.001, **fields):
        self.now += after
        spool(self.payload(event, **fields), at=self.now, pid=self.pid)

    def record(self, **fields):
        stamp = time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(self.now)) + f"{self.now % 1:.6f}"[1:] + "Z"
        with self.transcript.open("a") as file:
            file.write(json.dumps({"timestamp": stamp, "promptId": f"turn-{self.turn}", **fields}) + "\n")

    def prompt(self, text="Go on"):
        self.turn += 1
        self.send("UserPromptSubmit", prompt=text)

    def start(self, tool="Bash", extra=None, **tool_input):
        call = {"tool_name": tool, "tool_input": tool_input, "tool_use_id": f"call-{next(self._calls)}"}
        self.send("PreToolUse", **call, **extra or {})
        return call

    def finish(self, call, output="", before=0.0, runs=0.01, after=0.0, failed=False):
        """`before` and `after` are the seconds that other hooks hold the call up."""
        event, result = ("PostToolUseFailure", "error") if failed else ("PostToolUse", "tool_response")
        self.send(event, before + runs, **call, **{result: output}, duration_ms=runs * 1000)
        self.send("PostToolBatch", after + 0.001, tool_calls=[call | {"tool_response": output}])

    def call(self, command="true", **how):
        self.finish(call := self.start(command=command), **how)
        return call

    def hook_ran(self, command, kind="hook_success", event="PreToolUse", call="", **fields):
        about = {"type": kind, "hookEvent": event, "toolUseID": call, "command": command}
        self.now += 0.001
        self.record(type="attachment", attachment={"durationMs": 10, "exitCode": 0, **about, **fields})

    def used(self, message, tokens):
        usage = {"input_tokens": tokens, "output_tokens": 5}
        self.record(type="assistant", message={"id": message, "model": "some-model", "usage": usage})

    def configure(self, **commands):
        """Give the user hooks, a list of commands for each event. Returns the settings file."""
        groups = {
            e: [{"hooks": [{"type": "command", "command": c}]} for c in cs] for e, cs in commands.items()
        }
        path = Path.home() / ".claude" / "settings.json"
        path.parent.mkdir(exist_ok=True)
        path.write_text(json.dumps({"hooks": groups}))
        return path
