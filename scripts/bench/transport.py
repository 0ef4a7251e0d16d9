"""The capture hook, the reader's pace and memory, and the status line."""

import json
import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from itertools import count, cycle, islice
from pathlib import Path
from unittest.mock import patch

import psutil

from hud.base import own_hooks, paths
from hud.feed.ingest import Ingester, ingest_pending
from hud.history.database import Database
from hud.history.store import History

from .measure import Row, interleaved, process, scratch_environment, wait_for
from .workload import Session, fill_spool, payloads

CAT = "cat >/dev/null"
OTHER_HOOKS = {
    "Python": [sys.executable, "-c", "import json, sys; json.load(sys.stdin)"],
    "Node": ["node", "-e", "JSON.parse(require('fs').readFileSync(0, 'utf8'))"],
}
READER = "import sys; from hud.feed.live import LiveFeed; LiveFeed(len).start(); sys.stdin.read()"
BACKLOG = 10_000
LIVE_EVENTS = 620  # ten whole turns


def measure(scratch: Path, quick: bool) -> Iterator[Row]:
    with patch.dict(os.environ, scratch_environment(scratch / "home"), clear=True):
        yield from _capture("1 kB", 1000, 1.2, 40 if quick else 300)
        yield from _capture("1 MB", 1_000_000, 3, 20 if quick else 100)
        yield from _status_line(scratch, 10 if quick else 60)
        yield _backlog(scratch, 2 if quick else 7)
        yield from _growth(scratch, 1000 if quick else 10_000)


@contextmanager
def _reader() -> Iterator[psutil.Process]:
    """The part of a HUD that reads, in a process of its own, so that it shares no lock with our timing."""
    with subprocess.Popen([sys.executable, "-c", READER], stdin=subprocess.PIPE) as reader:
        wait_for(lambda: os.path.exists(paths.state("fifo")), "the reader")
        yield psutil.Process(reader.pid)
    os.unlink(paths.state("fifo"))


def _drained() -> None:
    wait_for(lambda: not os.listdir(paths.state("spool")), "the reader to empty the spool")


def _capture(name: str, size: int, target: float, rounds: int) -> Iterator[Row]:
    event = {
        "session_id": "bench",
        "hook_event_name": "PostToolUse",
        "tool_name": "Bash",
        "tool_response": "",
    }
    event["tool_response"] = "x" * (size - len(json.dumps(event)))
    stdin, baseline_name = json.dumps(event).encode(), f"`sh -c '{CAT}'`"
    hook = own_hooks.command(paths.packaged_hooks(), "claude", "capture-event")
    cat, capture = (process(["sh", "-c", command], os.environ, stdin) for command in (CAT, hook))

    baseline, ours = interleaved(rounds, cat, capture)
    yield Row(f"Capture hook, {name}, no HUD", ours, baseline_name, baseline, target)
    with _reader():
        baseline, ours = interleaved(rounds, cat, capture, prepare=_drained)
        _drained()
    yield Row(f"Capture hook, {name}, a reader running", ours, baseline_name, baseline, target)
    for language, command in OTHER_HOOKS.items():
        if shutil.which(command[0]):
            baseline, theirs = interleaved(rounds // 5, cat, process(command, os.environ, stdin))
            yield Row(f"A {language} hook that only parses it, {name}", theirs, baseline_name, baseline, None)


def _status_line(scratch: Path, rounds: int) -> Iterator[Row]:
    session = Session("status", scratch)
    for _ in range(300):
        session.advance()
    given = json.dumps({"session_id": "status"}).encode()
    commands = [sys.executable, "-I", "-c", ""], ["hud", "statusline"]
    jobs = [process(command, os.environ, given) for command in commands]
    bare = "bare `python -I`"

    def one_more_call() -> None:
        _wait_for_storing()
        session.advance()
        session.advance()

    def one_more_question() -> None:
        _wait_for_storing()
        asked = {"session_id": "status", "hook_event_name": "Notification"}
        fill_spool([json.dumps(asked | {"notification_type": "permission_prompt"}).encode()])

    with _reader():
        baseline, ours = interleaved(rounds, *jobs, prepare=_drained)
    yield Row("`hud statusline`", ours, bare, baseline, 3)
    baseline, ours = interleaved(rounds, *jobs, prepare=one_more_call)
    yield Row("`hud statusline`, no HUD, events and records pending", ours, bare, baseline, 3)
    baseline, ours = interleaved(rounds // 3, *jobs, prepare=one_more_question)
    yield Row("`hud statusline`, no HUD, a question pending", ours, bare, baseline, None)


def _wait_for_storing() -> None:
    """The status line leaves that to a process of its own."""

    def is_storing(process: psutil.Process) -> bool:
        with suppress(psutil.Error):
            return (
                process.cmdline()[-1:] == ["statusline"] and process.environ()["HOME"] == os.environ["HOME"]
            )
        return False

    wait_for(lambda: not any(map(is_storing, psutil.process_iter())), "the status line's ingest")


def _backlog(scratch: Path, rounds: int) -> Row:
    sessions = (f"backlog-{number}" for number in count())

    def refill() -> None:
        if not os.listdir(paths.state("spool")):
            fill_spool(payloads(next(sessions), scratch, BACKLOG))

    def read_and_parse() -> None:
        for entry in os.scandir(paths.state("spool")):
            with open(entry.path, "rb") as file:
                json.loads(file.read().partition(b"\n")[2][:-1])

    baseline, ours = interleaved(rounds, read_and_parse, ingest_pending, prepare=refill)
    return Row(f"Ingest of a backlog of {BACKLOG:,} events", ours, "reading and `json.loads`", baseline, 5)


def _growth(scratch: Path, short: int) -> Iterator[Row]:
    """A short session and one ten times as long, each in a history of its own."""
    memory, sessions, jobs = [], [], []
    with ExitStack() as stack:
        for size in (short, short * 10):
            state = os.environ["HUD_DIR"] = str(scratch / f"state-{size}")
            stream = payloads("long", scratch, size + LIVE_EVENTS + 1)
            memory.append(_memory_after(islice(stream, size)))
            sessions.append((state, stream))
            jobs.append(Ingester(stack.enter_context(closing(Database()))).run)  # stays open, as a HUD's does
        turns = cycle(sessions)

        def next_event() -> None:
            os.environ["HUD_DIR"], stream = next(turns)
            fill_spool([next(stream)])

        times = interleaved(LIVE_EVENTS, *jobs, prepare=next_event)
    baseline_name = f"the same at {short:,}"
    yield Row(f"Time per live event at {short * 10:,} events", times[1], baseline_name, times[0], 1.2)
    yield Row(f"The reader's memory at {short * 10:,} events", memory[1], baseline_name, memory[0], 1.2, "MB")


def _memory_after(events: Iterator[bytes]) -> float:
    sent = 0
    with _reader() as reader:
        while lot := list(islice(events, 500)):
            fill_spool(lot)
            _drained()
            sent += len(lot)
        with History() as history:
            assert history.find("long").events >= sent, "the reader lost events"
        return reader.memory_info().rss / 1e6
