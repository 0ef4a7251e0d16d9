"""Looking through decoded JSON of any shape."""

from collections.abc import Iterator


def strings_in(value: object) -> Iterator[str]:
    """At any depth, and without the keys."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict):
        yield from strings_in(list(value.values()))
    elif isinstance(value, list):
        for item in value:
            yield from strings_in(item)
