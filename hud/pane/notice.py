"""Tells the user why no pane opened, from a process that has no screen of its own."""

from contextlib import suppress

from hud.base.redaction import redact
from hud.base.text import one_line
from hud.pane import terminals, tmux
from hud.pane.place import Place, set_title, write_to

ATTACH = "run `hud` in a second terminal to watch"
_MAX_CHARACTERS = 200
_NOTIFICATION = "\x1b]9;{}\x07"


def tell(cause: str, tty: str, place: Place | None) -> None:
    """Nothing is drawn on the agent's screen, which is the agent's alone."""
    text = f"hud: {one_line(redact(cause))[:_MAX_CHARACTERS]}; {ATTACH}"
    terminal = place.terminal if place else ""
    with suppress(*terminals.FAILURES):
        if place and terminal == "tmux":
            tmux.tell(place, text)
        elif terminal == "zellij":  # it shows the title in the pane's frame, and before 0.45 nothing else
            set_title(tty, text)
            write_to(tty, _NOTIFICATION.format(text))
        else:
            write_to(tty, _NOTIFICATION.format(text))
