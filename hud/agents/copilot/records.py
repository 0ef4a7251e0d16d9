"""The records of Copilot CLI's transcript, and how their requests are counted for events and the ledger.

The client ships their schema, as schemas/session-events.schema.json.
"""

from typing import Any

import msgspec

from hud.agents.decoding import Count
from hud.events import TokenKinds

_OWN_STEPS = ("", "conversation-agent", "conversation-subagent", "conversation-user")
_HOUR = 3600


class Record(msgspec.Struct, rename="camel", gc=False):
    type: str
    id: str = ""
    timestamp: str | None = None
    agent_id: str = ""  # a subagent's records lie among the main agent's
    data: msgspec.Raw = msgspec.Raw(b"{}")


class Usage(msgspec.Struct, rename="camel", gc=False):
    model: str = ""
    input_tokens: Count = 0  # with those read from the cache and written to it
    output_tokens: Count = 0
    cache_read_tokens: Count = 0
    cache_write_tokens: Count = 0
    cache_ttl_seconds: Count = 0
    max_prompt_tokens: Count | None = None
    interaction_type: str = ""
    tool_counts: dict[str, Any] = {}

    @property
    def context(self) -> int | None:
        """None for a request in passing, such as one for a title."""
        return self.input_tokens if self.interaction_type in _OWN_STEPS else None

    @property
    def kinds(self) -> TokenKinds:
        lasts_an_hour = self.cache_ttl_seconds >= _HOUR
        return TokenKinds(
            fresh=max(self.input_tokens - self.cache_read_tokens - self.cache_write_tokens, 0),
            cache_write_5m=0 if lasts_an_hour else self.cache_write_tokens,
            cache_write_1h=self.cache_write_tokens if lasts_an_hour else 0,
            cache_read=self.cache_read_tokens,
            output=self.output_tokens,
        )


class _Billed(msgspec.Struct, rename="camel", gc=False):
    usage: Usage | None = None
    compaction_tokens_used: Usage | None = None


RECORD = msgspec.json.Decoder(Record)
USAGE_RECORD = "session.usage_record"
COMPACTION = "session.compaction_complete"
_BILLED = msgspec.json.Decoder(_Billed)


def usage_in(record: Record) -> Usage | None:
    """Of a USAGE_RECORD or a COMPACTION, whose request has no record of its own. Raises msgspec's errors."""
    billed = _BILLED.decode(record.data)
    if billed.compaction_tokens_used:
        return msgspec.structs.replace(billed.compaction_tokens_used, interaction_type="compaction")
    return billed.usage


def request_key(record: Record, at: float) -> str:
    """Not the server's id for the response, which a local server may repeat."""
    return record.id or str(at)
