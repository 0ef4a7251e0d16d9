import asyncio
import time
from contextlib import asynccontextmanager

import pytest

from hud import ui
from hud.feed.ingest import ingest_pending
from hud.ui.app import HudApp
from hud.ui.sources import Live


class Screen:
    """What the terminal would show, and the user at it."""

    def __init__(self, pilot):
        self.pilot, self.app = pilot, pilot.app

    @property
    def strips(self):
        return self.app.screen._compositor.render_strips()

    @property
    def text(self):
        return "\n".join(strip.text for strip in self.strips)

    def row(self, text):
        return next(line for line in self.text.split("\n") if text in line)

    def where(self, text):
        y, line = next((y, line) for y, line in enumerate(self.text.split("\n")) if text in line)
        return line.index(text), y

    async def until(self, condition, wanted=""):
        deadline = time.monotonic() + 60
        while not condition():
            assert self.app.return_code in (None, 0), "the app crashed"
            assert time.monotonic() < deadline, f"wanted {wanted} on:\n{self.text}"
            await asyncio.sleep(0.02)

    async def shows(self, *texts, without=()):
        def holds():
            shown = self.text
            return all(text in shown for text in texts) and not any(text in shown for text in without)

        await self.until(holds, f"{texts} without {without}")

    async def leaves(self):
        await self.until(lambda: self.app.return_code is not None)

    async def settle(self):
        """Until no job runs and no frame is held back."""
        await self.pilot.pause(0)
        await self.until(lambda: not (self.app.workers or self.app._batch_count))
        await self.pilot.pause()

    async def press(self, *keys):
        for key in keys:
            await self.pilot.press(key)
            await self.settle()

    async def click(self, text):
        await self.shows(text)
        await self.pilot.click(offset=self.where(text))
        await self.settle()

    def post_mouse(self, kind, x, y, button=1):
        """As the terminal's driver does, for what the pilot lacks: the wheel and drags."""
        self.app.post_message(kind(None, x, y, 0, 0, button, False, False, False))

    async def resize(self, columns, rows):
        await self.pilot.resize_terminal(columns, rows)
        await self.until(lambda: self.app.screen.outer_size == (columns, rows))
        await self.settle()


@pytest.fixture
def opened(project):
    """Opens the real app on the real feed."""

    @asynccontextmanager
    async def open(columns=45, rows=45, source=None, tab=None):
        ingest_pending()
        app = HudApp(source or Live(), ui.load_settings(), tab)
        async with app.run_test(size=(columns, rows), notifications=True) as pilot:
            screen = Screen(pilot)
            await screen.settle()
            yield screen

    return open
