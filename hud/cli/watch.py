"""A terminal HUD for coding agents. With no command, it shows the latest session in this directory.

examples:
  hud install      add the hooks once, then start your agent in tmux
  hud run claude   or start it with the HUD beside it, with nothing installed
  hud              attach from any second terminal
"""

import argparse
import select
import sys

from hud.base.errors import HudError
from hud.base.liveness import is_alive
from hud.base.text import one_line


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--session", metavar="ID", help="show this session; the start of its id will do")
    parser.add_argument("--pid", type=int, help="follow this agent process, and leave when it ends")


def run(args: argparse.Namespace) -> int:
    from hud.ui import has_terminal, show

    if args.pid is None or not has_terminal():
        return show(args.session, args.pid)
    try:
        status = show(args.session, args.pid)
    except (HudError, OSError) as error:
        print(f"hud: {one_line(str(error))}", file=sys.stderr)
        status = 1
    except Exception:
        import traceback

        traceback.print_exc()
        status = 1
    if status:
        _stay_in_sight(args.pid)
    return status


def _stay_in_sight(agent: int) -> None:
    """A pane goes when we do, and would take the error with it."""
    print("\nPress Enter to close this pane.", file=sys.stderr)
    while agent > 0 and is_alive(agent) and not select.select([sys.stdin], [], [], 1)[0]:
        pass
