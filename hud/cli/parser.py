"""The table of commands, and the argument parser made from it."""

import argparse
import importlib
from collections.abc import Collection

from hud import __version__

COMMANDS = {
    "install": "add hud's hooks to your agents' settings",
    "uninstall": "take them out again",
    "run": "start an agent with the HUD beside it",
    "demo": "watch the HUD follow a scripted agent",
    "usage": "show tokens and cost, from the agents' own logs",
    "report": "print one session",
    "sessions": "list and search past sessions",
    "import": "read past sessions whole from the agents' logs",
    "permissions": "show what you were asked to permit, and rules that would end it",
    "replay": "play a session again",
    "export": "write a session as JSON, CSV or a trace",
    "purge": "remove a session, a project or everything",
    "hooks": "list the configured hooks and what they cost",
    "profile": "run hooks and measure them",
    "test": "run a project's committed cases against its hooks",
    "doctor": "find what is wrong with the set-up",
    "checkpoint": "create, list, diff, restore, revert and prune checkpoints",
    "changes": "show what a session changed, and which prompt wrote each hunk",
    "blame": "show which prompt wrote each line of a file",
    "guard": "ask the guard about a command",
    "audit": "read the log of the bundled hooks",
    "trust": "trust this project's .hud.toml",
    "hook": "run one bundled hook",
    "statusline": "print one line for a status bar",
    "completions": "print a shell completion script",
}


def build(chosen: Collection[str]) -> argparse.ArgumentParser:
    """The parser, with the options of the `chosen` commands only."""
    parser = argparse.ArgumentParser(prog="hud")
    parser.add_argument("--version", action="version", version=f"hud {__version__}")
    _attach(parser, "watch")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary)
        if name in chosen:
            _attach(command, name)
    return parser


def parse(arguments: list[str]) -> argparse.Namespace:
    command_words = [word for word in arguments if word in COMMANDS]
    parser = build(chosen=command_words[:1])  # a later one is an argument, as in `hud profile guard`
    return parser.parse_args(arguments)


def _attach(parser: argparse.ArgumentParser, name: str) -> None:
    module = importlib.import_module(f"hud.cli.{name}")
    first_paragraph, _, rest = (module.__doc__ or "").partition("\n\n")
    parser.description = first_paragraph
    parser.epilog = rest
    parser.formatter_class = argparse.RawDescriptionHelpFormatter
    module.add_arguments(parser)
    parser.set_defaults(run=module.run)
