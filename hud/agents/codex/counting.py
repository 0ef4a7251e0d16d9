"""How Codex's requests are named and counted, alike for events and for the usage ledger."""

from hud.agents.codex import threads
from hud.agents.codex.records import Usage
from hud.events import TokenKinds

REVIEWER = "auto-review"  # the model that answers requests for permission


def key_prefix(path: str) -> str:
    """Two threads may well have the same running total."""
    return f"{threads.of_rollout(path)} ".lstrip()


def name_of_total(total: Usage) -> str:
    return f"{total.input_tokens}+{total.output_tokens}"


def token_kinds(usage: Usage) -> TokenKinds:
    read = usage.cached_input_tokens or 0
    written = usage.cache_write_input_tokens or 0
    fresh = max(usage.input_tokens - read - written, 0)
    return TokenKinds(fresh=fresh, cache_write_5m=written, cache_read=read, output=usage.output_tokens)
