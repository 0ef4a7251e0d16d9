"""Sends commands to a tmux server, which runs those of one call with nothing in between."""

import os

from hud.pane.place import output_of


def own_server() -> str:
    return os.environ.get("TMUX", "").rsplit(",", 2)[0]


def send(server: str, *commands: list[str]) -> str:
    words: list[str] = []
    for command in commands:
        if words:
            words.append(";")
        words += map(_escaped, command)
    return output_of("tmux", "-S", server, *words)


def _escaped(word: str) -> str:
    """A word that ends in ";" would end its command."""
    if word.endswith(";"):
        return word.removesuffix(";") + r"\;"
    return word
