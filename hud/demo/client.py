"""Stands in for Claude Code: fires the configured hooks, times them, and keeps a transcript as it does."""

import json
import os
import subprocess
import time
import uuid
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from functools import partial
from typing import Any, NamedTuple

from hud.agents.claude.client import CLIENT as CLAUDE
from hud.agents.claude_style.subagents import transcript as subagent_transcript
from hud.base.text import estimate_tokens
from hud.hookconfig.replies import HookVerdict

WINDOW = 16_000  # of the scripted model, whose tokens are the conversation's characters / 4
KEPT_OF_LONG_TEXT = 2000

# Pauses in seconds, long enough to watch each state.
_TYPING = 1
_THINKING = 0.5
_DECIDING = 3

Call = dict[str, Any]  # the fields that name a tool call in a payload


class Result(NamedTuple):
    output: str  # what the model gets
    response: dict[str, Any]  # the tool's own record
    is_error: bool = False


class Client:
    def __init__(self, project: str, pid: int, pace: float) -> None:
        self.project = project
        self._pid = pid
        self._pace = pace
        self._id = str(uuid.uuid4())
        self._turn = ""
        self._transcript = os.path.expanduser(f"~/transcripts/{self._id}.jsonl")
        self._characters = 0
        self._subagent: dict[str, str] = {}
        os.makedirs(os.path.dirname(self._transcript), exist_ok=True)
        with open(CLAUDE.setup.user_file(), "rb") as settings:
            self._groups = json.load(settings)["hooks"]

    def start(self) -> None:
        self._fire("SessionStart", source="startup", model="scripted")

    def prompt(self, words: str) -> None:
        self.pause(_TYPING)
        self._turn = str(uuid.uuid4())
        self._characters += len(words)
        self._fire("UserPromptSubmit", prompt=words)

    def stop(self) -> None:
        self._think("Done.")
        if _any_denies(self._fire("Stop", stop_hook_active=False)):
            self._think("That is for the next turn.")
            self._fire("Stop", stop_hook_active=True)

    def pause(self, seconds: float) -> None:
        time.sleep(seconds * self._pace)

    def leave_waiting(self, tool: str, arguments: dict[str, Any]) -> None:
        """Begin a call, and ask for a permission that never comes."""
        self._fire("PreToolUse", **self._plan_call(tool, arguments))
        self._fire("PermissionRequest", tool_name=tool, tool_input=arguments)

    def call(
        self, tool: str, arguments: dict[str, Any], work: Callable[[], Result], asks: bool = False
    ) -> None:
        call = self._plan_call(tool, arguments)
        if _any_denies(self._fire("PreToolUse", **call)):
            result = Result(f"PreToolUse:{tool} hook error: refused", {}, is_error=True)
        else:
            if asks:
                self._get_permission(call)
            result = self._perform(call, work)
        self._hand_to_model(call, result)

    def delegate(self, role: str, task: str, steps: Callable[[], object]) -> None:
        def work() -> Result:
            id = uuid.uuid4().hex[:8]
            self._subagent = {"agent_id": id, "agent_type": role}
            self._fire("SubagentStart")
            steps()
            self._fire("SubagentStop")
            self._subagent = {}
            return Result("Found them.", {"agentId": id})

        self.call("Agent", {"description": task, "subagent_type": role}, work)

    def _plan_call(self, tool: str, arguments: dict[str, Any]) -> Call:
        self._think(json.dumps(arguments))
        return {"tool_name": tool, "tool_input": arguments, "tool_use_id": uuid.uuid4().hex}

    def _get_permission(self, call: Call) -> None:
        self._fire("PermissionRequest", tool_name=call["tool_name"], tool_input=call["tool_input"])
        self.pause(_DECIDING)
        self._record(type="call-started", toolUseId=call["tool_use_id"])

    def _perform(self, call: Call, work: Callable[[], Result]) -> Result:
        started = time.perf_counter()
        result = work()
        took_ms = _ms_since(started)
        if result.is_error:
            self._fire("PostToolUseFailure", **call, error=result.output, duration_ms=took_ms)
        else:
            self._fire("PostToolUse", **call, tool_response=result.response, duration_ms=took_ms)
        return result

    def _hand_to_model(self, call: Call, result: Result) -> None:
        if not self._subagent:
            self._characters += len(result.output)
        block = {
            "type": "tool_result",
            "tool_use_id": call["tool_use_id"],
            "is_error": result.is_error,
            "content": result.output,
        }
        self._record(type="user", message={"content": [block]})

    def _think(self, said: str) -> None:
        self.pause(_THINKING)
        if self._subagent:
            return
        usage = {
            "input_tokens": estimate_tokens(self._characters),
            "output_tokens": estimate_tokens(len(said)),
        }
        self._record(type="assistant", message={"id": uuid.uuid4().hex, "model": "scripted", "usage": usage})
        self._characters += len(said)

    def _fire(self, event: str, **fields: Any) -> list[HookVerdict]:
        payload = {
            "session_id": self._id,
            "cwd": self.project,
            "transcript_path": self._transcript,
            "prompt_id": self._turn,
            "context_window": {"context_window_size": WINDOW},
            "hook_event_name": event,
            **self._subagent,
            **fields,
        }
        commands = self._commands(event, fields.get("tool_name"))
        with ThreadPoolExecutor(len(commands) or 1) as pool:  # the hooks of one event start together
            return list(pool.map(partial(self._run, payload), commands))

    def _commands(self, event: str, tool: str | None) -> list[str]:
        commands = []
        for group in self._groups.get(event, ()):
            if tool is None or CLAUDE.rules.matches(group.get("matcher", ""), tool):
                commands += [hook["command"] for hook in group["hooks"]]
        return commands

    def _run(self, payload: dict[str, Any], command: str) -> HookVerdict:
        event = payload["hook_event_name"]
        started = time.perf_counter()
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
        took_ms = _ms_since(started)
        verdict = CLAUDE.rules.read_reply(event, done.returncode, done.stdout, done.stderr)
        told = verdict.injected
        if verdict.cut:
            told = f"<persisted-output>{told[:KEPT_OF_LONG_TEXT]}"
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
        return verdict

    def _record(self, **fields: Any) -> None:
        row = {"timestamp": datetime.now(UTC).isoformat(), "promptId": self._turn, **fields}
        path = self._transcript
        if self._subagent:
            path = subagent_transcript(path, self._subagent["agent_id"], finished=False).path
            os.makedirs(os.path.dirname(path), exist_ok=True)
        with open(path, "a", encoding="utf-8") as transcript:
            transcript.write(json.dumps(row) + "\n")


def _any_denies(verdicts: list[HookVerdict]) -> bool:
    return any(verdict.decision == "deny" for verdict in verdicts)


def _ms_since(started: float) -> float:
    return (time.perf_counter() - started) * 1000
