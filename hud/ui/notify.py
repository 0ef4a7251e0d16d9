"""What leaves the screen: the bell, a desktop notification, the clipboard."""

import os
import subprocess
import sys
from contextlib import suppress

from hud.base.text import cut_middle, one_line
from hud.history.store import SessionRow
from hud.services import inbox
from hud.state.model import Want
from hud.ui import figures
from hud.ui.snapshot import Snapshot
from hud.ui.sources import Source

SAME_WAIT = 2  # seconds in which a second source tells more of a wait that the first has only announced
LONGEST_GIST = 160


class Notifier:
    """Tells once of each wait. A HUD beside an agent speaks for that one alone, or ten would ring."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._told: dict[str, Want] = {}  # each session's latest
        self._waiting: set[str] | None = None  # in the last snapshot

    def new_waits(self, snapshot: Snapshot) -> list[str]:
        """A sentence for each wait that began since the last snapshot."""
        rows = [row for row in snapshot.waiting if self._speaks_for(row, snapshot)]
        new = [row for row in rows if self._is_new(row)]
        self._told |= {row.id: row.wants for row in rows if row.wants}
        self._waiting = {row.id for row in rows}
        return [_sentence(row) for row in new]

    def _speaks_for(self, row: SessionRow, snapshot: Snapshot) -> bool:
        if not self._source.is_live:
            return False
        if self._source.pid in (None, row.pid):
            return True
        shown = snapshot.session
        return shown is not None and shown.pid == self._source.pid and row.parent == shown.id

    def _is_new(self, row: SessionRow) -> bool:
        if self._waiting is None or row.wants is None:
            return False
        told = self._told.get(row.id)
        if told is None:
            return True
        if row.id not in self._waiting:
            return row.wants.since != told.since
        if told.call:
            return row.wants.call != told.call
        return row.wants.since > told.since + SAME_WAIT


def _sentence(row: SessionRow) -> str:
    gist = cut_middle(inbox.gist(row), LONGEST_GIST)
    return f"{row.agent} needs you in {figures.project_name(row.project)}: {gist}"


def desktop_notification(words: str) -> str:
    """OSC 9, which iTerm2, WezTerm, kitty and Ghostty show. tmux needs `allow-passthrough` for it."""
    sequence = f"\x1b]9;{one_line(words)}\x07"
    return f"\x1bPtmux;\x1b{sequence}\x1b\\" if os.environ.get("TMUX") else sequence


def copy_by_program(words: str) -> None:
    """tmux by default, and macOS's Terminal always, ignore a program's own request to set the clipboard."""
    command = (
        ["tmux", "load-buffer", "-w", "-"]
        if os.environ.get("TMUX")
        else ["pbcopy"] * (sys.platform == "darwin")
    )
    if command:
        with suppress(OSError, subprocess.TimeoutExpired):
            subprocess.run(command, input=words.encode(), capture_output=True, timeout=2, check=False)
