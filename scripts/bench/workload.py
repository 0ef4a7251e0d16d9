"""A made-up Claude Code session with the shapes and sizes of a real one."""

import json
import os
import time
from collections.abc import Iterable, Iterator
from itertools import count, islice
from pathlib import Path

from hud.base import files, paths, spool

CALLS_PER_TURN = 20
SOURCE = "".join(f"def step_{n}(value):\n    return transform(value, scale={n})\n\n" for n in range(30))
TEST_OUTPUT = "".join(f"tests/test_module_{n}.py ........ [{n * 10:3}%]\n" for n in range(10))


def payloads(session: str, project: Path, number: int) -> Iterator[bytes]:
    """That many payloads: turns of reads, edits and commands, three events a call."""
    common = {"session_id": session, "cwd": str(project), "transcript_path": f"{project}/{session}.jsonl"}
    common |= {"permission_mode": "default", "model": "bench"}
    return (json.dumps(common | event).encode() for event in islice(_events(project), number))


def fill_spool(events: Iterable[bytes]) -> None:
    """As the capture hook would, without a process for each."""
    folder = files.private_dir(paths.state("spool"))
    for event in events:
        now = time.time_ns()
        path = Path(folder, f"{os.getpid()}.{now}")
        path.write_bytes(b"hud1 claude %d - -\n%s\0" % (os.getpid(), event))
        os.utime(path, ns=(now, now))
    spool.wake_reader("")


def _events(project: Path) -> Iterator[dict[str, object]]:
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
    if number % 3 == 0:
        return (
            "Read",
            {"file_path": path},
            {"type": "text", "file": {"filePath": path, "content": SOURCE}},
            SOURCE,
        )
    if number % 3 == 1:
        hunk = {"oldStart": 1, "oldLines": 1, "newStart": 1, "newLines": 1, "lines": ["-scale=1", "+scale=2"]}
        edit = {"file_path": path, "old_string": "scale=1", "new_string": "scale=2"}
        return (
            "Edit",
            edit,
            {"originalFile": SOURCE, "structuredPatch": [hunk]},
            f"The file {path} has been updated.",
        )
    command = {"command": f"pytest -q -k step_{number}"}
    return "Bash", command, {"stdout": TEST_OUTPUT, "stderr": "", "interrupted": False}, TEST_OUTPUT
