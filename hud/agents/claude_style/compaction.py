"""The room that the client keeps below its limit. The status line loads this, so keep it light."""

from hud.agents.status_line import Limit

REPLY_ROOM = 20_000
_SUMMARY_ROOM = 13_000

EARLY_VARIABLE = "CLAUDE_AUTOCOMPACT_PCT_OVERRIDE"  # the percent of its room at which it compacts


def limit_of(size: int) -> Limit:
    """Some models go on past `compacts_at` until the server refuses. None compacts before."""
    return Limit(size, compacts_at=max(size - REPLY_ROOM - _SUMMARY_ROOM, 0))
