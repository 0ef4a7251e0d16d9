"""A terminal HUD for coding agents. With no command, it shows the latest session in this directory.

examples:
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
    from hud.ui import has_terminal, show

    if args.pid is None or not has_terminal():
        return show(args.session, args.pid, args.tab)
    from hud.pane.in_sight import keep_errors_in_sight

    return keep_errors_in_sight(lambda: show(args.session, args.pid, args.tab), args.pid)
