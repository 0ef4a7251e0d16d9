"""Take hud's hooks out of your agents' settings. History and checkpoints stay until `hud purge`.

examples:
  hud uninstall                  your own settings, for every agent
  hud uninstall --scope all      also every project that you installed it in
  hud uninstall --only checks    keep the rest
"""

import argparse

from hud.cli.setup_options import add_shared, options_from, report
from hud.install.targets import SCOPES
from hud.services.install import EVERY_SCOPE, uninstall


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_shared(parser, (*SCOPES, EVERY_SCOPE), "--only", "remove only")


def run(args: argparse.Namespace) -> int:
    outcome = uninstall(options_from(args))
    return report(args, outcome, "partly removed" if args.parts else "removed")
