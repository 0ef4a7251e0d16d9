"""Play a session again in the HUD. Space pauses, + and - change the speed, and long silences are shortened.

examples:
  hud replay                   the latest session in this directory
  hud replay 7d85 --speed 10
"""

import argparse
import math

from hud.cli.recorded import current_history


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("id", nargs="?", metavar="ID", help="the start of a session's id; see hud sessions")
    parser.add_argument("--speed", type=_speed, default=1, metavar="N", help="times as fast (default: 1)")


def run(args: argparse.Namespace) -> int:
    from hud import ui
    from hud.history.replay import Replay
    from hud.ui.sources import Replayed

    with (
        current_history() as history,
        Replay(history, history.find(args.id or args.session), args.speed) as replay,
    ):
        return ui.run(Replayed(replay), ui.load_settings())


def _speed(text: str) -> float:
    try:
        speed = float(text.lower().removesuffix("x"))
    except ValueError:
        speed = math.nan
    if not 0 < speed <= 1e9:
        raise argparse.ArgumentTypeError("give a number above 0, such as 4 or 0.5")
    return speed
