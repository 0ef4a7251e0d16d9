"""Secrets in text: masking them in what hud stores, and spotting them in what an agent writes.

Masking errs towards hiding and spotting towards silence, but both start from the finders in `hud.secrets`.
"""

from collections.abc import Iterator
from functools import lru_cache

from hud.secrets import assignments, connections, keys, shapes, unescaping, values
from hud.secrets.spans import CREDENTIAL, MASK, PASSWORD, PRIVATE_KEY, Span, compiled

__all__ = ["MASK", "find_secrets", "redact", "redact_part"]

_LONG = 250  # a value is judged by about this much of its start, and then masked to its end
_MARGIN = 600  # how far past a cut the finders look, so that the cut can't hide a secret from them
_LONGEST_WORD = 16_000
_LONGEST_REMEMBERED = 4000
_MOST_ENCODINGS = 3  # base64 inside base64, as of a key in a service account in a Kubernetes Secret


def redact(text: str) -> str:
    """`text` with MASK in place of everything that may be a secret. To cut it too, use `redact_part`."""
    if not text:
        return text
    spans = _spans_of(text)
    if not spans:
        return text
    return _masked(text, spans, 0, len(text))


def redact_part(text: str, start: int, end: int) -> str:
    """`text[start:end]`, without any piece of a secret that reaches into it. The cost is that of the part."""
    first = _word_start(text, max(start - _MARGIN, 0))
    window = text[first : end + _MARGIN]
    spans = _spans_of(window)
    if first and not text[first - 1].isspace():  # inside a word so long that its kind can't be told
        spans.append(Span(0, _word_end(window, 0)))
    return _masked(window, spans, start - first, end - first)


def find_secrets(text: str) -> Iterator[tuple[str, str]]:
    """What is very likely a real secret in `text`: words for what it is, and the secret itself."""
    lowered = text.lower()
    passwords = (span for span in connections.find(text, lowered) if span.what == PASSWORD)
    for span in (*keys.armoured(text), *shapes.find(text, lowered), *passwords):
        secret = text[span.start : span.end]
        if _is_real(span.what, secret):
            yield span.what, secret
    for assignment in assignments.every(text, lowered):
        value = assignment.value
        if not values.is_reference(value) and values.is_surely_secret(assignment.name, value):
            yield "a random-looking value assigned to a key, secret or password", value


def _is_real(what: str, secret: str) -> bool:
    if what == PRIVATE_KEY:
        has_body = bool(compiled(r"[A-Za-z0-9+/]{40}").search(secret))
        return has_body and not values.is_filler(secret)
    if what in (PASSWORD, CREDENTIAL):
        return values.looks_random(secret)
    return not values.is_placeholder(secret)


def _spans_of(text: str) -> list[Span]:
    if len(text) > _LONGEST_REMEMBERED:
        return _spans(text)
    return list(_remembered_spans(text))


@lru_cache(maxsize=256)  # a call's events repeat its names and its result, and an agent returns to its files
def _remembered_spans(text: str) -> tuple[Span, ...]:
    return tuple(_spans(text))


def _spans(text: str, encodings: int = 0) -> list[Span]:
    """Those of the text as it stands, and those that show once its escapes and joins are undone."""
    spans = _as_written(text, encodings)
    views: list[unescaping.View] = []
    for view in unescaping.views(text):
        views.append(view)
        found = _as_written(view.text, encodings)
        for step in reversed(views):
            found = [step.in_source(span) for span in found]
        spans += found
    return spans


def _as_written(text: str, encodings: int) -> list[Span]:
    def holds_secret(decoded: str) -> bool:
        return encodings >= _MOST_ENCODINGS or bool(_spans(decoded, encodings + 1))

    lowered = text.lower()
    spans = [*shapes.find(text, lowered), *assignments.find(text, lowered)]
    if spans:
        spans = list(_extend_long(text, spans))
    spans += connections.find(text, lowered)
    if text != lowered:  # base64 and a key's markers have capitals
        spans += keys.armoured(text)
        spans += keys.encoded(text, holds_secret)
    return spans


def _extend_long(text: str, spans: list[Span]) -> Iterator[Span]:
    """The patterns stop after about `_LONG` characters, so a span that long goes on to its word's end."""
    reach = 0
    for span in sorted(spans):
        if span.end - span.start <= _LONG:
            yield span
        elif span.end > reach:
            reach = _word_end(text, span.end)
            yield span._replace(end=reach)


def _word_end(text: str, place: int) -> int:
    stop = compiled(r"""[\s"']""").search(text, place)
    return stop.start() if stop else len(text)


def _word_start(text: str, place: int) -> int:
    limit = max(place - _LONGEST_WORD, 0)
    blank = max(text.rfind(" ", limit, place), text.rfind("\n", limit, place))
    return max(blank + 1, limit)


def _masked(text: str, spans: list[Span], start: int, end: int) -> str:
    pieces: list[str] = []
    done = start
    for span in sorted(spans):
        if span.end <= done or span.start >= end:
            continue
        touches_last_mask = pieces and span.start <= done
        if not touches_last_mask:
            pieces += [text[done : span.start], MASK]
        done = span.end
    return "".join(pieces) + text[done:end]
