"""`python -I -m hud.runner NAME [--agent AGENT]`, as hooks/run-hook.sh calls it. No argparse: it is slow."""

import sys

from hud.agents import NAMES
from hud.runner.hook import run_hook

match sys.argv[1:]:
    case [name]:
        sys.exit(run_hook(name, None, by_hand=True))
    case [name, "--agent", agent] if agent in NAMES:
        sys.exit(run_hook(name, agent, by_hand=False))
    case _:
        sys.exit(f"usage: python -m hud.runner NAME [--agent {'|'.join(NAMES)}]")
