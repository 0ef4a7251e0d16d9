"""Opens the pane at launch, for a client that runs no hook before the first prompt."""

import os
import sys
import time
from collections.abc import Sequence
from contextlib import suppress

import psutil

_SECONDS_TO_START = 20
_POLL_SECONDS = 0.05
# The client takes the shell's place, so $$ is its pid. The subshell leaves it no child of ours.
_SCRIPT = '("$0" -I -m hud.lifecycle launch "$1" $$ </dev/null >/dev/null 2>&1 &); shift; exec "$@"'


def around(agent: str, command: Sequence[str]) -> list[str]:
    """The command, with the pane opened from where it runs: that may be a tmux that has yet to start."""
    return ["/bin/sh", "-c", _SCRIPT, sys.executable, agent, *command]


def find_process(launched: int, program: str) -> int | None:
    """The one that runs this program: the launched process, or one that it starts. It waits for that."""
    deadline = time.monotonic() + _SECONDS_TO_START
    with suppress(psutil.NoSuchProcess):
        top = psutil.Process(launched)
        while time.monotonic() < deadline:
            for process in (top, *top.children(recursive=True)):
                with suppress(psutil.Error):
                    if os.path.basename(process.exe()) == program:
                        return process.pid
            time.sleep(_POLL_SECONDS)
    return None
