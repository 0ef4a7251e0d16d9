"""What leaves the screen: the bell, a desktop notification, the clipboard."""

import os
import subprocess
import sys
from contextlib import suppress

from hud.base.text import one_line
from hud.ui import figures
from hud.ui.snapshot import Snapshot
from hud.ui.sources import Source


class Notifier:
    """Tells once of each wait. A HUD beside an agent speaks for that one alone, or ten would ring."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._told: set[tuple[str, float]] | None = None

    def new_waits(self, snapshot: Snapshot) -> list[str]:
        """A sentence for each wait that began since the last snapshot."""
        waits = {}
        if not self._source.pid:
            waits = {(row.id, row.since): (row.agent, row.project) for row in snapshot.waiting}
        session = snapshot.session
        if session and session.status == "waiting":
            waits[session.id, session.status_since] = session.agent, session.project
        told = self._told
        self._told = set(waits)
        if told is None or not self._source.is_live:
            return []
        new = (waits[wait] for wait in waits.keys() - told)
        return [f"{agent} needs you in {figures.project_name(project)}" for agent, project in new]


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
