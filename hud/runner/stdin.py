"""Reads a hook's payload without ever hanging."""

import json
import os
import select
import time
from contextlib import suppress
from typing import Any

_MAX_MB = 64
MAX_BYTES = _MAX_MB << 20
_CHUNK_BYTES = 1 << 20


def read(seconds: float) -> bytes:
    """What arrives on stdin within that time, up to just past MAX_BYTES. A terminal gives nothing."""
    if os.isatty(0):
        return b""
    deadline = time.monotonic() + seconds
    chunks: list[bytes] = []
    size = 0
    with suppress(OSError):
        while size <= MAX_BYTES and _is_readable_by(deadline):
            chunk = os.read(0, _CHUNK_BYTES)
            if not chunk:
                break
            chunks.append(chunk)
            size += len(chunk)
    return b"".join(chunks)


def _is_readable_by(deadline: float) -> bool:
    seconds_left = max(0, deadline - time.monotonic())
    readable, _, _ = select.select([0], [], [], seconds_left)
    return bool(readable)


def parse(data: bytes) -> dict[str, Any]:
    """Raises ValueError, with words for the user."""
    if len(data) > MAX_BYTES:
        raise ValueError(f"the payload is larger than {_MAX_MB} MB")
    try:
        payload = json.loads(data.decode("utf-8-sig", "replace"))
    except (ValueError, RecursionError):
        problem = "the payload is not valid JSON" if data.strip() else "no payload arrived"
        raise ValueError(problem) from None
    if not isinstance(payload, dict):
        raise ValueError("the payload is not a JSON object")
    return payload
