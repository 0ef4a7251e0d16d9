"""What the commands that read history share."""

import argparse
import sys

from hud.history.store import History
from hud.services import sessions


def add_session_flag(parser: argparse.ArgumentParser) -> None:
    # With no default of its own, `hud --session ID report` works too.
    help = "the start of a session's id (default: the latest here, or else anywhere)"
    parser.add_argument("--session", metavar="ID", default=argparse.SUPPRESS, help=help)


def current_history() -> History:
    """History brought up to date. Any damage found on the way is reported."""
    history = sessions.open_history()
    if history.database.damage:
        print(f"hud: {history.database.damage}", file=sys.stderr)
    return history
