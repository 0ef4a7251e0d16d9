"""A terminal HUD for coding agents. With no command, it shows the latest session in this directory.

examples:
  hud usage        what your past sessions cost, with no set-up
  hud install      add the hooks once, then start your agent in tmux
  hud run claude   or start it with the HUD beside it, with nothing installed
  hud              attach from any second terminal
"""

import argparse

from hud.ui.tabs import TABS


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--session", metavar="ID", help="show this session; the start of its id will do")
    parser.add_argument("--pid", type=int, help="follow this agent process, and leave when it ends")
    parser.add_argument(
        "--tab", type=str.lower, choices=TABS, metavar="NAME", help=f"open on this tab: {', '.join(TABS)}"
    )


def run(args: argparse.Namespace) -> int:
    from hud.ui import has_terminal

    if args.pid is None or not has_terminal():
        return _show(args)
    from hud.pane.in_sight import keep_errors_in_sight

    return keep_errors_in_sight(lambda: _show(args), args.pid)


def _show(args: argparse.Namespace) -> int:
    from hud.ui import show

    if args.session is None:
        return show(None, args.pid, args.tab)
    from hud.cli.recorded import opened_session

    with opened_session(args.session) as opened:
        opened.history.database.close()  # a purge may replace it while the HUD is open
        return show(opened.session.id, args.pid, args.tab)
