"""The three clients' long days in one history, stopped at a moment that is made the present."""

import os
import subprocess
from contextlib import ExitStack, contextmanager
from unittest import mock

from hud.feed.ingest import ingest_pending
from hud.ui.sources import Live
from tests import timed
from tests.sessions import spool
from tests.support import git

# Seconds into Claude Code's day.
BUSIEST = 18  # three subagents and two background commands run
ASKING = 38  # a subagent of the first turn asks for permission
EVENING = 150  # all is done but a server

_OTHERS = {"codex/day": 45, "gemini/day": 101}  # one asks for permission, and the other has replied


class Stopped(Live):
    """Its clock stands still and it has no feed, so nothing changes while a screen is looked at."""

    def __init__(self, session, now):
        super().__init__(session)
        self._now = now

    def now(self):
        return self._now

    def start(self, on_change, on_gone):
        pass


@contextmanager
def long_day(folder, seconds=BUSIEST):
    """Yields the source for a HUD beside Claude Code."""
    with ExitStack() as stack:
        for name, until in _OTHERS.items():
            _play(name, folder / name.partition("/")[0], until, stack)
        day = _play("claude/day", folder / "claude", seconds, stack)
        first = day.hooks[0]
        yield Stopped(first.payload["session_id"], first.at + seconds)


def _play(name, folder, seconds, stack):
    with mock.patch.object(timed, "_LEAD", -seconds):
        day = timed.TimedRecording(name, folder)
    project = day.hooks[0].payload["cwd"]
    os.makedirs(project)
    git(project, "init", "-qb", "main")
    # Each client needs a process of its own, or one's session would end the other's.
    client = stack.enter_context(subprocess.Popen(["cat"], stdin=subprocess.PIPE))
    for piece in day.as_it_happened():
        if not isinstance(piece, timed.Hook):
            day.deliver([piece])
        elif piece.at <= day.hooks[0].at + seconds:
            spool(piece.payload, day.agent, at=piece.at, pid=client.pid)
        else:
            break
    ingest_pending()
    return day
