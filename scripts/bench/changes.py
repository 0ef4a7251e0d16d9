"""`hud changes` against `git diff`, and the Changes view, on a change of 2,000 files and 100,000 lines."""

import asyncio
import gc
import json
import os
import statistics
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import chdir
from pathlib import Path
from unittest import mock

from scripts.bench.cpu import interleaved_times
from scripts.bench.measure import Row, process, scratch_environment, wait_out

DIFF = "`git diff`"
TAB = "a step in the Checkpoints tab"
FRAME_SECONDS = 0.15
FILES = 2000
TURNS = 5
LINES = 200  # in a file, of which 25 are replaced in five places
SETTLE_SECONDS = 2.1  # files younger than this are read again, however they look


def measure(scratch: Path, quick: bool) -> Iterator[Row]:
    rounds = 5 if quick else 21
    for name, is_shared in (("one turn", False), ("five turns", True)):
        env = scratch_environment(scratch / name / "home")
        project = scratch / name / "project"
        build(project, env, is_shared)
        changes = process([sys.executable, "-m", "hud", "changes"], env, cwd=project)
        if b"2,000 files, +50,000 \xe2\x88\x9250,000" not in changes().stdout[:200]:
            raise RuntimeError("the change is not of the size that is claimed")
        ours, gits = interleaved_times(rounds, changes, process(["git", "diff"], env, cwd=project))
        what = f"`hud changes`, each file written by {name}"
        yield Row(f"{what}, CPU", ours.cpu, DIFF, gits.cpu, 2)
        yield Row(f"{what}, wall", ours.wall, DIFF, gits.wall, None)
        if not is_shared:
            with mock.patch.dict(os.environ, env, clear=True), chdir(project):
                yield from asyncio.run(_view(gits.cpu))


def build(project: Path, env: dict[str, str], is_shared: bool) -> None:
    """Five turns. Each changes a fifth of the files, or with `is_shared` a fifth of the places in all."""
    for number in range(FILES):
        _write(project, number, places=0)
    git = ["git", "-c", "gc.auto=0", "-c", "user.name=Test", "-c", "user.email=test@example.invalid"]
    for arguments in (["init", "-q"], ["add", "."], ["commit", "-qm", "Start"]):
        process([*git, *arguments], env, cwd=project)()
    for turn in range(TURNS):
        _hook(project, env, "UserPromptSubmit", f"Rework part {turn}")
        for number in range(FILES):
            if is_shared:
                _write(project, number, places=turn + 1)
            elif number % TURNS == turn:
                _write(project, number, places=TURNS)
        _hook(project, env, "Stop", "")
    time.sleep(SETTLE_SECONDS)


def _write(project: Path, number: int, places: int) -> None:
    lines = []
    for line in range(LINES):
        place, offset = divmod(line, LINES // TURNS)
        function = "revised" if place < places and 10 <= offset < 15 else "compute"
        lines.append(f"value_{line} = {function}(request, {number * line}, name='item {line}')\n")
    path = project / f"package{number // 200}/module{number // 20}/file{number}.py"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(lines))


def _hook(project: Path, env: dict[str, str], event: str, prompt: str) -> None:
    payload = {"session_id": "s", "cwd": str(project), "hook_event_name": event, "prompt": prompt}
    command = [sys.executable, "-m", "hud", "hook", "create-checkpoint", "--agent", "claude"]
    process(command, env, json.dumps(payload).encode(), project)()
    wait_out(project.parent)


async def _view(diff_ms: float) -> list[Row]:
    """In CPU time. That of the screen's own thread is how long a key would have to wait."""
    from textual.events import Key
    from textual.keys import key_to_character

    from hud.ui.app import HudApp
    from hud.ui.settings import UiSettings
    from hud.ui.sources import Live

    app = HudApp(Live(), UiSettings(), "checkpoints")
    gc.freeze()  # as the command does
    async with app.run_test(size=(200, 50)) as pilot:

        async def press(key: str, is_done: Callable[[], object] = lambda: True) -> float:
            started = time.thread_time()
            app.post_message(Key(key, key_to_character(key)))  # the pilot's own waiting would be counted
            await asyncio.sleep(FRAME_SECONDS)
            while app.workers or not is_done():
                await asyncio.sleep(FRAME_SECONDS)
            await asyncio.sleep(FRAME_SECONDS)
            return (time.thread_time() - started) * 1000

        await pilot.pause()
        await press("home")
        tab = statistics.median([await press(key) for key in ("down", "up", "down")])
        before = sum(os.times()[:4])
        opening = await press(
            "d", lambda: len(app.screen_stack) > 1 and app.screen.main and app.screen.main.items
        )
        in_all = (sum(os.times()[:4]) - before) * 1000
        keys = [await press(key) for key in [*["pagedown"] * 20, "end", *["pageup"] * 20, "home", *"nnnNNN"]]
        if len(app.screen.main.rows.files) != FILES:
            raise RuntimeError("the view lacks files")
    return [
        Row("Opening the view, all threads and git, CPU", in_all, DIFF, diff_ms, None),
        Row("Opening the view, the screen's thread, CPU", opening, TAB, tab, None),
        Row("The median of 48 keys that scroll it, CPU", statistics.median(keys), TAB, tab, None),
        Row("The slowest of them, CPU", max(keys), TAB, tab, None),
    ]
