"""Print one line: status, context, worst alert and last checkpoint.

With Claude Code's status-line input on stdin it is about that session, and passes the cost and rate limits
on to the HUD. Otherwise it is about the latest session in this directory.

examples:
  hud install --with statusline                       in Claude Code, above your own line
  tmux set -g status-right '#(cd #{q:pane_current_path} && hud statusline)'
"""

import json
import os
import select
import time

from hud.agents.claude import status as claude
from hud.base import paths, text
from hud.base.errors import HudError
from hud.history.glance import glance

TYPE_CHECKING = False
if TYPE_CHECKING:
    import argparse
    from typing import Any

INPUT_WAIT = 0.1  # a client writes its input before we have even started
LOCK_WAIT = 5
MAX_INPUT = 2**20
ALERT_WIDTH = 60

_WORDS = {"waiting": "NEEDS YOU"}


def add_arguments(parser: "argparse.ArgumentParser") -> None:
    parser.add_argument("--json", action="store_true", help="print JSON")


def run(args: "argparse.Namespace") -> int:
    return show(args.session or "", args.json)


def show(session: str = "", as_json: bool = False) -> int:
    given = _input()
    if isinstance(named := given.get("session_id"), str):
        session = named.encode(errors="replace").decode()
    project = paths.project_root(".")
    seen = glance(session, project) or {}
    _pass_on(session, given, seen)
    if not _hud_is_reading() and (seen.get("behind") or _is_pending()):
        from hud.feed.ingest import ingest_pending

        try:
            ingest_pending(wait=LOCK_WAIT)
            seen = glance(session, project) or {}
        except HudError as error:  # nobody sees a status line's stderr
            seen["alert"] = str(error)
    context, window = (
        claude.context(given) or seen.get("context"),
        claude.usage(given)[2] or seen.get("window"),
    )
    facts = {"status": seen.get("status"), "context": context, "window": window}
    facts |= {name: seen.get(name) for name in ("since", "alert", "checkpoint")}
    print(json.dumps(facts) if as_json else _line(facts))
    return 0


def _line(facts: "dict[str, Any]") -> str:
    status, context, window = facts["status"], facts["context"], facts["window"]
    words = [_WORDS.get(status, status) or "no session"]
    if status in ("working", "waiting") and (age := time.time() - (facts["since"] or 0)) >= 1:
        words[0] += f" {text.age(age)}"
    if context:
        share = (
            f"/{text.count(window)} {int(context * 100 / window + 0.5)}%" if context <= (window or 0) else ""
        )
        words.append(f"context {text.count(context)}{share}")
    if facts["alert"]:
        # tmux reads "#" as the start of its own markup.
        words.append("! " + text.cut_middle(text.one_line(facts["alert"]), ALERT_WIDTH).replace("#", "♯"))
    if facts["checkpoint"] is not None:
        words.append(f"checkpoint {facts['checkpoint']}")
    return " · ".join(words)


def _input() -> dict[str, object]:
    received = b""
    try:
        while len(received) < MAX_INPUT and not os.isatty(0) and select.select([0], [], [], INPUT_WAIT)[0]:
            if not (chunk := os.read(0, 65536)):
                break
            received += chunk
        given = json.loads(received)
    except (OSError, ValueError, RecursionError):
        return {}
    return given if isinstance(given, dict) else {}


def _pass_on(session: str, given: dict[str, object], seen: "dict[str, Any]") -> None:
    cost, limits, window = claude.usage(given)
    known = seen.get("cost_usd"), seen.get("window")
    if (
        cost in (None, known[0])
        and window in (None, known[1])
        and limits.items() <= seen.get("limits", {}).items()
    ):
        return
    from hud.base import spool

    usage: dict[str, object] = {"type": "UsageReported", "cost_usd": cost, "limits": limits}
    spool.report("claude", session, usage, {"type": "FactsLearned", "window": window})


def _hud_is_reading() -> bool:
    try:
        os.close(os.open(paths.state("fifo"), os.O_WRONLY | os.O_NONBLOCK))  # fails when nobody has it open
    except OSError:
        return False
    return True


def _is_pending() -> bool:
    return os.path.isdir(spool := paths.state("spool")) and bool(os.listdir(spool))
