"""What a plugin puts around a client's own event."""

from typing import Any

import msgspec

_LATEST_TIME = 2**33  # the year 2242


class Envelope(msgspec.Struct, kw_only=True, gc=False):
    """A client's subclass adds `event`, the client's own."""

    session_id: str
    hook_event_name: str
    at: float = 0
    cwd: str = ""
    transcript_path: str | None = None
    source: str = ""
    reason: str = ""
    prompt: str = ""
    stop_hook_active: bool = False
    tool_name: str = ""
    tool_input: Any = None
    tool_use_id: str = ""
    agent_id: str = ""


def time_of(payload: Envelope, default: float) -> float:
    """When it happened. It reached the spool a little later."""
    return payload.at if 0 < payload.at < _LATEST_TIME else default
