"""All that is particular to one client, a folder each. docs/architecture.md lists a folder's modules."""

import sys

TYPE_CHECKING = False  # the status line can't afford to import typing
if TYPE_CHECKING:
    from typing import Any

NAMES = ("claude", "gemini", "codex")


def part(agent: str, module: str) -> "Any":
    """One module of a client's folder, loaded on first use so that hooks pay only for what they need."""
    name = f"{__name__}.{agent}.{module}"
    __import__(name)
    return sys.modules[name]
