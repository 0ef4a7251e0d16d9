"""Read the audit log: every run of a bundled hook, with secrets redacted. The latest come last.

examples:
  hud audit --result deny --since 2d
  hud audit --hook guard --here --grep 'git push'
  hud audit --json --limit 0
"""

import argparse
import os
import sys
import time

from hud.agents import NAMES
from hud.base.audit import Entry
from hud.base.own_hooks import BUNDLED
from hud.base.text import cut_middle, one_line, plural
from hud.cli import when
from hud.cli.output import add_json_flag, print_json, print_table
from hud.services import audit

_MAX_DIGITS = 9  # of a count; more could overflow
_TABLE_ROWS = 50
_HEADER = ("TIME", "HOOK", "RESULT", "RULE", "USER", "FOLDER", "COMMAND OR FILES")
_RESULT_WIDTH = 24
_FOLDER_WIDTH = 32
_SUBJECT_WIDTH = 80


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--hook", choices=BUNDLED, metavar="NAME", help=", ".join(BUNDLED))
    parser.add_argument("--result", type=str.lower, help="for the guard: pass, ask or deny")
    parser.add_argument("--rule", type=str.lower, metavar="ID", help="see hud guard rules")
    parser.add_argument("--agent", choices=NAMES)
    parser.add_argument("--session", default="", metavar="ID", help="the start of its id will do")
    parser.add_argument("--here", action="store_true", help="this project only")
    parser.add_argument(
        "--since", type=when.since, default=0, metavar="WHEN", help="30m, 2h, 7d or 2026-01-31"
    )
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
    matches = audit.search(_query(args), _limit(args))
    if matches.damaged_lines:
        skipped = plural(len(matches.damaged_lines), "damaged line")
        print(f"hud: skipped {skipped}, the first at {one_line(matches.damaged_lines[0])}", file=sys.stderr)
    if args.json:
        print_json([entry._asdict() for entry in matches.entries])
    elif matches.entries:
        print_table(_HEADER, map(_row, matches.entries))
    else:
        print("No entries.")
    return 0


def _query(args: argparse.Namespace) -> audit.Query:
    return audit.Query(
        hook=args.hook,
        result=args.result,
        rule=args.rule,
        agent=args.agent,
        folder=os.getcwd() if args.here else None,
        session=args.session,
        since=args.since,
        text=args.grep,
    )


def _limit(args: argparse.Namespace) -> int | None:
    """None for all."""
    if args.limit is None and not args.json:
        return _TABLE_ROWS
    return args.limit or None


def _row(entry: Entry) -> list[str]:
    subject = entry.command or " ".join([entry.tool, *entry.files])
    return [
        time.strftime("%Y-%m-%d %H:%M:%S", time.localtime(entry.time)),
        entry.hook,
        cut_middle(entry.result, _RESULT_WIDTH),
        entry.rule,
        entry.user,
        cut_middle(entry.cwd, _FOLDER_WIDTH),
        cut_middle(subject, _SUBJECT_WIDTH),
    ]


def _count(text: str) -> int:
    if not text.isdecimal() or len(text) > _MAX_DIGITS:
        raise argparse.ArgumentTypeError("give a whole number, 0 or more")
    return int(text)
