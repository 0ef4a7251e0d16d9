"""List sessions: those that wait for you first, then those at work, then the rest by date.

examples:
  hud sessions
  hud sessions refresh_token     those with that in a prompt, a command, a file name or an output
  hud sessions --here --json
"""

import argparse
import os
import time
from itertools import count

from hud.base import paths, text
from hud.cli import output
from hud.cli.recorded import current_history
from hud.history.store import SessionRow

SHOWN = 50
SHORT_ID = 8


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("search", nargs="*", metavar="TEXT", help="only the sessions that contain this")
    parser.add_argument("--here", action="store_true", help="this project only")
    parser.add_argument("--all", action="store_true", help=f"more than the first {SHOWN}")
    output.add_json_flag(parser)


def run(args: argparse.Namespace) -> int:
    with current_history() as history:
        found = history.sessions(
            " ".join(args.search), paths.project_root(".") if args.here else None, limit=-1
        )
        every_id = [row.id for row in history.sessions(limit=-1)]
    if args.json:
        output.print_json([_entry(row) for row in found])
        return 0
    if not found:
        print(
            "No session matches." if every_id else "No session yet. Run `hud install`, then start your agent."
        )
        return 0
    # Codex's ids begin with the time, so neighbours share their first characters.
    width = next(n for n in count(SHORT_ID) if len({id[:n] for id in every_id}) == len(every_id))
    rows = (
        [
            row.id[:width],
            time.strftime("%b %d %H:%M", time.localtime(row.active_at)),
            row.agent,
            "NEEDS YOU" if row.status == "waiting" else row.status,
            os.path.basename(row.project) or "?",
            row.turns,
            row.calls,
            text.cut_middle(text.one_line(row.title), 50),
        ]
        for row in (found if args.all else found[:SHOWN])
    )
    header = ["Session", "Last active", "Agent", "Status", "Project", "Turns", "Calls", "First prompt"]
    output.print_table(header, rows, right=("Turns", "Calls"))
    if len(found) > SHOWN and not args.all:
        print(f"and {len(found) - SHOWN:,} more; --all lists them")
    return 0


def _entry(row: SessionRow) -> dict[str, object]:
    return {
        "session": row.id,
        "agent": row.agent,
        "status": row.status,
        "project": row.project or None,
        "branch": row.branch or None,
        "title": row.title or None,
        "started_at": row.started_at,
        "active_at": row.active_at,
        "turns": row.turns,
        "calls": row.calls,
        "context": row.context,
        "cost_usd": row.cost_usd,
        "alert": row.alert,
    }
