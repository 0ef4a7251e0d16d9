"""The scripted agent's tools. Each really does its work."""

import difflib
import os
import subprocess

from hud.demo import sample
from hud.demo.client import Client, Result, ToolFailed


def read(client: Client, name: str) -> None:
    path = os.path.join(client.project, name)
    client.call("Read", {"file_path": path}, lambda: (_content(path), {}))


def edit(client: Client, name: str, old: str, new: str) -> None:
    path = os.path.join(client.project, name)

    def work() -> Result:
        before = _content(path)
        sample.write(path, after := before.replace(old, new, 1))
        old_lines, new_lines = before.splitlines(), after.splitlines()
        whole = len(old_lines) + len(new_lines)
        lines = list(difflib.unified_diff(old_lines, new_lines, n=whole, lineterm=""))[3:]
        hunk = {"oldStart": 1, "oldLines": len(old_lines), "newStart": 1, "newLines": len(new_lines)}
        return f"{name} has been updated.", {"structuredPatch": [hunk | {"lines": lines}]}

    client.call("Edit", {"file_path": path, "old_string": old, "new_string": new}, work)


def write(client: Client, name: str, content: str) -> None:
    path = os.path.join(client.project, name)

    def work() -> Result:
        sample.write(path, content)
        return f"{name} has been created.", {"content": content}

    client.call("Write", {"file_path": path, "content": content}, work)


def grep(client: Client, pattern: str) -> None:
    client.call("Grep", {"pattern": pattern}, lambda: _run(client, ["git", "grep", "-n", pattern, "*.py"]))


def bash(client: Client, command: str, asks: bool = False) -> None:
    client.call("Bash", {"command": command}, lambda: _run(client, ["sh", "-c", command]), asks)


def plan(client: Client, tasks: tuple[str, ...], done: int) -> None:
    todos = [
        {
            "content": task,
            "status": "completed" if place < done else "pending" if place > done else "in_progress",
        }
        for place, task in enumerate(tasks)
    ]
    client.call("TodoWrite", {"todos": todos}, lambda: ("The list has been updated.", {}))


def _content(path: str) -> str:
    with open(path, encoding="utf-8") as file:
        return file.read()


def _run(client: Client, command: list[str]) -> Result:
    done = subprocess.run(
        command, cwd=client.project, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=False
    )
    if done.returncode:
        raise ToolFailed(f"Exit code {done.returncode}\n{done.stdout}")
    return done.stdout, {"stdout": done.stdout}
