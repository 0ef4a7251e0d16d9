"""The three clients' long days in one history, stopped at a moment that is made the present."""

import os
import subprocess
from contextlib import ExitStack, contextmanager
from datetime import datetime
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

from hud import agents
from hud.agents import transcripts
from hud.checkpoints import automatic
from hud.checkpoints.clock import Boot
from hud.checkpoints.model import Occasion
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

    def has_looked_through_logs(self):
        return True

    def start(self, on_change, on_gone):
        pass


@contextmanager
def long_day(folder, seconds=BUSIEST):
    """Yields the source for a HUD beside Claude Code."""
    with ExitStack() as stack:
        for name, until in _OTHERS.items():
            _Player(name, folder / name.partition("/")[0], until, stack).play()
        player = _Player("claude/day", folder / "claude", seconds, stack)
        player.play(with_checkpoints=True)
        yield Stopped(player.day.hooks[0].payload["session_id"], player.now)


class _Player:
    def __init__(self, name, folder, seconds, stack):
        with mock.patch.object(timed, "_LEAD", -seconds):
            self.day = timed.TimedRecording(name, folder)
        self.now = self.day.hooks[0].at + seconds
        self._project = Path(self.day.hooks[0].payload["cwd"])
        self._project.mkdir(parents=True)
        git(self._project, "init", "-qb", "main")
        # Each client needs a process of its own, or one's session would end the other's.
        self._pid = stack.enter_context(subprocess.Popen(["cat"], stdin=subprocess.PIPE)).pid

    def play(self, with_checkpoints=False):
        at = 0
        for piece in self.day.as_it_happened():
            at = max(at, _time_of(piece))
            if at > self.now:
                break
            if not isinstance(piece, timed.Hook):
                self.day.deliver([piece])
                os.utime(piece.path, (at, at))
                continue
            spool(piece.payload, self.day.agent, at=piece.at, pid=self._pid)
            if with_checkpoints:
                self._change_files(piece)
                self._take_checkpoint(piece)
        ingest_pending()

    def _change_files(self, hook):
        """As the recorded calls did. The user, too, saves a file: before the second prompt and the third."""
        payload = hook.payload
        given = payload.get("tool_input", {})
        if payload.get("prompt") in ("build and serve", "pick a colour"):
            self._write("todo.txt", payload["prompt"] + "\n", hook.at - 1)
        elif payload["hook_event_name"] != "PostToolUse":
            return
        elif given.get("command") == "touch surveyed":
            self._write("surveyed", "", hook.at - 0.3)
        elif given.get("file_path") == str(self._project / "notes.md"):
            self._write("notes.md", given["content"], hook.at - 0.3)

    def _write(self, name, content, at):
        (self._project / name).write_text(content)
        os.utime(self._project / name, (at, at))

    def _take_checkpoint(self, hook):
        """What the checkpoint hook does, on the recording's clock."""
        request = agents.hook_io(self.day.agent).request(hook.payload)
        if request.subagent or request.moment not in ("start", "prompt", "stop"):
            return
        at = hook.at + 0.01
        occasion = Occasion(request.moment, request.agent, request.session, request.prompt)
        with (
            mock.patch("time.time", lambda: at),
            mock.patch("hud.checkpoints.clock.current_boot", Boot),  # or it would see the clock being set
            mock.patch("hud.checkpoints.credit.os", SimpleNamespace(path=os.path, lstat=_dated_by_mtime)),
            mock.patch("hud.base.spool.send", lambda agent, payload: spool(payload, agent, at, pid="0")),
        ):
            occasion = occasion._replace(at=at, facts=request.turn)
            automatic.take_and_prune(str(self._project), occasion, transcripts=transcripts)


def _dated_by_mtime(path):
    """A change is dated by the file's ctime, which can't be set."""
    return SimpleNamespace(st_ctime=os.lstat(path).st_mtime)


def _time_of(piece):
    if isinstance(piece, timed.Hook):
        return piece.at
    dates = timed._DATE.findall(piece.text)
    return max((datetime.fromisoformat(date).timestamp() for date in dates), default=0)
