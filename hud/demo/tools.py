"""The scripted agent's tools. Each really does its work."""

import difflib
import os
import subprocess
from typing import NamedTuple

from hud.demo import sample
from hud.demo.client import Client, Result

_DIFF_HEADER_LINES = 3  # ---, +++ and @@


class Job(NamedTuple):
    id: str
    call_id: str
    description: str
    process: subprocess.Popen[bytes]


def read(client: Client, name: str) -> None:
    path = os.path.join(client.project, name)

    def work() -> Result:
        content = sample.read(path)
        return Result(content, {"type": "text", "file": {"filePath": path, "content": content}})

    client.call("Read", {"file_path": path}, work)


def edit(client: Client, name: str, old: str, new: str) -> None:
    path = os.path.join(client.project, name)

    def work() -> Result:
        before = sample.read(path)
        after = before.replace(old, new, 1)
        sample.write(path, after)
        response = {"filePath": path, "structuredPatch": [_whole_file_hunk(before, after)]}
        return Result(f"{name} has been updated.", response)

    client.call("Edit", {"file_path": path, "old_string": old, "new_string": new}, work)


def write(client: Client, name: str, content: str) -> None:
    path = os.path.join(client.project, name)

    def work() -> Result:
        sample.write(path, content)
        return Result(f"{name} has been created.", {"type": "create", "filePath": path, "content": content})

    client.call("Write", {"file_path": path, "content": content}, work)


def grep(client: Client, pattern: str) -> None:
    def work() -> Result:
        found = _run(client, ["git", "grep", "-n", pattern, "*.py"]).output
        return Result(found, {"mode": "content", "content": found})

    client.call("Grep", {"pattern": pattern, "output_mode": "content"}, work)


def bash(client: Client, command: str, asks: bool = False) -> None:
    client.call("Bash", {"command": command}, lambda: _run(client, ["sh", "-c", command]), asks)


def bash_without_end(client: Client, command: str, description: str) -> None:
    client.leave_running("Bash", {"command": command, "description": description})
    _start(client, command)


def bash_in_background(client: Client, command: str, description: str) -> Job:
    id = f"b{os.urandom(4).hex()}"
    started = []

    def work() -> Result:
        started.append(_start(client, command))
        response = {"stdout": "", "stderr": "", "interrupted": False, "backgroundTaskId": id}
        return Result(f"Command running in background with ID: {id}.", response)

    client.call("Bash", {"command": command, "description": description, "run_in_background": True}, work)
    return Job(id, client.call_id, description, started[0])


def hear_of_end(client: Client, job: Job) -> None:
    code = job.process.wait()
    status = "failed" if code else "completed"
    summary = f'Background command "{job.description}" {status} with exit code {code}'
    client.notify(task_id=job.id, tool_use_id=job.call_id, status=status, summary=summary)


def ask(client: Client, header: str, question: str, choices: dict[str, str]) -> None:
    options = [{"label": label, "description": description} for label, description in choices.items()]
    asked = {"question": question, "header": header, "options": options, "multiSelect": False}
    client.leave_waiting("AskUserQuestion", {"questions": [asked]})


def plan(client: Client, tasks: tuple[str, ...], done: int) -> None:
    todos = [{"content": task, "status": _task_status(place, done)} for place, task in enumerate(tasks)]
    client.call(
        "TodoWrite", {"todos": todos}, lambda: Result("The list has been updated.", {"newTodos": todos})
    )


def _task_status(place: int, done: int) -> str:
    if place < done:
        return "completed"
    if place == done:
        return "in_progress"
    return "pending"


def _whole_file_hunk(before: str, after: str) -> dict[str, object]:
    old = before.splitlines()
    new = after.splitlines()
    diff = list(difflib.unified_diff(old, new, n=len(old) + len(new), lineterm=""))
    lines = diff[_DIFF_HEADER_LINES:]
    return {"oldStart": 1, "oldLines": len(old), "newStart": 1, "newLines": len(new), "lines": lines}


def _start(client: Client, command: str) -> subprocess.Popen[bytes]:
    return subprocess.Popen(["sh", "-c", command], cwd=client.project, stdout=subprocess.DEVNULL)


def _run(client: Client, command: list[str]) -> Result:
    done = subprocess.run(
        command, cwd=client.project, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=False
    )
    if done.returncode:
        return Result(f"Exit code {done.returncode}\n{done.stdout}", {}, is_error=True)
    return Result(done.stdout, {"stdout": done.stdout, "stderr": "", "interrupted": False})
