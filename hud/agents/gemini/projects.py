"""Which project a transcript of Gemini CLI is from. The transcript has only a hash of the path."""

import hashlib
import json
import os
import re
from collections.abc import Iterable
from contextlib import suppress

from hud.agents.payload import Payload, table

# A JSON string that is a path, or an item in the list of folders with which the client opens a session.
_PATH = re.compile(rb'(?:"|- |: )(/[^"\\\n]{1,1000})')


def recorded(folder: str, project_hash: str) -> str:
    """By the client's own notes. The folder, in its `tmp`, is named by the hash or by a short name."""
    with (
        suppress(OSError, ValueError),
        open(os.path.join(folder, ".project_root"), encoding="utf-8-sig") as file,
    ):
        if root := file.read().strip():
            return root
    name = os.path.basename(folder)
    runtime = os.path.dirname(os.path.dirname(folder))
    short_names = table(_table_in(os.path.join(runtime, "projects.json")).get("projects"))
    for path, short_name in short_names.items():
        if short_name == name:
            return path
    trusted = _table_in(os.path.join(runtime, "trustedFolders.json"))
    return _with_hash([*short_names, *trusted], project_hash or name)


def mentioned(record: bytes, project_hash: str) -> str:
    """By the paths in a record, one of which may be the project or lie within it."""
    candidates = set()
    for found in set(_PATH.findall(record)):
        path = found.decode(errors="replace").rstrip("/")
        while path not in candidates:
            candidates.add(path)
            path = os.path.dirname(path)
    return _with_hash(candidates, project_hash)


def _with_hash(paths: Iterable[str], wanted: str) -> str:
    for path in paths:
        if hashlib.sha256(path.encode(errors="replace")).hexdigest() == wanted:
            return path
    return ""


def _table_in(path: str) -> Payload:
    with suppress(OSError, ValueError, RecursionError), open(path, "rb") as file:
        return table(json.load(file))
    return {}
