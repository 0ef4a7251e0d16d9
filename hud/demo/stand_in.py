"""What every scripted client does: it fires the configured hooks, times them, and keeps a transcript."""

import json
import os
import subprocess
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from functools import partial
from typing import Any, NamedTuple

from hud import agents
from hud.hookconfig.replies import HookVerdict

MODEL = "scripted"
WINDOW = 60_000
# The demo's settings price that model like a middling real one.
PRICES = f"""\
[[prices.models]]
name = "{MODEL}"
input = 3
output = 15
cache_read = 0.3
cache_write = 3.75
"""
STARTUP = 14_200  # tokens of system prompt, tools and instructions

_CHARACTERS_PER_TOKEN = 3  # as real tokenizers do with code
_WRAPPING = 12  # tokens around each message
_THINKING = 0.25  # seconds


class HookRun(NamedTuple):
    command: str
    done: subprocess.CompletedProcess[str]
    took_ms: int
    verdict: HookVerdict


class Tokens(NamedTuple):
    input: int
    cached: int  # of those
    output: int


class StandIn:
    """One session. Each needs a process of its own, or hud takes it for the successor of another."""

    agent: str
    transcripts: str  # the folder

    def __init__(self, project: str, pace: float) -> None:
        self.project = project
        self._pace = pace
        self._id = new_id()
        self._turn = ""
        self._context = STARTUP
        self._cached = 0
        self._transcript = os.path.expanduser(f"{self.transcripts}/{self._id}.jsonl")
        self._variables: dict[str, str] = {}
        client = agents.client(self.agent)
        self._rules = client.rules
        with open(client.setup.user_file(), "rb") as settings:
            self._groups = json.load(settings)["hooks"]

    def pause(self, seconds: float) -> None:
        time.sleep(seconds * self._pace)

    def _begin_turn(self, words: str) -> None:
        self._turn = new_id()
        self._tell(words)

    def _think(self, said: str) -> Tokens:
        self.pause(_THINKING)
        tokens = Tokens(self._context, self._cached, _tokens_of(said))
        self._cached = self._context
        self._context += tokens.output
        return tokens

    def _tell(self, words: str) -> None:
        """Add them to the model's context."""
        if words:
            self._context += _tokens_of(words)

    def _run_hooks(self, event: str, fields: dict[str, Any]) -> list[HookRun]:
        payload = {
            "session_id": self._id,
            "transcript_path": self._transcript,
            "cwd": self.project,
            "hook_event_name": event,
            **fields,
        }
        commands = self._commands(event, fields.get("tool_name"))
        with ThreadPoolExecutor(len(commands) or 1) as pool:  # the hooks of one event start together
            return list(pool.map(partial(self._run_hook, payload), commands))

    def _commands(self, event: str, tool: str | None) -> list[str]:
        commands = []
        for group in self._groups.get(event, ()):
            if tool is None or self._rules.matches(group.get("matcher", ""), tool):
                commands += [hook["command"] for hook in group["hooks"]]
        return commands

    def _run_hook(self, payload: dict[str, Any], command: str) -> HookRun:
        started = time.perf_counter()
        done = subprocess.run(
            ["sh", "-c", command],
            input=json.dumps(payload),
            cwd=self.project,
            env=os.environ | self._variables,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            check=False,
        )
        took_ms = ms_since(started)
        event = payload["hook_event_name"]
        verdict = self._rules.read_reply(event, done.returncode, done.stdout, done.stderr)
        return HookRun(command, done, took_ms, verdict)


def _tokens_of(words: str) -> int:
    return len(words) // _CHARACTERS_PER_TOKEN + _WRAPPING


def append(path: str, row: dict[str, Any]) -> None:
    os.makedirs(os.path.dirname(path), exist_ok=True)
    with open(path, "a", encoding="utf-8") as transcript:
        transcript.write(json.dumps(row, separators=(",", ":")) + "\n")


def new_id() -> str:
    return str(uuid.uuid4())


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def ms_since(started: float) -> int:
    return round((time.perf_counter() - started) * 1000)
