"""What only the process table tells of a client's commands: that one was approved, or has ended.

It is for a client that marks its commands with variables, or in their arguments. No other variable is kept.
"""

import math
import re
import time
from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from hud import agents, events
from hud.base.redaction import MASK
from hud.feed import titles
from hud.history import unsettled
from hud.history.database import Database
from hud.history.unsettled import Unsettled
from hud.state import calls
from hud.state.model import Call, Session

if TYPE_CHECKING:
    import psutil

_CLOCKS_DIFFER = 0.02  # seconds: a process is dated to a hundredth, and a hook's file about as well
_RECORD_DELAY = 1  # seconds for the client to tell of a command's end itself


class News(NamedTuple):
    session: str
    agent: str
    event: events.Event


class _Child(NamedTuple):
    born: float
    owners: list[
        str
    ]  # its session and its agent; none for one that is no command, or that hides its variables
    call: str  # older versions don't say


class _Shell(NamedTuple):
    born: float
    words: str  # its arguments, spaced as in a summary


def news(database: Database) -> list[News]:
    found = []
    for each in unsettled.sessions(database, _marks_commands):
        told = [*_of_commands(each), *_of_title(each), *_of_plan(database, each.session)]
        found += [News(each.session.id, each.session.agent, event) for event in told]
    for each in unsettled.sessions(database, _marks_arguments):
        found += [News(each.session.id, each.session.agent, event) for event in _of_arguments(each)]
    return found


def _marks_arguments(agent: str) -> bool:
    return agent in agents.NAMES and bool(agents.client(agent).traits.command_mark)


def _marks_commands(agent: str) -> bool:
    return agent in agents.NAMES and bool(agents.client(agent).traits.call_variable)


def _of_commands(each: Unsettled) -> Iterator[events.Event]:
    asked = [call for call in each.open_calls if call.kind == "shell" and calls.is_waiting(call)]
    if not (asked or each.in_background):
        return
    now = time.time()
    children = _children(each.session)
    if children is None:
        return
    others = [call for call in (*each.open_calls, *each.in_background) if call.kind == "shell"]
    for call in asked:
        for child in children:
            if _shows_approval(child, call, others, each.session):
                yield events.ToolApproved(at=max(child.born, call.asked_at or 0), call=call.id)
                break
    for call in each.in_background:
        has_had_time = now > (call.delivered_at or math.inf) + _RECORD_DELAY
        if has_had_time and not any(_may_run(child, call) for child in children):
            yield events.WorkEnded(at=now, id=call.task)


def _of_arguments(each: Unsettled) -> Iterator[events.Event]:
    asked = [call for call in each.open_calls if call.kind == "shell" and calls.is_waiting(call)]
    shells = _marked_shells(each.session) if asked else []
    for call in asked:
        known_start = call.summary.removesuffix("…").partition(MASK)[0]
        for shell in shells:
            if shell.born >= (call.asked_at or 0) - _CLOCKS_DIFFER and known_start in shell.words:
                yield events.ToolApproved(at=max(shell.born, call.asked_at or 0), call=call.id)
                break


def _marked_shells(session: Session) -> list[_Shell]:
    import psutil

    mark = agents.client(session.agent).traits.command_mark
    found = []
    with suppress(psutil.Error, OSError, OverflowError):
        for child in psutil.Process(session.pid).children() if session.pid else ():
            with suppress(psutil.Error):
                words = " ".join(" ".join(child.cmdline()).split())
                if re.search(mark, words):
                    found.append(_Shell(_born(child.create_time(), psutil.boot_time()), words))
    return found


def _of_title(each: Unsettled) -> Iterator[events.Event]:
    if titles.may_tell(each) and (process := _process(each.session)):
        yield from titles.news(each, process)


def _of_plan(database: Database, session: Session) -> Iterator[events.Event]:
    """One answer to a plan is to implement it in a fresh session. The old one never hears of that."""
    asked = session.question
    if asked and asked.after_turn and (at := unsettled.cleared_at(database, session, since=asked.at)):
        yield events.WaitEnded(at=max(at, asked.at), subagent=asked.subagent)


def _shows_approval(child: _Child, call: Call, others: list[Call], session: Session) -> bool:
    if child.born < (call.asked_at or 0) - _CLOCKS_DIFFER:  # a running command may ask for the network
        return False
    if child.call:
        return child.call == call.id
    if (call.subagent or session.id) not in child.owners:
        return False
    return not any(_is_likelier(other, call, child) for other in others if other.subagent == call.subagent)


def _is_likelier(other: Call, asked: Call, child: _Child) -> bool:
    """Questions are answered in their order, and a call that needs no answer begins at once."""
    if other is asked or (other.started_at or 0) > child.born:
        return False
    if calls.is_waiting(other):
        return (other.asked_at or 0) < (asked.asked_at or 0)
    began = other.approved_at or other.started_at or 0
    return abs(child.born - began) < _RECORD_DELAY


def _may_run(child: _Child, call: Call) -> bool:
    if child.call:
        return child.call == call.id
    return (call.started_at or 0) - _CLOCKS_DIFFER <= child.born <= (call.delivered_at or 0) + _CLOCKS_DIFFER


def _process(session: Session) -> "psutil.Process | None":
    """None also where the pid is that of a shell around the hook."""
    import psutil  # most looks don't get this far

    with suppress(psutil.Error, OSError, OverflowError):
        process = psutil.Process(session.pid)
        if session.agent in process.name():
            return process
    return None


def _children(session: Session) -> list[_Child] | None:
    """None where they can't be seen."""
    import psutil

    client = agents.client(session.agent)
    process = _process(session)
    if process is None:
        return None
    try:
        members = process.children()
    except (psutil.Error, OSError):
        return None
    found = []
    for member in members:
        variables = {}
        with suppress(psutil.Error, OSError):
            variables = member.environ()
        with suppress(psutil.Error):
            if member.status() != psutil.STATUS_ZOMBIE:
                owners = [variables[name] for name in client.hook_io.session_variables if name in variables]
                call = variables.get(client.traits.call_variable, "")
                found.append(_Child(_born(member.create_time(), psutil.boot_time()), owners, call))
    return found


def _born(created: float, booted: float) -> float:
    """Linux dates a process from the boot, whose own date it rounds to a second."""
    with suppress(AttributeError):  # no other has this clock
        return created - booted + time.time() - time.clock_gettime(time.CLOCK_BOOTTIME)
    return created
