"""Reads a client's terminal title under tmux: some clients have no other sign of a form, or of an answer."""

import re
import time
from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING

from hud import agents, events
from hud.base import process
from hud.history.unsettled import Unsettled
from hud.state import calls
from hud.state.model import Call

if TYPE_CHECKING:
    import psutil

_TMUX_SECONDS = 1
_DIALOG_DELAY = 2  # seconds from the hook that tells of a question until the title does


def may_tell(each: Unsettled) -> bool:
    return each.session.dialog is not None or any(map(_may_ask_unheard, each.open_calls))


def news(each: Unsettled, client: "psutil.Process") -> Iterator[events.Event]:
    """The user may have turned the title off, so one that lacks a mark proves nothing."""
    session = each.session
    traits = agents.client(session.agent).traits
    now = time.time()
    title = _title(client)
    if traits.waiting_title and traits.waiting_title in title:
        askers = [call for call in each.open_calls if _may_ask_unheard(call)]
        if askers and not session.wants and now > session.active_at + _DIALOG_DELAY:
            yield events.StatusSeen(at=now, status="waiting", text=f"{askers[-1].label} {askers[-1].summary}")
    elif session.dialog:
        yield events.StatusSeen(at=now, status="busy")
    elif traits.busy_title and re.match(traits.busy_title, title):
        first = next((call for call in each.open_calls if calls.is_waiting(call) and not call.subagent), None)
        if first and _may_ask_unheard(first) and now > (first.asked_at or now) + _DIALOG_DELAY:
            yield events.WaitEnded(at=now)


def _may_ask_unheard(call: Call) -> bool:
    """A server may put up a form. A running command may ask for more, and its process shows no answer."""
    return call.kind == "mcp" or (call.kind == "shell" and bool(call.question))


def _title(client: "psutil.Process") -> str:
    """A daemon has the variables of the terminal that started it, so the pane must be the process's own."""
    import psutil

    with suppress(psutil.Error, OSError):
        variables = client.environ()
        socket = variables.get("TMUX", "").rsplit(",", 2)[0]
        pane = variables.get("TMUX_PANE", "")
        if socket and pane:
            ask = [
                "tmux",
                "-u",
                "-S",
                socket,
                "display-message",
                "-p",
                "-t",
                pane,
                "#{pane_tty} #{pane_title}",
            ]
            answer = process.run(ask, timeout=_TMUX_SECONDS).stdout.decode(errors="replace")
            terminal, _, title = answer.partition(" ")
            if terminal == client.terminal():
                return title
    return ""
