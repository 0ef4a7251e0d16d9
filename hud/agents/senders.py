"""Which client sent a payload. A hook's command names one, but others run Claude Code's hooks too.

hooks/common.sh tells the same from the environment, where it can. This runs inside hooks: keep it light.
"""

from hud import agents
from hud.agents.payload import Payload, text

LENDER = agents.DEFAULT

# Claude Code sends none of these. Cursor has the first; Copilot CLI and Grok have the others.
_FOREIGN_FIELDS = ("cursor_version", "sessionId", "hookName", "hookEventName")


def sender_of(payload: Payload, registered_for: str) -> str | None:
    """None for a client that hud doesn't know: its tools and replies differ, so our hooks stand down."""
    if registered_for != LENDER:
        return registered_for
    if any(field in payload for field in _FOREIGN_FIELDS):
        return None
    if agents.hook_io(LENDER).recognises(payload):  # the usual case, which loads no other client
        return LENDER
    if borrower := recognised_borrower(payload):
        return borrower
    # Copilot dates its payloads. So may a later Claude Code, but that names its transcript too.
    if "timestamp" in payload and "/projects/" not in text(payload, "transcript_path"):
        return None
    return LENDER


def recognised_borrower(payload: Payload) -> str | None:
    """The client, other than the lender, that has left its mark on a payload."""
    for name in agents.NAMES:
        if name != LENDER and agents.hook_io(name).recognises(payload):
            return name
    return None
