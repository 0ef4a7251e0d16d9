"""Reads a transcript with the standard library alone, for the process that takes a checkpoint."""

import json
import os
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from hud.agents.payload import Payload, table, text
from hud.base.actions import Action
from hud.base.request import ToolRequest

_PASSIVE = ("read", "search", "agent", "other")


class Row(NamedTuple):
    at: float
    fields: Payload


def rows(path: str, *marks: bytes) -> Iterator[Row]:
    """The dated rows that hold one of the marks. Raises OSError."""
    from datetime import datetime  # most checkpoints read no transcript

    if not os.path.isfile(path):
        raise FileNotFoundError(path)
    with open(path, "rb") as file:
        for line in file:
            if any(mark in line for mark in marks):
                with suppress(ValueError, RecursionError):
                    fields = table(json.loads(line))
                    yield Row(datetime.fromisoformat(text(fields, "timestamp")).timestamp(), fields)


def written_since(folder: str, since: float) -> dict[str, float]:
    """The transcripts in a folder that were, and when."""
    found = {}
    with suppress(OSError, ValueError), os.scandir(folder) as entries:
        for entry in entries:
            if entry.name.endswith(".jsonl") and entry.is_file() and entry.stat().st_mtime >= since:
                found[entry.path] = entry.stat().st_mtime
    return found


def action(tool: ToolRequest, at: float, cwd: str) -> Action | None:
    """A call that has begun; None for one that changes no file."""
    if tool.kind in _PASSIVE:
        return None
    cwd = os.path.join(cwd, tool.directory)
    if tool.kind == "write":
        return Action(at, None, cwd, writes=tool.paths)
    return Action(at, None, cwd, text=" ".join((tool.command, *tool.paths)))
