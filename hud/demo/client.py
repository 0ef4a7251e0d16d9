"""Stands in for Claude Code: fires the configured hooks, times them, and keeps a transcript as it does."""

import json
import os
import subprocess
import time
import uuid
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from typing import Any

from hud.agents.claude import rules, setup
from hud.agents.replies import Reading
from hud.base.text import estimate_tokens

WINDOW = 16_000  # of the scripted model, whose tokens are the conversation's characters / 4
KEPT_OF_LONG_TEXT = 2000

Result = tuple[str, dict[str, Any]]  # what the model gets, and the tool's own record


class ToolFailed(Exception):
    pass


class Client:
    def __init__(self, project: str, pid: int, pace: float) -> None:
        self.project, self._pid, self._pace = project, pid, pace
        self._id, self._turn = str(uuid.uuid4()), ""
        self._transcript = os.path.expanduser(f"~/transcripts/{self._id}.jsonl")
        self._characters = 0
        self._subagent: dict[str, str] = {}
        os.makedirs(os.path.dirname(self._transcript), exist_ok=True)
        with open(setup.user_file(), "rb") as settings:
            self._groups = json.load(settings)["hooks"]

    def start(self) -> None:
        self._fire("SessionStart", source="startup", model="scripted")

    def prompt(self, words: str) -> None:
        self.pause(1)
        self._turn = str(uuid.uuid4())
        self._characters += len(words)
        self._fire("UserPromptSubmit", prompt=words)

    def stop(self) -> None:
        self._think("Done.")
        if any(reply.decision == "deny" for reply in self._fire("Stop", stop_hook_active=False)):
            self._think("That is for the next turn.")
            self._fire("Stop", stop_hook_active=True)

    def pause(self, seconds: float) -> None:
        time.sleep(seconds * self._pace)

    def ask(self, tool: str, arguments: dict[str, Any]) -> None:
        self._fire("PermissionRequest", tool_name=tool, tool_input=arguments)

    def begin(self, tool: str, arguments: dict[str, Any]) -> tuple[dict[str, Any], str]:
        """The call, and why a hook refused it."""
        self._think(json.dumps(arguments))
        call = {"tool_name": tool, "tool_input": arguments, "tool_use_id": uuid.uuid4().hex}
        refused = any(reply.decision == "deny" for reply in self._fire("PreToolUse", **call))
        return call, f"PreToolUse:{tool} hook error: refused" * refused

    def call(
        self, tool: str, arguments: dict[str, Any], work: Callable[[], Result], asks: bool = False
    ) -> None:
        call, output = self.begin(tool, arguments)
        is_error = bool(output)
        if not output:
            if asks:
                self.ask(tool, arguments)
                self.pause(3)
                self._record(type="call-started", toolUseId=call["tool_use_id"])
            outcome: dict[str, Any]
            started = time.perf_counter()
            try:
                output, response = work()
                event, outcome = "PostToolUse", {"tool_response": response}
            except ToolFailed as failure:
                output, is_error = str(failure), True
                event, outcome = "PostToolUseFailure", {"error": output}
            self._fire(event, **call, **outcome, duration_ms=(time.perf_counter() - started) * 1000)
        self._fire("PostToolBatch", tool_calls=[call | {"tool_response": output}])
        if not self._subagent:
            self._characters += len(output)
            block = {"type": "tool_result", "tool_use_id": call["tool_use_id"], "is_error": is_error}
            self._record(type="user", message={"content": [block | {"content": output}]})

    def delegate(self, role: str, task: str, steps: Callable[[], object]) -> None:
        def work() -> Result:
            id = uuid.uuid4().hex[:8]
            self._subagent = {"agent_id": id, "agent_type": role}
            self._fire("SubagentStart")
            steps()
            self._fire("SubagentStop")
            self._subagent = {}
            return "Found them.", {"agentId": id}

        self.call("Agent", {"description": task, "subagent_type": role}, work)

    def _think(self, said: str) -> None:
        self.pause(0.5)
        if not self._subagent:
            usage = {
                "input_tokens": estimate_tokens(self._characters),
                "output_tokens": estimate_tokens(len(said)),
            }
            self._record(
                type="assistant", message={"id": uuid.uuid4().hex, "model": "scripted", "usage": usage}
            )
            self._characters += len(said)

    def _fire(self, event: str, **fields: Any) -> list[Reading]:
        payload = {
            "session_id": self._id,
            "cwd": self.project,
            "transcript_path": self._transcript,
            "prompt_id": self._turn,
            "context_window": {"context_window_size": WINDOW},
            "hook_event_name": event,
        }
        commands = [
            hook["command"]
            for group in self._groups.get(event, ())
            if "tool_name" not in fields or rules.matches(group.get("matcher", ""), fields["tool_name"])
            for hook in group["hooks"]
        ]
        with ThreadPoolExecutor(len(commands) or 1) as pool:  # the hooks of one event start together
            return list(
                pool.map(lambda command: self._run(command, payload | self._subagent | fields), commands)
            )

    def _run(self, command: str, payload: dict[str, Any]) -> Reading:
        event, started = payload["hook_event_name"], time.perf_counter()
        done = subprocess.run(
            ["sh", "-c", command],
            input=json.dumps(payload),
            cwd=self.project,
            env=os.environ | {"CLAUDE_PID": str(self._pid), "CLAUDE_CODE_SESSION_ATTENDED": "0"},
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            check=False,
        )
        took_ms = (time.perf_counter() - started) * 1000
        reading = rules.read_reply(event, done.returncode, done.stdout, done.stderr)
        told = (
            f"<persisted-output>{reading.injected[:KEPT_OF_LONG_TEXT]}" if reading.cut else reading.injected
        )
        self._characters += len(told)
        if done.returncode or done.stdout:  # a hook that passes in silence leaves no record
            about = {
                "type": "hook_non_blocking_error" if done.returncode else "hook_success",
                "hookEvent": event,
                "toolUseID": payload.get("tool_use_id", ""),
                "command": command,
                "durationMs": took_ms,
                "exitCode": done.returncode,
            }
            streams = {"stdout": done.stdout, "stderr": done.stderr, "content": told}
            self._record(type="attachment", attachment=about | streams)
        return reading

    def _record(self, **fields: Any) -> None:
        row = {"timestamp": datetime.now(UTC).isoformat(), "promptId": self._turn, **fields}
        with open(self._transcript, "a", encoding="utf-8") as transcript:
            transcript.write(json.dumps(row) + "\n")
