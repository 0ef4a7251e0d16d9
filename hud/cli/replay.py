"""Play a session again in the HUD. Space pauses, + and - change the speed, and long silences are shortened.

examples:
  hud replay                   the latest session in this directory
  hud replay 7d85 --speed 10
"""

import argparse
from contextlib import suppress

from hud.cli.recorded import opened_session

_MAX_SPEED = 1e9  # keeps infinity out of the replay's clock


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("id", nargs="?", metavar="ID", help="the start of a session's id; see hud sessions")
    parser.add_argument("--speed", type=_speed, default=1, metavar="N", help="times as fast (default: 1)")


def run(args: argparse.Namespace) -> int:
    from hud import ui
    from hud.history.replay import Replay
    from hud.ui.sources import Replayed

    with (
        opened_session(args.id or args.session) as (history, session),
        Replay(history, session, args.speed) as replay,
    ):
        return ui.run(Replayed(replay), ui.load_settings(), args.tab)


def _speed(text: str) -> float:
    with suppress(ValueError):
        speed = float(text.lower().removesuffix("x"))
        if 0 < speed <= _MAX_SPEED:
            return speed
    raise argparse.ArgumentTypeError("give a number above 0, such as 4 or 0.5")
