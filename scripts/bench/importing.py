"""What a long import does to a hook, and to the live view of another session."""

import itertools
import os
import random
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import NamedTuple

from scripts.bench.measure import Row, scratch_environment, wait_for, wait_out
from scripts.bench.screen import HUD, PAINTED, Environment, fire_hook
from scripts.bench.terminal import Terminal

# An import takes a core, which may slow others that much. More is a stall.
HOOK_TARGET = 2
SCREEN_TARGET = 3
_BASELINE = "no import"
_marks = itertools.count()

IsRunning = Callable[[], bool]
Load = Callable[[Terminal, Environment], AbstractContextManager[IsRunning]]


class Delay(NamedTuple):
    hook_ms: float
    screen_ms: float  # from the hook's start, through the history, to its row on the terminal


def measure(scratch: Path, logs: Path, events: int) -> Iterator[Row]:
    with_logs = {"HOME": str(logs)}

    @contextmanager
    def nothing(terminal: Terminal, env: Environment) -> Iterator[IsRunning]:
        yield lambda: True

    @contextmanager
    def its_own(terminal: Terminal, env: Environment) -> Iterator[IsRunning]:
        def is_reading() -> bool:
            terminal.settle(0.005)
            return bool(terminal.process.children())

        terminal.press("7")  # a pane reads the logs once its Usage tab is opened
        wait_for(is_reading, "the HUD to begin reading the logs", 20)
        terminal.press("1")
        terminal.wait_for(PAINTED)
        yield is_reading

    def first_usage(terminal: Terminal, env: Environment) -> AbstractContextManager[IsRunning]:
        return _running(["hud", "usage"], env | with_logs)

    def whole_import(terminal: Terminal, env: Environment) -> AbstractContextManager[IsRunning]:
        subprocess.run(
            ["hud", "usage"], env=env | with_logs, capture_output=True, check=True
        )  # its first step
        return _running(["hud", "import"], env | with_logs)

    quiet = _delays(scratch, nothing, events)
    yield from _rows("the HUD's own first read", _delays(scratch, its_own, events, logs), quiet)
    yield from _rows("the first `hud usage`", _delays(scratch, first_usage, events), quiet)
    yield from _rows("`hud import`", _delays(scratch, whole_import, events), quiet)


def _rows(name: str, busy: list[Delay], quiet: list[Delay]) -> Iterator[Row]:
    hook, usual_hook = (statistics.median(delay.hook_ms for delay in series) for series in (busy, quiet))
    yield Row(f"Capture hook, during {name}", hook, _BASELINE, usual_hook, HOOK_TARGET)
    screen, usual = ([delay.screen_ms for delay in series] for series in (busy, quiet))
    yield Row(
        "Hook start to the row on screen then, p95", _p95(screen), _BASELINE, _p95(usual), SCREEN_TARGET
    )
    yield Row("The same, the longest", max(screen), _BASELINE, max(usual), None)


def _p95(series: list[float]) -> float:
    return statistics.quantiles(series, n=20, method="inclusive")[-1]


@contextmanager
def _running(command: list[str], env: Environment) -> Iterator[IsRunning]:
    with subprocess.Popen(command, env=env, stdout=subprocess.DEVNULL) as process:
        try:
            yield lambda: process.poll() is None
            if process.poll():
                raise RuntimeError(f"{' '.join(command)} failed")
        finally:
            process.kill()


def _delays(scratch: Path, load: Load, events: int, home: Path | None = None) -> list[Delay]:
    """An import that ends too soon is begun again, with a new HUD. That has logs to read only in `home`."""
    delays: list[Delay] = []
    pauses = random.Random(1)  # so that no event keeps step with the frames
    while len(delays) < events:
        with tempfile.TemporaryDirectory(dir=scratch) as folder:
            project = Path(folder)
            env = scratch_environment(home or project / "home") | {"HUD_DIR": str(project / "state")}
            fire_hook(env, project, {"hook_event_name": "UserPromptSubmit", "prompt": "Go on"}).wait()
            with Terminal([*HUD, "--pid", str(os.getpid())], env, project) as terminal:
                terminal.wait_for(PAINTED)
                with load(terminal, env) as is_running:
                    while is_running() and len(delays) < events:
                        terminal.settle(pauses.uniform(0.08, 0.12))
                        delays.append(_one_call(terminal, env, project))
            wait_out(project)
    return delays


def _one_call(terminal: Terminal, env: Environment, project: Path) -> Delay:
    word = f"mark{next(_marks)}x"
    call: dict[str, object] = {"tool_name": "Bash", "tool_input": {"command": word}, "tool_use_id": word}
    started = time.perf_counter()
    fire_hook(env, project, call | {"hook_event_name": "PreToolUse"}).wait()
    returned = time.perf_counter()
    terminal.wait_for(word)
    shown = time.perf_counter()
    fire_hook(env, project, call | {"hook_event_name": "PostToolUse", "duration_ms": 1}).wait()
    return Delay((returned - started) * 1000, (shown - started) * 1000)
