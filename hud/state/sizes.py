"""The one figure for the tokens of a result, or of a hook's text, wherever it is shown."""

from typing import NamedTuple

from hud.base import text
from hud.state.model import Call, Session


class Size(NamedTuple):
    tokens: int | None
    estimated: bool = False

    def __str__(self) -> str:
        mark = "~" if self.estimated else ""
        return mark + text.count(self.tokens)


UNKNOWN = Size(None)


def of_result(call: Call) -> Size:
    """Until a request has read it, its length must do."""
    if call.tokens is not None:
        return Size(call.tokens, estimated=not call.tokens_exact)
    if call.output_chars is None:
        return UNKNOWN
    return Size(text.estimate_tokens(call.output_chars), estimated=True)


def of_results(calls: list[Call]) -> Size:
    sizes = [of_result(call) for call in calls]
    known = [size.tokens for size in sizes if size.tokens is not None]
    if not known:
        return UNKNOWN
    return Size(sum(known), estimated=any(size.estimated or size is UNKNOWN for size in sizes))


def of_hook_text(session: Session, characters: int) -> Size:
    """At the rate that has been measured for the hooks' text in the context."""
    composition = session.chain.composition
    if not composition.hook_chars:
        return Size(text.estimate_tokens(characters), estimated=True)
    tokens = round(characters * composition.tokens.get("hooks", 0) / composition.hook_chars)
    is_all_of_it = characters == composition.hook_chars
    return Size(tokens, estimated="hooks" in composition.estimated or not is_all_of_it)
