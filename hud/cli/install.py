"""Add hud's hooks to your agents' settings. Everything else in those files stays as it is.

It also repairs what an earlier hud put in your other settings files, where that can upset a client.

examples:
  hud install                        every agent found: the live HUD and checkpoints
  hud install --with guard,checks    add the guard, and lint, typecheck and test hooks
  hud install --with statusline      add hud's line to Claude Code's status line
  hud install --agent claude --scope project --dry-run
"""

import argparse

from hud.cli.setup_options import add_shared, options_from, report
from hud.install.targets import SCOPES
from hud.services.install import install


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_shared(parser, SCOPES, "--with", "also add")


def run(args: argparse.Namespace) -> int:
    outcome = install(options_from(args))
    return report(args, outcome, "installed")
