"""Run one bundled hook on the payload on stdin, and print the client's JSON answer, if there is one.

With no payload the hook works on this directory, prints its result for you, and exits 1 on findings.

examples:
  hud hook lint-changed
  hud hook guard --agent codex < payload.json
"""

import argparse

from hud.agents import NAMES
from hud.base.own_hooks import BUNDLED
from hud.runner.hook import run_hook


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", choices=BUNDLED, metavar="NAME", help=", ".join(BUNDLED))
    parser.add_argument(
        "--agent", choices=NAMES, help="whose payload it is; by default told from the payload"
    )


def run(args: argparse.Namespace) -> int:
    return run_hook(args.name, args.agent, by_hand=True)
