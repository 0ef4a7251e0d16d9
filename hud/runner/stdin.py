"""Reads a hook's payload without ever hanging."""

import json
import os
import select
import time
from contextlib import suppress
from typing import Any

MAX_BYTES = 64 << 20


def read(seconds: float) -> bytes:
    """What arrives on stdin within that time, up to just past MAX_BYTES. A terminal gives nothing."""
    chunks: list[bytes] = []
    size, deadline = 0, time.monotonic() + seconds
    with suppress(OSError):
        while not os.isatty(0) and size <= MAX_BYTES:
            if not select.select([0], [], [], max(0, deadline - time.monotonic()))[0]:
                break
            if not (chunk := os.read(0, 1 << 20)):
                break
            chunks.append(chunk)
            size += len(chunk)
    return b"".join(chunks)


def parse(data: bytes) -> dict[str, Any]:
    """Raises ValueError, with words for the user."""
    if len(data) > MAX_BYTES:
        raise ValueError(f"the payload is larger than {MAX_BYTES >> 20} MB")
    try:
        payload = json.loads(data.decode("utf-8-sig", "replace"))
    except (ValueError, RecursionError):
        raise ValueError("the payload is not valid JSON" if data.strip() else "no payload arrived") from None
    if not isinstance(payload, dict):
        raise ValueError("the payload is not a JSON object")
    return payload
