"""How Gemini CLI's requests are named and counted, alike for events and for the usage ledger."""

from hud.agents.gemini.records import Message, Tokens
from hud.events import TokenKinds


def key(message: Message, at: float) -> str:
    return message.id or str(at)


def token_kinds(tokens: Tokens) -> TokenKinds:
    fresh = max(tokens.input - tokens.cached, 0) + tokens.tool
    return TokenKinds(fresh=fresh, cache_read=tokens.cached, output=tokens.output + tokens.thoughts)
