"""Read past sessions whole from the clients' logs, ahead of need. It reads only what is new.

Any session is also read when you open it. Those that history may not keep, by `days` and `max_mb`, are left.

examples:
  hud import
  hud import --since 7d --json
"""

import argparse

import msgspec

from hud.base import privacy
from hud.base.text import plural
from hud.cli import output, when
from hud.cli.progress import ProgressLine
from hud.cli.recorded import current_history, look_through_logs
from hud.services import past
from hud.services.past import Imported


def add_arguments(parser: argparse.ArgumentParser) -> None:
    help = "only those that were active since: 7d, today, 2026-01 or 2026-01-31"
    parser.add_argument("--since", type=when.since, default=0, metavar="WHEN", help=help)
    output.add_json_flag(parser)


def run(args: argparse.Namespace) -> int:
    with current_history() as history:
        look_through_logs(history)
        with ProgressLine() as line:
            outcome = past.read_all(
                history, args.since, lambda done, total: line.show(f"Reading sessions: {done:,} of {total:,}")
            )
    if args.json:
        output.print_json(msgspec.to_builtins(outcome))
    else:
        _print_outcome(outcome)
    for id, problem in outcome.failed.items():
        output.print_error(f"session {id} was not read: {problem}")
    return 1 if outcome.failed else 0


def _print_outcome(outcome: Imported) -> None:
    if outcome == Imported():
        print("The clients' logs hold no session to read.")
        return
    limits = privacy.settings()
    known = f"; {outcome.up_to_date:,} had nothing new" if outcome.up_to_date else ""
    print(f"Read {plural(outcome.read, 'session')}{known}.")
    if outcome.too_old:
        print(f"Left {outcome.too_old:,} older than [history] days = {limits.days:g}.")
    if outcome.no_room:
        print(f"Left {outcome.no_room:,} for lack of room within [history] max_mb = {limits.max_mb:g}.")
    if outcome.too_old or outcome.no_room:
        print("Those still open on demand, as with `hud report --session ID`.")
