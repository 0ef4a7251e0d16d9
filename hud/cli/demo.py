"""Watch the HUD follow a scripted agent, which fires the real hooks in a scratch repository.

It needs no agent and no install, and touches none of your history or settings.
Without a terminal, it prints the session's report instead.

examples:
  hud demo
  hud demo | less
"""

import argparse
import os


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """It takes none."""


def run(args: argparse.Namespace) -> int:
    from hud import ui
    from hud.cli import report
    from hud.demo.stage import played_through, staged

    if ui.has_terminal() and os.isatty(1):
        from hud.ui.sources import Demo

        settings = ui.load_settings()
        with staged():
            return ui.run(Demo(), settings, args.tab)
    with played_through():
        return report.run(argparse.Namespace(session=None, json=False))
