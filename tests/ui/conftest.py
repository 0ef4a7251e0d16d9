import asyncio
import time
from contextlib import asynccontextmanager

import pytest
from textual import events

from hud import ui
from hud.feed.ingest import ingest_pending
from hud.ui.app import HudApp
from hud.ui.sources import Live


class Screen:
    def __init__(self, pilot):
        self.pilot, self.app = pilot, pilot.app

    @property
    def strips(self):
        return [self.app.board.render_line(y) for y in range(self.app.size.height)]

    @property
    def text(self):
        return "\n".join(strip.text for strip in self.strips)

    def row(self, text):
        return next(line for line in self.text.split("\n") if text in line)

    async def shows(self, *texts, without=()):
        deadline = time.monotonic() + 60
        while not all(text in self.text for text in texts) or any(text in self.text for text in without):
            assert time.monotonic() < deadline, f"wanted {texts} without {without} on:\n{self.text}"
            await asyncio.sleep(0.02)

    async def leaves(self):
        async with asyncio.timeout(60):
            while self.app.return_code is None:
                await asyncio.sleep(0.02)

    async def press(self, *keys):
        for key in keys:
            await self.pilot.press(key)
            while any(worker.is_busy for worker in (self.app.quick, self.app.slow, self.app.git)):
                await asyncio.sleep(0.01)
            await self.pilot.pause()

    async def click(self, text):
        y, line = next((y, line) for y, line in enumerate(self.text.split("\n")) if text in line)
        # As the terminal's driver does. The pilot's own click goes past the app.
        self.app.post_message(events.MouseDown(None, line.index(text), y, 0, 0, 1, False, False, False))
        await self.pilot.pause()


@pytest.fixture
def opened(project):
    """Opens the real app on the real feed."""

    @asynccontextmanager
    async def open(columns=45, rows=45, source=None):
        ingest_pending()
        async with HudApp(source or Live(), ui.load_settings()).run_test(size=(columns, rows)) as pilot:
            yield Screen(pilot)

    return open
