"""Start an agent with the HUD beside it. All that follows AGENT goes to the agent.

examples:
  hud run claude                 needs no install, and changes no settings file
  hud run claude --resume
  hud run codex -m gpt-5.5       runs without Codex's shared daemon
  hud run gemini                 after: hud install --agent gemini

In a terminal that can't split, the two share a private tmux session that ends with the agent.
The exit code is the agent's.
"""

import argparse

from hud import agents


def add_arguments(parser: argparse.ArgumentParser) -> None:
    # For hook scripts that know only the `hud` command, as the plugin's do.
    parser.add_argument("--lifecycle", choices=("start", "end"), help=argparse.SUPPRESS)
    parser.add_argument(
        "command",
        metavar="AGENT",
        nargs=argparse.PARSER,  # checks the first word, and keeps the rest as it is
        choices=agents.NAMES,
        help=f"{', '.join(agents.NAMES)}; then its own arguments",
    )


def run(args: argparse.Namespace) -> int:
    agent, *arguments = args.command
    if args.lifecycle:
        from hud import lifecycle

        return lifecycle.main(args.lifecycle, agent, "".join(arguments))
    from hud.launch.start import start

    return start(agent, arguments)
