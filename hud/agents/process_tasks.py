"""Ids for background commands that a client knows only as processes. The feed watches for their ends."""

PREFIX = "pid:"


def task_of(pid: int) -> str:
    return f"{PREFIX}{pid}"


def pid_of(task: str) -> int:
    return int(task.removeprefix(PREFIX))
