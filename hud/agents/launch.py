"""How a running client was started, and what it runs on."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple


class Launch(NamedTuple):
    environment: Mapping[str, str]  # it holds secrets: keep nothing of it
    arguments: Sequence[str]
    folder: str
    model: str | None
    window: int | None
