"""Reads a client's past logs as the usage scanner does, for the tests of its reader."""

import json
from datetime import UTC, datetime
from pathlib import Path

from hud import agents


def date(seconds):
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def write_lines(path, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def read(client, path):
    """What the file tells, which must be the same in pieces of any size."""
    logs = agents.client(client).past_logs
    [file] = [file for file in logs.files() if file.path == str(path)]
    content = Path(path).read_bytes()
    records = [content] if logs.is_document(file) else content.splitlines()
    whole = _in_pieces(logs, file, records, len(records))
    for size in range(1, min(len(records), 8)):
        assert _in_pieces(logs, file, records, size) == whole
    return whole


def _in_pieces(logs, file, records, size):
    memory, requests, copies = b"", {}, set()
    for start in range(0, len(records), size):
        reader = logs.reader(file, memory)
        for record in records[start : start + size]:
            reader.read(record)
        memory = reader.memory()
        requests |= reader.found.requests
        copies |= reader.found.copies
    reader.found.requests, reader.found.copies = requests, copies
    return reader.found


def column(found, field):
    return [getattr(request, field) for request in found.requests.values()]
