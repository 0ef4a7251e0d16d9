"""A made-up Claude Code session with the shapes and sizes of a real one."""

import json
import os
import time
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from itertools import count, islice
from pathlib import Path
from typing import Any

from hud.base import files, paths, spool

Json = dict[str, Any]

CALLS_PER_TURN = 20
SOURCE = "".join(f"def step_{n}(value):\n    return transform(value, scale={n})\n\n" for n in range(30))
TEST_OUTPUT = "".join(f"tests/test_module_{n}.py ........ [{n * 10:3}%]\n" for n in range(10))
_NOTIFICATION = "<task-notification>\n<task-id>{}</task-id>\n<status>completed</status>\n</task-notification>"


def payloads(session: str, project: Path, number: int) -> Iterator[bytes]:
    """That many payloads: turns of reads, edits and commands, three events a call."""
    return _encoded(session, project, islice(_events(project), number))


def one_turn(session: str, project: Path, calls: int, subagents: int) -> Iterator[bytes]:
    """A turn of that many commands, which are the subagents' if it has some. Each of those wakes it up."""

    def commands(numbers: range, about: Json) -> Iterator[Json]:
        for number in numbers:
            name, tool_input, response, _ = _call(3 * number + 2, "")
            call = {"tool_name": name, "tool_input": tool_input, "tool_use_id": f"toolu_{number}", **about}
            yield {"hook_event_name": "PreToolUse", **call}
            yield {"hook_event_name": "PostToolUse", **call, "tool_response": response, "duration_ms": 0}

    def events() -> Iterator[Json]:
        yield {"hook_event_name": "UserPromptSubmit", "prompt": "Do it all"}
        if not subagents:
            yield from commands(range(calls), {})
        for number in range(subagents):
            id = f"agent{number}"
            about = {"agent_id": id, "agent_type": "Explore"}
            call = {"tool_name": "Agent", "tool_input": {"description": f"Part {number}"}, "tool_use_id": id}
            yield {"hook_event_name": "PreToolUse", **call}
            yield {
                "hook_event_name": "PostToolUse",
                **call,
                "tool_response": {"isAsync": True, "agentId": id},
            }
            yield {"hook_event_name": "SubagentStart", **about}
            yield {"hook_event_name": "Stop"}
            yield from commands(range(number, calls, subagents), about)
            yield {"hook_event_name": "SubagentStop", **about}
            yield {"hook_event_name": "UserPromptSubmit", "prompt": _NOTIFICATION.format(id)}
        yield {"hook_event_name": "Stop"}

    return _encoded(session, project, events())


def _encoded(session: str, project: Path, events: Iterable[Json]) -> Iterator[bytes]:
    common = {"session_id": session, "cwd": str(project), "transcript_path": f"{project}/{session}.jsonl"}
    common |= {"permission_mode": "default", "model": "bench"}
    return (json.dumps(common | event).encode() for event in events)


def fill_spool(events: Iterable[bytes]) -> None:
    """As the capture hook would, without a process for each."""
    folder = files.private_dir(paths.state("spool"))
    for event in events:
        now = time.time_ns()
        path = Path(folder, f"{os.getpid()}.{now}")
        path.write_bytes(b"hud1 claude %d - -\n%s\0" % (os.getpid(), event))
        os.utime(path, ns=(now, now))
    spool.wake_reader("")


class Session:
    """The same work as the default install sees it: two hooks a call, and a transcript that grows."""

    def __init__(self, id: str, project: Path) -> None:
        self._transcript = project / f"{id}.jsonl"
        self._common = {"session_id": id, "cwd": str(project), "transcript_path": str(self._transcript)}
        self._events = _events(project)

    def advance(self) -> None:
        """One hook's event, after the records that come before it."""
        event = next(self._events)
        if event["hook_event_name"] == "PostToolBatch":
            _append(self._transcript, _result(event["tool_calls"][0]))
            event = next(self._events)
        if event["hook_event_name"] == "PreToolUse":
            _append(self._transcript, _request(event))
        self._send(event)

    def run_subagent(self, id: str) -> None:
        about = {"agent_id": id, "agent_type": "Explore"}
        call = {"tool_name": "Bash", "tool_input": {"command": "ls"}, "tool_use_id": f"toolu_{id}"}
        transcript = self._transcript.with_suffix("") / "subagents" / f"agent-{id}.jsonl"
        transcript.parent.mkdir(parents=True, exist_ok=True)
        self._send({"hook_event_name": "SubagentStart", **about})
        _append(transcript, _request(call))
        self._send({"hook_event_name": "PreToolUse", **about, **call})
        self._send({"hook_event_name": "PostToolUse", **about, **call, "tool_response": "src"})
        self._send({"hook_event_name": "SubagentStop", **about})

    def record_hook(self, command: str, event: str) -> None:
        run = {
            "type": "hook_success",
            "hookEvent": event,
            "command": command,
            "exitCode": 0,
            "durationMs": 40,
        }
        _append(self._transcript, {"type": "attachment", "attachment": run | {"stdout": "fine"}})

    def _send(self, event: Json) -> None:
        fill_spool([json.dumps(self._common | event).encode()])


def _request(call: Json) -> Json:
    block = {
        "type": "tool_use",
        "id": call["tool_use_id"],
        "name": call["tool_name"],
        "input": call["tool_input"],
    }
    usage = {"input_tokens": 5, "cache_read_input_tokens": 40_000, "output_tokens": 80}
    message = {"id": f"msg_{call['tool_use_id']}", "model": "bench", "content": [block], "usage": usage}
    return {"type": "assistant", "message": message}


def _result(call: Json) -> Json:
    block = {"type": "tool_result", "tool_use_id": call["tool_use_id"], "content": call["tool_response"]}
    return {"type": "user", "message": {"content": [block]}}


def _append(transcript: Path, record: Json) -> None:
    with transcript.open("a") as file:
        print(json.dumps(record | {"timestamp": datetime.now(UTC).isoformat()}), file=file)


def _events(project: Path) -> Iterator[Json]:
    for turn in count():
        key = {"prompt_id": f"turn-{turn}"}
        yield {"hook_event_name": "UserPromptSubmit", "prompt": f"Carry on with step {turn}", **key}
        for number in range(turn * CALLS_PER_TURN, (turn + 1) * CALLS_PER_TURN):
            name, tool_input, response, delivered = _call(number, f"{project}/src/module_{number % 97}.py")
            call = {"tool_name": name, "tool_input": tool_input, "tool_use_id": f"toolu_{number:024}"}
            yield {"hook_event_name": "PreToolUse", **call, **key}
            yield {
                "hook_event_name": "PostToolUse",
                **call,
                "tool_response": response,
                "duration_ms": 12,
                **key,
            }
            yield {
                "hook_event_name": "PostToolBatch",
                "tool_calls": [call | {"tool_response": delivered}],
                **key,
            }
        yield {"hook_event_name": "Stop", **key}


def _call(number: int, path: str) -> tuple[str, dict[str, str], dict[str, object], str]:
    """No two results are the same, so that no cache flatters the reader."""
    source = f"# {number}\n{SOURCE}"
    if number % 3 == 0:
        file = {"filePath": path, "content": source}
        return "Read", {"file_path": path}, {"type": "text", "file": file}, source
    if number % 3 == 1:
        hunk = {
            "oldStart": 1,
            "oldLines": 1,
            "newStart": 1,
            "newLines": 1,
            "lines": ["-scale=1", f"+scale={number}"],
        }
        edit = {"file_path": path, "old_string": "scale=1", "new_string": f"scale={number}"}
        return (
            "Edit",
            edit,
            {"originalFile": SOURCE, "structuredPatch": [hunk]},
            f"The file {path} has been updated.",
        )
    command = {"command": f"pytest -q -k step_{number}"}
    output = f"{TEST_OUTPUT}{number} passed"
    return "Bash", command, {"stdout": output, "stderr": "", "interrupted": False}, output
