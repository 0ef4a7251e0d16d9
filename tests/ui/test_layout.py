"""Every screen as text, against tests/ui/layouts. HUD_TEST_NEW_LAYOUTS=1 writes those anew."""

import os
import re
import time
from pathlib import Path

import pytest

from hud.ui.sources import Live
from hud.ui.tabs import TABS
from tests.ledger.transcripts import table
from tests.month import write_month

LAYOUTS = Path(__file__).parent / "layouts"
SCREENS = {tab: [str(number)] for number, tab in enumerate(TABS, 1)} | {"details": ["1", "down", "enter"]}


class Frozen(Live):
    def __init__(self, now):
        super().__init__()
        self._now = now

    def now(self):
        return self._now


@pytest.fixture
def source(claude, monkeypatch):
    """A session at noon, UTC, of a day that retention keeps."""
    monkeypatch.setenv("TZ", "UTC")
    monkeypatch.setenv("HOME", str(claude.project.parent))  # so that its folder is ~/project in every run
    time.tzset()
    claude.now = (time.time() // 86400 - 0.5) * 86400
    claude.configure(PreToolUse=["~/scan.sh"])
    claude.prompt("Add refresh tokens")
    for number in range(1, 25):
        claude.now += 2
        claude.used(f"m{number}", 4000 * number)
        claude.call(f"make step-{number}", output="x" * 100 * number, runs=number / 8, failed=number == 22)
    claude.hook_ran("~/scan.sh", "hook_non_blocking_error", exitCode=127, stderr="sh: scan.sh: not found")
    claude.start(command="pytest -q")
    yield Frozen(claude.now + 18.5)
    monkeypatch.delenv("TZ")
    time.tzset()


def without_dates(text):
    text = re.sub(r"(?m)^ by day .*", " by day", text)
    return re.sub(r"[A-Z][a-z]{2} \d\d(?= \d\d:)", "Mmm DD", text)


@pytest.mark.slow
@pytest.mark.parametrize(("columns", "rows"), [(45, 40), (80, 24), (120, 35), (80, 5)])
async def test_the_layout_is_the_one_on_file(opened, source, columns, rows):
    day = time.strftime("%Y-%m-%d", time.gmtime(source.now()))
    path = LAYOUTS / f"{columns}x{rows}.txt"
    is_new = os.environ.get("HUD_TEST_NEW_LAYOUTS")
    on_file = [] if is_new else path.read_text().split("=== ")[1:]
    seen = []
    async with opened(columns, rows, source) as screen:

        def as_text(name):
            lines = without_dates(screen.text.replace(day, "YYYY-MM-DD")).split("\n")
            return "\n".join([name, *(line.rstrip() for line in lines), ""])

        for place, (name, keys) in enumerate(SCREENS.items()):
            if name == "usage":  # not sooner, or its sessions would fill the tab before
                write_month(Path.home(), source.now(), days=9)
                table()
            await screen.press(*keys)
            if is_new:
                await screen.pilot.pause(1)
                seen.append(f"=== {as_text(name)}")
            else:
                wanted = on_file[place]
                await screen.until(lambda name=name, wanted=wanted: as_text(name) == wanted, f"\n{wanted}")
    if is_new:
        path.write_text("".join(seen))
