"""List sessions: those that wait for you first, then those at work, then the rest by date.

It needs no set-up: sessions that hud didn't record are found in the clients' own logs.

examples:
  hud sessions
  hud sessions refresh_token     those with that in a prompt, a reply, a command, a file name or an output
  hud sessions --here --json
"""

import argparse
import os
import time
from functools import partial

from hud.base import paths, text
from hud.cli import output
from hud.cli.progress import ProgressLine
from hud.cli.recorded import current_history, look_through_logs
from hud.history.report import want_entry
from hud.history.store import History, SessionRow
from hud.services import resume, sessions
from hud.services.sessions import SearchResult
from hud.state import words

SHOWN = 50

_TITLE_WIDTH = 50


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("search", nargs="*", metavar="TEXT", help="only the sessions that contain this")
    parser.add_argument("--here", action="store_true", help="this project only")
    parser.add_argument("--all", action="store_true", help=f"more than the first {SHOWN}")
    output.add_json_flag(parser)


def run(args: argparse.Namespace) -> int:
    with current_history() as history:
        project = paths.project_root(".") if args.here else None
        titles = None if args.all or args.json else SHOWN
        look_through_logs(history)
        with ProgressLine() as line:
            words = " ".join(args.search)
            result = sessions.search(
                history, words, project, titles, partial(line.show, "Searching the logs")
            )
        entries = [_as_json(history, row) for row in result.matches if args.json]
    if args.json:
        output.print_json(entries)
    elif result.matches:
        _print_matches(result, show_all=args.all)
    elif result.every_id:
        print("No session matches.")
    else:
        print("No session yet. Run `hud install`, then start your agent.")
    return 0


def _print_matches(result: SearchResult, show_all: bool) -> None:
    shown = result.matches if show_all else result.matches[:SHOWN]
    id_length = result.short_id_length()
    header = [
        "Session",
        "Last active",
        "Agent",
        "Status",
        "Project",
        "Turns",
        "Calls",
        "Wants, or first prompt",
    ]
    output.print_table(header, [_cells(row, id_length) for row in shown], right=("Turns", "Calls"))
    if left_out := len(result.matches) - len(shown):
        print(f"and {left_out:,} more; --all lists them")
    if any(row.is_unread for row in shown):
        print("? is unknown until a session is read, as by `hud report --session ID` or `hud import`.")


def _cells(row: SessionRow, id_length: int) -> list[object]:
    return [
        row.id[:id_length],
        _date(row.active_at),
        row.agent,
        ", ".join([words.status(row.status, row.phase), *words.running(row.subagents, row.background)]),
        os.path.basename(row.project) or "?",
        "?" if row.is_unread else row.turns,
        "?" if row.is_unread else row.calls,
        text.cut_middle(text.one_line(_about(row)), _TITLE_WIDTH),
    ]


def _date(at: float) -> str:
    then = time.localtime(at)
    if then.tm_year == time.localtime().tm_year:
        return time.strftime("%b %d %H:%M", then)
    return time.strftime("%b %d  %Y", then)


def _about(row: SessionRow) -> str:
    if row.wants and row.wants.text:
        return row.wants.text
    if row.parent:
        return f"└ {row.title}"
    return row.title


def _as_json(history: History, row: SessionRow) -> dict[str, object]:
    return {
        "session": row.id,
        "agent": row.agent,
        "status": row.status,
        "phase": row.phase or None,
        "wants": want_entry(row.wants),
        "reply": row.reply or None,
        "mode": row.mode,
        "parent": row.parent,
        "subagents": row.subagents,
        "background": row.background,
        "project": row.project or None,
        "branch": row.branch or None,
        "title": row.title or None,
        "name": row.name,
        "started_at": row.started_at,
        "active_at": row.active_at,
        "turns": None if row.is_unread else row.turns,
        "calls": None if row.is_unread else row.calls,
        "context": row.context,
        "cost_usd": row.cost_usd,
        "cost_old": row.cost_old,
        "alert": row.alert,
        "recorded": not row.is_imported,
        "resume": resume.command_if_any(history, row),
    }
