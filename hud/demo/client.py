"""Stands in for Claude Code."""

import copy
import json
import os
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, NamedTuple

from hud.agents.claude_style.subagents import transcript as subagent_transcript
from hud.demo import sample
from hud.demo.stand_in import MODEL, STARTUP, WINDOW, HookRun, StandIn, append, ms_since, new_id, now

KEPT_OF_LONG_TEXT = 2000

# Pauses in seconds, long enough to watch each state.
_TYPING = 1
_DECIDING = 2

Call = dict[str, Any]  # the fields that name a tool call in a payload
Steps = Callable[["Client"], object]


class Result(NamedTuple):
    output: str  # what the model gets
    response: dict[str, Any]  # the tool's own record
    is_error: bool = False


class Client(StandIn):
    agent = "claude"
    transcripts = "~/.claude/projects/demo"

    def __init__(self, project: str, pace: float) -> None:
        super().__init__(project, pace)
        self.call_id = ""  # of the latest call
        self._variables = {"CLAUDE_PID": str(os.getpid()), "CLAUDE_CODE_SESSION_ATTENDED": "0"}
        self._file = self._transcript  # a subagent has its own
        self._last_row: str | None = None
        self._subagent: dict[str, str] = {}

    def start(self) -> None:
        self._fire("SessionStart", source="startup")

    def prompt(self, words: str, title: str = "") -> None:
        self.pause(_TYPING)
        self._submit(words, origin={"kind": "human"}, promptSource="typed")
        if title:
            append(self._file, {"type": "ai-title", "aiTitle": title, "sessionId": self._id})

    def notify(self, **fields: str) -> None:
        """Wake the agent with the end of background work."""
        tags = "".join("<{0}>{1}</{0}>\n".format(name.replace("_", "-"), fields[name]) for name in fields)
        words = f"<task-notification>\n{tags}</task-notification>"
        queued = {"type": "queue-operation", "operation": "enqueue", "timestamp": now(), "content": words}
        append(self._file, queued)
        self._submit(words, origin={"kind": "task-notification"}, promptSource="system")

    def stop(self, reply: str, when_sent_back: str = "") -> None:
        if objections := self._try_to_stop(reply, again=False):
            feedback = "\n".join(["Stop hook feedback:", *objections])
            self._record(type="user", isMeta=True, message={"role": "user", "content": feedback})
            self._try_to_stop(when_sent_back or reply, again=True)
        self._record(type="system", subtype="turn_duration")

    def call(
        self, tool: str, arguments: dict[str, Any], work: Callable[[], Result], asks: bool = False
    ) -> None:
        call = self._plan_call(tool, arguments)
        if _objections(self._fire("PreToolUse", **call)):
            result = Result(f"PreToolUse:{tool} hook error: refused", {}, is_error=True)
        else:
            if asks:
                self._fire("PermissionRequest", tool_name=tool, tool_input=arguments)
                self.pause(_DECIDING)
            result = self._perform(call, work)
        self._hand_to_model(call, result)

    def leave_waiting(self, tool: str, arguments: dict[str, Any]) -> None:
        """Begin a call, and ask for an answer that never comes."""
        self._fire("PreToolUse", **self._plan_call(tool, arguments))
        self._fire("PermissionRequest", tool_name=tool, tool_input=arguments)

    def leave_running(self, tool: str, arguments: dict[str, Any]) -> None:
        self._fire("PreToolUse", **self._plan_call(tool, arguments))
        self._note_start()

    def delegate(self, role: str, task: str, steps: Steps, reply: str) -> None:
        def work() -> Result:
            subagent = self._start_subagent(role, task)
            steps(subagent)
            subagent._answer({"type": "text", "text": reply}, "end_turn")
            subagent._fire("SubagentStop", stop_hook_active=False, last_assistant_message=reply)
            content = [{"type": "text", "text": reply}]
            id = subagent._subagent["agent_id"]
            return Result(reply, {"status": "completed", "agentId": id, "content": content})

        self.call("Agent", _delegation(role, task, background=False), work)

    def launch(self, role: str, task: str, steps: Steps, threads: ThreadPoolExecutor) -> Future[object]:
        """Start a subagent in the background. After its steps it is still at work."""
        launched = []

        def work() -> Result:
            subagent = self._start_subagent(role, task)
            launched.append(threads.submit(steps, subagent))
            id = subagent._subagent["agent_id"]
            response = {"isAsync": True, "status": "async_launched", "agentId": id, "description": task}
            return Result("Async agent launched successfully.", response)

        self.call("Agent", _delegation(role, task, background=True), work)
        return launched[0]

    def _start_subagent(self, role: str, task: str) -> "Client":
        id = f"a{os.urandom(8).hex()}"
        subagent = copy.copy(self)
        subagent._subagent = {"agent_id": id, "agent_type": role}
        subagent._file = subagent_transcript(self._transcript, id, finished=False).path
        subagent._last_row = None
        subagent._context = STARTUP // 2  # it has fewer tools
        subagent._cached = 0
        subagent._tell(task)
        meta = {"agentType": role, "description": task, "toolUseId": self.call_id}
        sample.write(f"{subagent._file.removesuffix('.jsonl')}.meta.json", json.dumps(meta))
        subagent._fire("SubagentStart")
        subagent._record(type="user", message={"role": "user", "content": task})
        return subagent

    def _submit(self, words: str, **source: Any) -> None:
        self._begin_turn(words)
        self._fire("UserPromptSubmit", prompt=words)
        self._record(type="user", message={"role": "user", "content": words}, **source)

    def _try_to_stop(self, reply: str, again: bool) -> list[str]:
        self._answer({"type": "text", "text": reply}, "end_turn")
        runs = self._fire("Stop", stop_hook_active=again, last_assistant_message=reply)
        times = [{"command": run.command, "durationMs": run.took_ms} for run in runs]
        objections = _objections(runs)
        self._record(type="system", subtype="stop_hook_summary", hookInfos=times, hookErrors=objections)
        return objections

    def _plan_call(self, tool: str, arguments: dict[str, Any]) -> Call:
        self.call_id = f"toolu_{os.urandom(12).hex()}"
        self._answer({"type": "tool_use", "id": self.call_id, "name": tool, "input": arguments}, "tool_use")
        return {"tool_name": tool, "tool_input": arguments, "tool_use_id": self.call_id}

    def _note_start(self) -> None:
        append(self._file, {"type": "call-started", "toolUseId": self.call_id, "timestamp": now()})

    def _perform(self, call: Call, work: Callable[[], Result]) -> Result:
        self._note_start()
        started = time.perf_counter()
        result = work()
        took_ms = ms_since(started)
        if result.is_error:
            self._fire("PostToolUseFailure", **call, error=result.output, duration_ms=took_ms)
        else:
            self._fire("PostToolUse", **call, tool_response=result.response, duration_ms=took_ms)
        return result

    def _hand_to_model(self, call: Call, result: Result) -> None:
        self._tell(result.output or "(no output)")
        block = {
            "type": "tool_result",
            "tool_use_id": call["tool_use_id"],
            "is_error": result.is_error,
            "content": result.output,
        }
        own_record = result.response or f"Error: {result.output}"
        self._record(type="user", message={"role": "user", "content": [block]}, toolUseResult=own_record)

    def _answer(self, block: dict[str, Any], stop_reason: str) -> None:
        tokens = self._think(json.dumps(block))
        message = {
            "id": new_id(),
            "role": "assistant",
            "model": MODEL,
            "content": [block],
            "stop_reason": stop_reason,
            "usage": {
                "input_tokens": 0,
                "cache_read_input_tokens": tokens.cached,
                "cache_creation_input_tokens": tokens.input - tokens.cached,
                "output_tokens": tokens.output,
            },
        }
        self._record(type="assistant", message=message)

    def _fire(self, event: str, **fields: Any) -> list[HookRun]:
        common = {
            "prompt_id": self._turn,
            "permission_mode": "default",
            "model": MODEL,
            "context_window": {"context_window_size": WINDOW},
        }
        runs = self._run_hooks(event, common | self._subagent | fields)
        for run in runs:
            if run.done.returncode or run.done.stdout:  # a hook that passes in silence leaves no record
                self._record_hook(event, fields.get("tool_use_id", ""), run)
        return runs

    def _record_hook(self, event: str, call_id: str, run: HookRun) -> None:
        told = run.verdict.injected
        if run.verdict.cut:
            told = f"<persisted-output>{told[:KEPT_OF_LONG_TEXT]}"
        self._tell(told)
        attachment = {
            "type": "hook_non_blocking_error" if run.done.returncode else "hook_success",
            "hookEvent": event,
            "toolUseID": call_id,
            "command": run.command,
            "durationMs": run.took_ms,
            "exitCode": run.done.returncode,
            "stdout": run.done.stdout,
            "stderr": run.done.stderr,
            "content": told,
        }
        self._record(type="attachment", attachment=attachment)

    def _record(self, **fields: Any) -> None:
        id = new_id()
        row = {"parentUuid": self._last_row, "uuid": id, "timestamp": now(), "promptId": self._turn}
        if self._subagent:
            fields |= {"isSidechain": True, "agentId": self._subagent["agent_id"]}
        append(self._file, row | {"sessionId": self._id, "cwd": self.project} | fields)
        self._last_row = id


def _delegation(role: str, task: str, background: bool) -> dict[str, Any]:
    return {"description": task, "prompt": task, "subagent_type": role, "run_in_background": background}


def _objections(runs: list[HookRun]) -> list[str]:
    return [run.verdict.injected for run in runs if run.verdict.decision == "deny"]
