"""What the commands that read history share."""

import argparse
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import NamedTuple

from hud.base.errors import HudError
from hud.base.text import plural
from hud.cli import output
from hud.cli.progress import ProgressLine
from hud.history.store import History
from hud.services import past, sessions
from hud.state.model import Session


class Opened(NamedTuple):
    history: History
    session: Session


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


def look_through_logs(history: History) -> None:
    """What was recorded is shown even if this fails."""
    try:
        with ProgressLine() as line:
            unopened = past.refresh(history, line.show_scan)
    except (HudError, OSError) as error:
        output.print_error(f"sessions that were not recorded may be missing: {error}")
        return
    if unopened:
        output.print_error(f"{plural(len(unopened), 'log')} could not be opened, such as {unopened[0]}")


@contextmanager
def opened_session(start: str | None) -> Iterator[Opened]:
    """The session whose id begins so, or else the latest. What history lacks of it is read from its log."""
    try:
        with current_history() as history:
            id = sessions.choose(history, start, partial(look_through_logs, history))
            with ProgressLine() as line:
                past.read_whole(history, id, lambda share: line.show(f"Reading the session: {share:.0%}"))
            yield Opened(history, history.find(id))
    finally:
        past.let_go()
