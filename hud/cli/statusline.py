"""Print one line: status, context, worst alert and last checkpoint.

With Claude Code's status-line input on stdin it is about that session, and passes the cost and rate limits
on to the HUD. Otherwise it is about the latest session in this directory.

examples:
  hud install --with statusline                       in Claude Code, above your own line
  tmux set -g status-right '#(cd #{q:pane_current_path} && hud statusline)'
"""

import gc
import json
import os
import select
import time

from hud.base import text
from hud.history.summary import Summary
from hud.services import status_line

TYPE_CHECKING = False
if TYPE_CHECKING:
    import argparse

INPUT_WAIT = 0.1  # a client writes its input before we have even started
MAX_INPUT = 2**20
ALERT_WIDTH = 60

_JSON_KEYS = ("status", "context", "window", "since", "alert", "checkpoint")


def add_arguments(parser: "argparse.ArgumentParser") -> None:
    parser.add_argument("--json", action="store_true", help="print JSON")


def run(args: "argparse.Namespace") -> int:
    return show(args.session or "", args.json)


def show(session: str = "", as_json: bool = False) -> int:
    summary = status_line.current(session, _input())
    if as_json:
        print(json.dumps({key: getattr(summary, key) for key in _JSON_KEYS}))
    else:
        print(_line(summary))
    gc.freeze()  # or Python's exit searches every module for garbage, while the client waits
    return 0


def _line(summary: Summary) -> str:
    parts = [_status(summary)]
    if summary.context:
        parts.append(_context(summary.context, summary.window))
    if summary.alert:
        alert = text.cut_middle(text.one_line(summary.alert), ALERT_WIDTH)
        parts.append("! " + alert.replace("#", "♯"))  # tmux reads "#" as the start of its own markup
    if summary.checkpoint is not None:
        parts.append(f"checkpoint {summary.checkpoint}")
    return " · ".join(parts)


def _status(summary: Summary) -> str:
    if summary.status not in ("working", "waiting"):
        return summary.status or "no session"
    word = "NEEDS YOU" if summary.status == "waiting" else "working"
    seconds = time.time() - (summary.since or 0)
    if seconds < 1:
        return word
    return f"{word} {text.age(seconds)}"


def _context(tokens: int, window: int | None) -> str:
    if window is None or tokens > window:
        return f"context {text.count(tokens)}"
    percent = int(tokens * 100 / window + 0.5)
    return f"context {text.count(tokens)}/{text.count(window)} {percent}%"


def _input() -> dict[str, object]:
    try:
        given = json.loads(_read_stdin())
    except (OSError, ValueError, RecursionError):
        return {}
    return given if isinstance(given, dict) else {}


def _read_stdin() -> bytes:
    """It may be a pipe that nobody writes to or closes."""
    received = b""
    while len(received) < MAX_INPUT and not os.isatty(0):
        readable, _, _ = select.select([0], [], [], INPUT_WAIT)
        chunk = os.read(0, MAX_INPUT) if readable else b""
        if not chunk:
            break
        received += chunk
    return received
