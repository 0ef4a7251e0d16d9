"""A process of its own: in a HUD's, each look at /proc would have to wait for the screen to be drawn."""

import sys

from hud.base import error_log
from hud.feed.watcher.loop import Watcher

try:
    Watcher().run(until_closed=sys.stdin.fileno())
except Exception as error:
    error_log.record("watching hooks", error)
    sys.exit(1)
