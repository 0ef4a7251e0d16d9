"""A scripted day on a real client: at each step, its own screen and `hud report` must say the same."""

import time
from dataclasses import dataclass, fields
from pprint import pformat

from tests.driver.scenes import report


@dataclass(frozen=True)
class View:
    """What a session is doing. None is "not shown" on a screen, and "anything" in what a step intends."""

    status: str | None = None  # working, waiting, idle, interrupted or ended
    subagents: int | None = None  # running
    commands: int | None = None  # running in the background
    context: int | None = None  # percent of the limit in use


def gate(name):
    """For the mock's {"gate": ...}. `Day.open` opens it."""
    return f"@WORK@/gate-{name}"


def until_open(name):
    """A shell command that runs until that gate is opened, or the test's folder is gone."""
    return f"until [ -e {gate(name)} ] || [ ! -d @WORK@ ]; do sleep 0.1; done"


def running(found, kind):
    return [actor for actor in found["actors"] if (actor["kind"], actor["status"]) == (kind, "running")]


def hud_view(found):
    return View(
        status=found["status"],
        subagents=len(running(found, "subagent")),
        commands=len(running(found, "command")),
        context=found["tokens"]["percent"],
    )


def _differences(one, other):
    names = []
    for field in fields(View):
        first, second = getattr(one, field.name), getattr(other, field.name)
        if first is None:
            continue
        rounding = 1 if field.name == "context" else 0
        if first != second and not (rounding and second is not None and abs(first - second) <= rounding):
            names.append(field.name)
    return names


def _shown_otherwise(intended, shown):
    return [name for name in _differences(intended, shown) if getattr(shown, name) is not None]


class Day:
    """`read_screen` makes a View of the text on the client's screen."""

    def __init__(self, agent, read_screen, read_report=report):
        self.agent = agent
        self.read_screen = read_screen
        self.read_report = read_report

    def open(self, *gates):
        for name in gates:
            (self.agent.work / f"gate-{name}").touch()

    def expect(self, status=None, *, shows=(), holds=None, timeout=90, **counts):
        """Wait until the screen and hud agree on what the step intends, and return hud's report.

        shows: texts that must be on the client's screen
        holds: a further test of the report
        """
        intended = View(status, **counts)
        texts = [shows] if isinstance(shows, str) else shows
        deadline = time.monotonic() + timeout
        while True:
            screen = self.agent.screen()
            shown = self.read_screen(screen)
            found = None
            faults = [f"the screen lacks {text!r}" for text in texts if text not in screen]
            faults += [f"the screen has another {name}" for name in _shown_otherwise(intended, shown)]
            late = time.monotonic() > deadline
            if late or not faults:  # a report costs a process
                found = self.read_report(self.agent)
                faults += self._faults_of_hud(found, intended, shown, holds)
            if not faults:
                return found
            assert not late, f"{faults}\nintended {intended}\nshown {shown}\n{screen}\n{pformat(found)}"
            time.sleep(0.2)

    def _faults_of_hud(self, found, intended, shown, holds):
        told = hud_view(found)
        faults = [f"hud's {name} is not as intended" for name in _differences(intended, told)]
        faults += [f"hud's {name} is not the screen's" for name in _differences(shown, told)]
        if holds and not holds(found):
            faults.append("the report fails the step's own test")
        return faults
