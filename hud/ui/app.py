"""The app: snapshots come in from a thread, and one frame is painted from each."""

import importlib
import os
from collections.abc import Callable, Hashable
from functools import partial
from typing import Any

from textual import events
from textual.app import App, ComposeResult
from textual.geometry import Region
from textual.message import Message
from textual.timer import Timer

from hud.history.store import History
from hud.ui.board import Board, Placement
from hud.ui.controls import Controls
from hud.ui.lines import Line
from hud.ui.notify import Notifier
from hud.ui.panel import Panel
from hud.ui.panels.alerts import Alerts
from hud.ui.panels.banner import Banner
from hud.ui.panels.footer import Footer
from hud.ui.panels.header import Header
from hud.ui.panels.others import Others
from hud.ui.settings import UiSettings
from hud.ui.snapshot import Snapshot, SnapshotReader
from hud.ui.sources import Source
from hud.ui.theme import Theme
from hud.ui.view import View
from hud.ui.worker import Worker

TABS = ("Live", "Timeline", "Hooks", "Checkpoints", "Guard", "Sessions")  # each a module in views/
SHORT = 22  # rows below which the pinned lines give way
ROOMY = 32


class WorkDone(Message):
    def __init__(self, topic: Hashable, then: Callable[[], object]) -> None:
        super().__init__()
        self.topic, self.then = topic, then

    def can_replace(self, message: Message) -> bool:
        return isinstance(message, WorkDone) and message.topic == self.topic


class HudApp(App[None], inherit_bindings=False):
    TITLE = "hud"
    ENABLE_COMMAND_PALETTE = False

    def __init__(self, source: Source, settings: UiSettings) -> None:
        no_color = bool(os.environ.get("NO_COLOR"))
        super().__init__(ansi_color=True)  # the theme's colours reach the terminal as they are
        self.source, self.settings = source, settings
        self.look = Theme("no colour" if no_color else settings.theme, settings.ascii)
        self.board, self.controls, self._notifier = Board(self.look), Controls(self), Notifier(self)
        self.header, self.alerts, self.others, self.footer = Header(), Alerts(), Others(), Footer(TABS)
        self._banner = Banner()
        # Three threads, so that neither a search nor git holds up the live lines.
        self.quick, self.slow, self.git = (
            Worker(source.database, self._deliver, self.complain) for _ in range(3)
        )
        self._snapshot_reader = SnapshotReader(source)
        with History(source.database) as history:
            self.snapshot = self._snapshot_reader.take(history)
        self._tabs: dict[int, View] = {}
        self.views: list[View] = []  # the tab, and the pages opened over it
        self.placements: list[Placement] = []
        self._tick: Timer | None = None
        self._message: Line = []
        self._message_timer: Timer | None = None

    @property
    def view(self) -> View:
        return self.views[-1]

    def compose(self) -> ComposeResult:
        yield self.board

    def on_mount(self) -> None:
        self.open_tab(0)
        self.repaint()
        self.call_after_refresh(self.source.start, self.look_again, partial(self._deliver, "gone", self.exit))

    def on_unmount(self) -> None:
        self.source.stop()
        for worker in (self.quick, self.slow):
            worker.stop(patience=0.2)
        self.git.stop(patience=None if self.controls.is_restoring else 0.2)

    def on_resize(self) -> None:
        self.call_later(self._after, lambda: None)

    def on_work_done(self, message: WorkDone) -> None:
        message.then()
        self.repaint()

    async def on_event(self, event: events.Event) -> None:
        if self.views and isinstance(event, events.InputEvent | events.Paste) and not event.is_forwarded:
            if handler := self.controls.handler_for(event):
                self._after(handler)
            return
        await super().on_event(event)

    def look_again(self) -> None:
        """Ask for a new snapshot, from any thread."""
        self.quick.ask("snapshot", self._snapshot_reader.take, self._show)

    def open_tab(self, number: int) -> None:
        number %= len(TABS)
        if number not in self._tabs:
            tab = importlib.import_module(f"hud.ui.views.{TABS[number].lower()}")
            self._tabs[number] = getattr(tab, f"{TABS[number]}Tab")(self)
        self.views, self.footer.tab = [], number
        self.open(self._tabs[number])

    def open(self, view: View) -> None:
        self.views.append(view)
        if view.starts_focused and view.focus not in view.panels:
            view.focus = view.panels[0]
        self._show(self.snapshot)

    def close(self, view: View) -> None:
        if view in self.views[1:]:
            self.views.remove(view)
            self._show(self.snapshot)

    def say(self, words: str, style: str = "good", seconds: float = 4) -> None:
        self._message = [(words, style)] if words else []
        if self._message_timer:
            self._message_timer.stop()
        self._message_timer = (
            self.set_timer(seconds, partial(self._after, partial(self.say, ""))) if words else None
        )

    def complain(self, problem: str) -> None:
        self.say(problem, "bad", seconds=10)

    def repaint(self) -> None:
        width, height = self.size
        footer, short = self.footer, height < SHORT
        footer.hints, footer.message = self.controls.hints(), self.controls.prompt() or self._message
        footer.compact = short and len(self.views) == 1 and footer.tab == 0
        self._banner.words = self.source.banner()
        most_alerts = 1 if height < 14 else 2 if short else 4
        top: list[tuple[Panel[Any], int]] = [
            (self._banner, 1),
            (self.header, 2 if height < 15 else 3),
            (self.alerts, most_alerts),
        ]
        bottom: list[tuple[Panel[Any], int]] = [(footer, 5), (self.others, 1 if short else 3)]
        free, self.placements = Region(0, 0, width, height), []
        for panel, most in top:
            taken, free = free.split_horizontal(min(panel.height_wanted(width), most, free.height))
            self.placements.append((panel, taken))
        for panel, most in bottom:
            free, taken = free.split_horizontal(
                free.height - min(panel.height_wanted(width), most, free.height)
            )
            self.placements.append((panel, taken))
        self.placements[len(top) : len(top)] = self.view.place(
            free if short else free.shrink((1, 0, height >= ROOMY, 0))
        )
        self.board.paint(self.placements, self.view.focus, self.look)

    def _after(self, action: Callable[[], object]) -> None:
        if self.views:
            action()
            self.repaint()
            self.view.moved()  # it needs the panels' sizes, and may change what they show
            self.repaint()

    def _deliver(self, topic: Hashable, then: Callable[[], object]) -> None:
        self.post_message(WorkDone(topic, then))

    def _show(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        for panel in (self.header, self.alerts, self.others):
            panel.show(snapshot)
        if self.view.focus in (self.alerts, self.others) and not (self.view.focus and self.view.focus.items):
            self.view.focus = self.view.panels[0] if self.view.starts_focused else None
        self.view.show(snapshot)
        self._notifier.notice(snapshot)
        if self._tick:
            self._tick.stop()
        # Timers tick each second. Ages are to the minute, and can wait.
        ticking = snapshot.ticks and self.source.is_live
        self._tick = self.set_timer(1.02 - snapshot.now % 1 if ticking else 30, self.look_again)
