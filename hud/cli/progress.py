"""A line on stderr that tells how far a long job is. It is drawn only on a terminal, and then erased."""

import sys
import time
from typing import Self

from hud.base import text
from hud.feed.usage_scan import ScanProgress

_QUIET_SECONDS = 0.3  # a job that is over by then shows nothing
_REDRAW_SECONDS = 0.1
_ERASE = "\r\x1b[K"


class ProgressLine:
    def __init__(self) -> None:
        self._due_at = time.monotonic() + _QUIET_SECONDS
        self._is_drawn = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._is_drawn:
            print(_ERASE, end="", file=sys.stderr, flush=True)

    def show(self, words: str) -> None:
        if time.monotonic() >= self._due_at and sys.stderr.isatty():
            self._due_at = time.monotonic() + _REDRAW_SECONDS
            self._is_drawn = True
            print(f"{_ERASE}{words}", end="", file=sys.stderr, flush=True)

    def show_scan(self, progress: ScanProgress) -> None:
        self.show(f"Reading logs: {text.size(progress.done)} of {text.size(progress.total)}")
