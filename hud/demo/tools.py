"""The scripted agent's tools. Each really does its work."""

import difflib
import os
import subprocess

from hud.demo import sample
from hud.demo.client import Client, Result

_DIFF_HEADER_LINES = 3  # ---, +++ and @@


def read(client: Client, name: str) -> None:
    path = os.path.join(client.project, name)
    client.call("Read", {"file_path": path}, lambda: Result(_content(path), {}))


def edit(client: Client, name: str, old: str, new: str) -> None:
    path = os.path.join(client.project, name)

    def work() -> Result:
        before = _content(path)
        after = before.replace(old, new, 1)
        sample.write(path, after)
        return Result(f"{name} has been updated.", {"structuredPatch": [_whole_file_hunk(before, after)]})

    client.call("Edit", {"file_path": path, "old_string": old, "new_string": new}, work)


def write(client: Client, name: str, content: str) -> None:
    path = os.path.join(client.project, name)

    def work() -> Result:
        sample.write(path, content)
        return Result(f"{name} has been created.", {"content": content})

    client.call("Write", {"file_path": path, "content": content}, work)


def grep(client: Client, pattern: str) -> None:
    client.call("Grep", {"pattern": pattern}, lambda: _run(client, ["git", "grep", "-n", pattern, "*.py"]))


def bash(client: Client, command: str, asks: bool = False) -> None:
    client.call("Bash", {"command": command}, lambda: _run(client, ["sh", "-c", command]), asks)


def plan(client: Client, tasks: tuple[str, ...], done: int) -> None:
    todos = [{"content": task, "status": _task_status(place, done)} for place, task in enumerate(tasks)]
    client.call("TodoWrite", {"todos": todos}, lambda: Result("The list has been updated.", {}))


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


def _content(path: str) -> str:
    with open(path, encoding="utf-8") as file:
        return file.read()


def _run(client: Client, command: list[str]) -> Result:
    done = subprocess.run(
        command, cwd=client.project, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=False
    )
    if done.returncode:
        return Result(f"Exit code {done.returncode}\n{done.stdout}", {}, is_error=True)
    return Result(done.stdout, {"stdout": done.stdout})
