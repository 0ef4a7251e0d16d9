"""Trust this project's .hud.toml as it is now. Until then it can't run a command or loosen the guard.

Any later change to the file ends the trust.

examples:
  hud trust            show the file, then ask
  hud trust --yes
  hud trust --revoke
"""

import argparse
import os

from hud.base import config, guard_settings, paths, trust
from hud.base.errors import HudError
from hud.base.redaction import redact
from hud.base.text import one_line, printable
from hud.cli.output import add_yes_flag, confirm


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--revoke", action="store_true", help="stop trusting it")
    add_yes_flag(parser)


def run(args: argparse.Namespace) -> int:
    project = paths.project_root(os.getcwd())
    path = os.path.join(project, paths.PROJECT_CONFIG)
    if args.revoke:
        trust.revoke(path)
        print(f"{one_line(path)} is not trusted.")
        return 0
    if not os.path.isfile(path):
        raise HudError(f"there is no {path} to trust; run this inside a project that has one")
    config.project_values("guard", guard_settings.GuardSettings, project)  # refuses a broken or huge file
    with open(path, "rb") as file:
        content = file.read()
    if not trust.is_trusted(path, content):
        print(printable(redact(content.decode("utf-8-sig", "replace"))).rstrip(), end="\n\n")
        confirm("Let this file run commands and change the guard?", args.yes or not os.isatty(0))
        trust.grant(path, content)
    print(f"{one_line(path)} is trusted until it changes.")
    return 0
