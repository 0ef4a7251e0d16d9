"""The feed of an open HUD, with its watcher of hooks."""

import subprocess
import sys
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

from tests.support import wait_until

_FEED = (
    "import sys; from hud.feed.live import LiveFeed; "
    "feed = LiveFeed(len); feed.start(); sys.stdin.read(); feed.stop()"
)


@contextmanager
def open_feed(env=None, cwd=None):
    with subprocess.Popen([sys.executable, "-c", _FEED], stdin=subprocess.PIPE, env=env, cwd=cwd) as feed:
        yield psutil.Process(feed.pid)


def ready_watchers(*huds):
    found = []
    for hud in huds:
        with suppress(psutil.Error, OSError):
            for child in hud.children(recursive=True):
                if "hud.feed.watcher" in child.cmdline() and _has_a_watch(child):
                    found.append(child)
    return found


def wait_for_watcher(*huds):
    return wait_until(lambda: ready_watchers(*huds), timeout=90)[0]


def follows(watcher, pid):
    """Whether it waits for the end of that process."""
    return any(f"\nPid:\t{pid}\n" in info for info in _descriptors(watcher))


def _has_a_watch(watcher):
    return any("inotify wd:" in info for info in _descriptors(watcher))


def _descriptors(process):
    for path in Path(f"/proc/{process.pid}/fdinfo").iterdir():
        with suppress(OSError):
            yield path.read_text()
