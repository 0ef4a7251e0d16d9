"""Trust this project's .hud.toml as it is now. Until then it can't run a command or loosen the guard.

Any later change to the file ends the trust.

examples:
  hud trust            show the file, then ask
  hud trust --yes
  hud trust --revoke
"""

import argparse
import os

from hud.base.text import one_line
from hud.cli.output import add_yes_flag, confirm
from hud.services import trust


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--revoke", action="store_true", help="stop trusting it")
    add_yes_flag(parser)


def run(args: argparse.Namespace) -> int:
    if args.revoke:
        path = trust.revoke(os.getcwd())
        print(f"{one_line(path)} is not trusted.")
        return 0
    file = trust.read(os.getcwd())
    if not file.is_trusted:
        print(file.text_to_show(), end="\n\n")
        confirm("Let this file run commands and change the guard?", args.yes or not os.isatty(0))
        trust.grant(file)
    print(f"{one_line(file.path)} is trusted until it changes.")
    return 0
