"""Print one line: status, running work, who else needs you, context, worst alert and last checkpoint.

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
from hud.state import context, words

TYPE_CHECKING = False
if TYPE_CHECKING:
    import argparse

INPUT_WAIT = 0.1  # a client writes its input before we have even started
MAX_INPUT = 2**20
ALERT_WIDTH = 60
WANT_WIDTH = 40
MODE_WIDTH = 20

_JSON_KEYS = (
    *("status", "context", "window", "since", "alert", "checkpoint"),
    *("limit", "mode", "subagents", "background"),
)
_WANT_KEYS = ("kind", "text", "since")


def add_arguments(parser: "argparse.ArgumentParser") -> None:
    parser.add_argument("--json", action="store_true", help="print JSON")


def run(args: "argparse.Namespace") -> int:
    return show(args.session or "", args.json)


def show(session: str = "", as_json: bool = False) -> int:
    summary = status_line.current(session, _input())
    if as_json:
        print(json.dumps(_fields(summary)))
    else:
        print(_line(summary))
    gc.freeze()  # or Python's exit searches every module for garbage, while the client waits
    return 0


def _fields(summary: Summary) -> dict[str, object]:
    fields = {key: getattr(summary, key) for key in _JSON_KEYS}
    fields["phase"] = summary.phase or None
    fields["wants"] = summary.wants and {key: summary.wants.get(key) for key in _WANT_KEYS}
    fields["others_waiting"] = len(summary.others_waiting)
    return fields


def _line(summary: Summary) -> str:
    parts = _status(summary, time.time())
    parts += words.running(summary.subagents, summary.background)
    if summary.others_waiting:
        parts.append(_others(len(summary.others_waiting)))
    if summary.mode and summary.mode != "default" and summary.status != "ended":
        parts.append(f"{_foreign(summary.mode, MODE_WIDTH)} mode")
    if summary.context:
        parts.append(_context(summary.context, summary.limit))
    if summary.alert:
        parts.append("! " + _foreign(summary.alert, ALERT_WIDTH))
    if summary.checkpoint is not None:
        parts.append(f"checkpoint {summary.checkpoint}")
    return " · ".join(parts)


def _status(summary: Summary, now: float) -> list[str]:
    if summary.status is None:
        return ["no session"]
    status = words.status(summary.status, summary.phase)
    seconds = now - (summary.since or now)
    if summary.status in ("working", "waiting") and not summary.phase and seconds >= 1:
        status += f" {text.age(seconds)}"
    if summary.wants and summary.wants["text"]:
        status += f": {_foreign(summary.wants['text'], WANT_WIDTH)}"
    if silence := words.silence(summary.status, summary.heard_at, now):
        return [status, f"silent {text.age(silence)}"]
    return [status]


def _others(waiting: int) -> str:
    if waiting == 1:
        return "1 other needs you"
    return f"{waiting} others need you"


def _context(tokens: int, limit: int | None) -> str:
    if limit is None:
        return f"context {text.count(tokens)}"
    return f"context {text.count(tokens)}/{text.count(limit)} {context.share(tokens, limit)}%"


def _foreign(said: str, width: int) -> str:
    """tmux reads "#" as the start of its own markup."""
    return text.cut_middle(text.one_line(said), width).replace("#", "♯")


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
