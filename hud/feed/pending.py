"""Whose events wait in the spool, told without storing them: `hud purge` must work when nothing can be."""

import json
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from hud.agents.payload import table, text
from hud.base import paths
from hud.feed import tails
from hud.feed.spool import MAX_EVENT

_FIELD = r'"(session_id|cwd|transcript_path)"\s*:\s*"([^"\\]{1,4096})"'
_RUN_WORD = 4  # of the header


class Waiting(NamedTuple):
    path: str
    at: float
    session: str  # empty if it can't be told
    cwd: str
    files: tuple[str, ...]  # the transcript and the log that it names


def waiting() -> list[Waiting]:
    """Oldest first, with those that are cut short or still being written."""
    return sorted(_scan(), key=lambda event: event.at)


def _scan() -> Iterator[Waiting]:
    with suppress(FileNotFoundError):
        for entry in list(os.scandir(paths.state("spool"))):
            if entry.is_file():
                with suppress(FileNotFoundError):
                    yield _read(entry.path)


def _read(path: str) -> Waiting:
    with open(path, "rb") as file:
        status = os.fstat(file.fileno())
        content = file.read(min(status.st_size, MAX_EVENT)).decode(errors="replace")
    header, _, payload = content.partition("\n")
    try:
        fields = table(json.loads(payload.removesuffix("\0")))
    except (ValueError, RecursionError):
        fields = dict(reversed(re.findall(_FIELD, payload)))
    files = [text(fields, "transcript_path")]
    words = header.split(" ")
    if len(words) > _RUN_WORD and words[_RUN_WORD].isalnum():
        files.append(tails.log_path(words[_RUN_WORD]))
    cwd = text(fields, "cwd").replace("\0", "")
    return Waiting(path, status.st_mtime, text(fields, "session_id"), cwd, tuple(filter(None, files)))
