"""The entry point of the Python hooks: stdin, one job, one reply."""

import gc
import os
import sys


def main() -> None:
    """Arguments: NAME [--agent AGENT]. No argparse: it is slow."""
    # Collecting while modules load, and tearing them down at exit, would cost the guard a fifth of its time.
    gc.disable()
    from hud.agents import NAMES
    from hud.runner.hook import run_hook

    match sys.argv[1:]:
        case [name]:
            os._exit(run_hook(name, None, by_hand=True))
        case [name, "--agent", agent] if agent in NAMES:
            os._exit(run_hook(name, agent, by_hand=False))
        case _:
            sys.exit(f"usage: python -m hud.runner NAME [--agent {'|'.join(NAMES)}]")
