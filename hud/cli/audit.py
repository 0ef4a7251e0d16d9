"""Read the audit log: every run of a bundled hook, with secrets redacted. The latest come last.

examples:
  hud audit --result deny --since 2d
  hud audit --hook guard --here --grep 'git push'
  hud audit --json --limit 0
"""

import argparse
import os
import re
import sys
import time
from collections import deque
from datetime import datetime

from hud.agents import NAMES
from hud.base import audit, paths
from hud.base.own_hooks import BUNDLED
from hud.base.text import cut_middle, one_line, plural
from hud.cli.output import add_json_flag, print_json, print_table

_UNITS = {"s": 1, "m": 60, "h": 3600, "d": 86400, "w": 604800}
_EXACT = ("hook", "result", "rule", "agent")
_TABLE_ROWS = 50


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--hook", choices=BUNDLED, metavar="NAME", help=", ".join(BUNDLED))
    parser.add_argument("--result", type=str.lower, help="for the guard: pass, ask or deny")
    parser.add_argument("--rule", type=str.lower, metavar="ID", help="see hud guard rules")
    parser.add_argument("--agent", choices=NAMES)
    parser.add_argument("--session", default="", metavar="ID", help="the start of its id will do")
    parser.add_argument("--here", action="store_true", help="this project only")
    parser.add_argument("--since", type=_moment, default=0, metavar="WHEN", help="30m, 2h, 7d or 2026-01-31")
    parser.add_argument("--grep", default="", metavar="TEXT", help="in the command, files or reason")
    parser.add_argument(
        "-n",
        "--limit",
        type=_count,
        metavar="N",
        help=f"the latest N; 0 for all (a table shows {_TABLE_ROWS})",
    )
    add_json_flag(parser)


def run(args: argparse.Namespace) -> int:
    project = paths.project_root(os.getcwd()) if args.here else None
    limit = args.limit if args.limit is not None or args.json else _TABLE_ROWS
    damaged: list[str] = []
    wanted = (entry for entry in audit.read(damaged=damaged) if _wanted(entry, args, project))
    entries = deque(wanted, maxlen=limit or None)
    if damaged:
        skipped = plural(len(damaged), "damaged line")
        print(f"hud: skipped {skipped}, the first at {one_line(damaged[0])}", file=sys.stderr)
    if args.json:
        print_json([entry._asdict() for entry in entries])
    elif entries:
        print_table(
            ("TIME", "HOOK", "RESULT", "RULE", "USER", "FOLDER", "COMMAND OR FILES"), map(_row, entries)
        )
    else:
        print("No entries.")
    return 0


def _wanted(entry: audit.Entry, args: argparse.Namespace, project: str | None) -> bool:
    return (
        all(getattr(args, field) in (None, getattr(entry, field)) for field in _EXACT)
        and project in (None, entry.project)
        and entry.session.startswith(args.session)
        and entry.time >= args.since
        and args.grep.lower() in "\n".join((entry.command, entry.reason, *entry.files)).lower()
    )


def _row(entry: audit.Entry) -> tuple[str, ...]:
    when = time.strftime("%Y-%m-%d %H:%M:%S", time.localtime(entry.time))
    subject = entry.command or " ".join((entry.tool, *entry.files))
    cells = cut_middle(entry.cwd, 32), cut_middle(subject, 80)
    return when, entry.hook, cut_middle(entry.result, 24), entry.rule, entry.user, *cells


def _moment(text: str) -> float:
    if found := re.fullmatch(r"(\d{1,9})([smhdw])", text.strip().lower()):
        return time.time() - int(found[1]) * _UNITS[found[2]]
    try:
        return datetime.fromisoformat(text.strip()).timestamp()
    except ValueError:
        raise argparse.ArgumentTypeError("give an age such as 2h, or a date such as 2026-01-31") from None


def _count(text: str) -> int:
    if not text.isdecimal() or len(text) > 9:
        raise argparse.ArgumentTypeError("give a whole number, 0 or more")
    return int(text)
