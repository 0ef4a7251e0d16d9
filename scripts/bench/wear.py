"""What one event costs in a session that has been through much, beside a fresh one."""

import json
import os
import statistics
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing
from pathlib import Path
from unittest.mock import patch

import psutil

from hud.feed.inbox import LAST_WRITES
from hud.feed.ingest import Ingester
from hud.history.database import Database
from hud.history.store import History

from .measure import Row, scratch_environment
from .workload import Session

SUBAGENTS = 2000
HOOKS = 50
RUNS_OF_EACH = 60
HOOKED_EVENTS = ("PreToolUse", "PostToolUse", "UserPromptSubmit", "Stop", "SessionStart")
TARGET = 1.5


class _Subject:
    """A session in a home and a history of its own, with a reader that stays open as a HUD's does."""

    def __init__(self, folder: Path, stack: ExitStack) -> None:
        self._environment = scratch_environment(folder / "home")
        self.enter()
        self.session = Session("worn", folder)
        self.ingest = Ingester(stack.enter_context(closing(Database()))).run
        self.ms: list[float] = []
        self.kilobytes: list[float] = []

    def enter(self) -> None:
        os.environ.update(self._environment)

    def time_one_event(self) -> None:
        self.enter()
        self.session.advance()
        written = _written()
        started = time.perf_counter()
        self.ingest()
        self.ms.append((time.perf_counter() - started) * 1000)
        self.kilobytes.append((_written() - written) / 1000)


def measure(scratch: Path, quick: bool) -> Iterator[Row]:
    wears: dict[str, Callable[[_Subject], None]] = {
        "fresh": lambda subject: None,
        f"after {SUBAGENTS:,} subagents": _run_subagents,
        f"with {HOOKS} hooks": _run_hooks,
    }
    subjects = {}
    with patch.dict(os.environ, scratch_environment(scratch), clear=True), ExitStack() as stack:
        for number, (name, wear) in enumerate(wears.items()):
            subjects[name] = _Subject(scratch / str(number), stack)
            wear(subjects[name])
        for _ in range(100 if quick else 840):
            for subject in subjects.values():
                subject.time_one_event()
    fresh = subjects.pop("fresh")
    for name, worn in subjects.items():
        yield _row(f"Time per event {name}", worn.ms, fresh.ms, "ms")
        yield _row(f"Bytes written per event {name}", worn.kilobytes, fresh.kilobytes, "kB")


def _row(what: str, worn: list[float], fresh: list[float], unit: str) -> Row:
    """Means, as some work comes only now and then."""
    return Row(what, statistics.mean(worn), "a fresh session", statistics.mean(fresh), TARGET, unit)


def _written() -> int:
    written: int = psutil.Process().io_counters().write_chars
    return written


def _run_subagents(subject: _Subject) -> None:
    for number in range(SUBAGENTS):
        subject.session.run_subagent(f"a{number:016}")
    subject.ingest()
    time.sleep(LAST_WRITES)
    subject.ingest()
    with History() as history:
        assert history.find(None).calls == SUBAGENTS, "the subagents' calls were lost"


def _run_hooks(subject: _Subject) -> None:
    """Each leaves records for a while, and then runs on in silence."""
    commands = {
        f"/opt/hooks/check-{n}.sh --strict": HOOKED_EVENTS[n % len(HOOKED_EVENTS)] for n in range(HOOKS)
    }
    table: dict[str, list[object]] = {event: [] for event in HOOKED_EVENTS}
    for command, event in commands.items():
        table[event].append({"hooks": [{"type": "command", "command": command}]})
    settings = Path.home() / ".claude" / "settings.json"
    settings.parent.mkdir()
    settings.write_text(json.dumps({"hooks": table}))
    for _ in range(RUNS_OF_EACH):
        subject.session.advance()
        for command, event in commands.items():
            subject.session.record_hook(command, event)
        subject.ingest()
    with History() as history:
        session = history.find(None)
    assert len(session.configured) == HOOKS <= len(session.hooks), "the hooks were not seen"
