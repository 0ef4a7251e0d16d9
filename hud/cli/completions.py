"""Print a script that completes hud's commands and options in your shell.

examples:
  hud completions bash > ~/.local/share/bash-completion/completions/hud
  hud completions zsh > ~/.zfunc/_hud        with ~/.zfunc in $fpath
  hud completions fish > ~/.config/fish/completions/hud.fish
"""

import argparse

import shtab

from hud.cli.parser import COMMANDS, build


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("shell", type=str.lower, choices=("bash", "zsh", "fish"), help="your shell")


def run(args: argparse.Namespace) -> int:
    print(shtab.complete(build(COMMANDS), args.shell))
    return 0
