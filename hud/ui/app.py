"""The app: it takes snapshots, hands them to the screen in sight, and opens the tabs."""

import os
from collections.abc import Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, get_args

from textual import events
from textual.app import SystemCommand
from textual.binding import Binding
from textual.filter import LineFilter
from textual.notifications import SeverityLevel
from textual.screen import Screen
from textual.timer import Timer

from hud.history.store import History
from hud.ui import sizes, tabs, theme
from hud.ui.actions import RowActions
from hud.ui.context import Context, SnapshotWanted
from hud.ui.keys import bind
from hud.ui.lines import clean
from hud.ui.notify import Notifier, copy_by_program, desktop_notification
from hud.ui.screens.base import HudScreen
from hud.ui.settings import ThemeName, UiSettings, save_theme
from hud.ui.snapshot import Snapshot
from hud.ui.sources import Replayed, Source

if TYPE_CHECKING:
    from hud.history.replay import Replay

SLOWEST_REPLAY = 1 / 8
FASTEST_REPLAY = 1024
AGES_CHANGE_EVERY = 30  # seconds: they are to the minute
_KEY_NAMES = {"enter": "enter", "ctrl+p": "ctrl+p"}


class HudApp(RowActions):
    TITLE = "hud"
    CSS_PATH = "hud.tcss"
    DEFAULT_MODE = tabs.TABS[0]
    NOTIFICATION_TIMEOUT = 4
    BINDINGS = [
        bind("ctrl+c", "copy_selection", "copy the selected text"),
        bind("ctrl+c", "quit", "quit"),
        bind("ctrl+p", "command_palette", "find a command"),
    ]

    def __init__(self, source: Source, settings: UiSettings, tab: str | None = None) -> None:
        no_color = bool(os.environ.get("NO_COLOR"))
        if not no_color:
            os.environ.pop("NO_COLOR", None)  # Textual would take an empty one for set
        super().__init__(ansi_color=no_color or settings.theme == "terminal")
        self.hud = Context(source, settings)
        self.animation_level = "none"
        self.scroll_sensitivity_y = 3
        for each in theme.textual_themes():
            self.register_theme(each)
        # Set without its watcher, which would have the stylesheet read twice before the first paint.
        self.set_reactive(HudApp.theme, theme.NO_COLOR if no_color else settings.theme)
        self.stylesheet.set_variables(self.get_css_variables())
        for name in tabs.TABS:
            self.add_mode(name, partial(self._make_tab, name))
        self._first_tab = tab or self.DEFAULT_MODE
        self._own_filters = [theme.AsciiFilter()] if settings.ascii else []
        self._notifier = Notifier(source)
        self._tick: Timer | None = None

    async def on_mount(self) -> None:
        await self.switch_mode(self._first_tab)
        self._notifier.new_waits(self.hud.snapshot)
        self._schedule_tick()
        self.call_after_refresh(self.look_again)  # the first snapshot has no costs
        self.call_after_refresh(self.hud.source.start, self.look_again, partial(self.call_later, self.exit))

    def on_unmount(self) -> None:
        self.hud.close()

    # Snapshots.

    def look_again(self) -> None:
        """Ask for a new snapshot, from any thread."""
        self.post_message(SnapshotWanted())

    def on_snapshot_wanted(self) -> None:
        self.hud.snapshots.run(self, "snapshot", self.hud.reader.take, self._show)

    def _show(self, snapshot: Snapshot) -> None:
        self.hud.snapshot = snapshot
        if self.screen_stack:  # none once the app is closing
            self.front.show(snapshot)
            self._ring()
            self._schedule_tick()

    def _schedule_tick(self) -> None:
        snapshot = self.hud.snapshot
        delay: float = AGES_CHANGE_EVERY
        if snapshot.ticks and self.hud.source.is_live:
            delay = 1.02 - snapshot.now % 1
        elif (left := snapshot.cache_left) and left > 0:  # in step with the countdown, and no more often
            delay = left % AGES_CHANGE_EVERY + 0.02
        if self._tick:
            self._tick.stop()
        self._tick = self.set_timer(delay, self.look_again)

    def _ring(self) -> None:
        how = self.hud.settings.notify
        for words in self._notifier.new_waits(self.hud.snapshot):
            if how == "desktop" and self._driver:
                self._driver.write(desktop_notification(words))
            if how != "off":
                self.bell()

    # Where Textual's ways become ours.

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, events.Paste):
            event.text = clean(" ".join(event.text.split()))
        await super().on_event(event)

    def set_timer(self, *args: Any, **options: Any) -> Timer:
        """Textual drops a timer that is due before it has started, as on a busy machine. If that is its
        timer for a resize, it heeds no resize again."""
        timer = super().set_timer(*args, **options)
        timer._skip = False
        return timer

    def notify(
        self,
        message: str,
        *,
        title: str = "",
        severity: SeverityLevel = "information",
        timeout: float | None = None,
        markup: bool = False,
    ) -> None:
        """One at a time, and never markup."""
        self.clear_notifications()
        if severity == "error":
            timeout = 10
        super().notify(clean(message), title=clean(title), severity=severity, timeout=timeout, markup=False)

    def copy_to_clipboard(self, text: str) -> None:
        super().copy_to_clipboard(text)
        self.hud.queries.run(
            self, "copy", lambda _: copy_by_program(text), lambda _: self.notify("Sent to the clipboard.")
        )

    def get_line_filters(self) -> Sequence[LineFilter]:
        return [*super().get_line_filters(), *self._own_filters]

    def get_key_display(self, binding: Binding) -> str:
        if binding.show and binding.key == "z" and (key := os.environ.get("HUD_ZOOM_KEY")):
            return clean(key)  # it works from the agent's pane too
        return _KEY_NAMES.get(binding.key) or super().get_key_display(binding)

    def get_system_commands(self, screen: Screen[Any]) -> Iterator[SystemCommand]:
        """The palette has every binding that applies."""
        listed = {"find a command"}
        for node, binding, _, does in screen.active_bindings.values():
            if does and does not in listed:
                listed.add(does)
                title = f"{does[0].upper()}{does[1:]}  ({self.get_key_display(binding)})"
                yield SystemCommand(title, "", partial(self.run_action, binding.action, node))

    # Tabs and pages.

    def _make_tab(self, tab: str) -> HudScreen:
        screen: HudScreen = tabs.screen_class(tab)(self.hud)
        screen._css_update_count = self._css_update_count  # or Textual parses the stylesheet again for it
        return screen

    async def action_tab(self, tab: str) -> None:
        while len(self.screen_stack) > 1:
            await self.pop_screen()
        await self.switch_mode(tab)
        self.front.show(self.hud.snapshot)  # the next key may be waiting already

    async def action_next_tab(self, step: int) -> None:
        place = tabs.TABS.index(self.current_mode) + step
        await self.action_tab(tabs.TABS[place % len(tabs.TABS)])

    async def action_help(self) -> None:
        from hud.ui.screens.help import HelpPage

        await self.push_screen(HelpPage(self.hud))

    async def action_command_palette(self) -> None:  # type: ignore[override]
        from hud.ui.screens.palette import Palette

        if self.screen is self.front:
            await self.push_screen(Palette())

    def action_next_theme(self) -> None:
        names = get_args(ThemeName)
        if self.theme not in names:
            self.notify("NO_COLOR is set, so there is no other theme.", severity="warning")
            return
        name = self.theme = names[(names.index(self.theme) + 1) % len(names)]
        self.ansi_color = name == "terminal"
        self.hud.queries.run(
            self, "theme", lambda _: save_theme(name), lambda _: self.notify(f"Theme: {name}")
        )

    # The pane.

    def on_resize(self) -> None:
        if self.hud.source.pid:
            from hud.pane import keep_place

            keep_place()

    def can_zoom_from_strip(self) -> bool:
        return self.size.height < sizes.SHORT

    def can_zoom_from_pane(self) -> bool:
        """Where the footer names the key."""
        return bool(self.hud.source.pid)

    def action_zoom(self) -> None:
        def zoom(_: History) -> bool:
            from hud.pane import toggle_zoom

            return toggle_zoom()

        def report(zoomed: bool) -> None:
            if not zoomed:
                self.notify("hud can't zoom a pane in this terminal.", severity="warning")

        self.hud.queries.run(self, "zoom", zoom, report)

    action_zoom_from_strip = action_zoom
    action_zoom_from_pane = action_zoom

    # A replay.

    @property
    def _replay(self) -> "Replay | None":
        source = self.hud.source
        return source.replay if isinstance(source, Replayed) and not source.replay.finished else None

    def can_pause(self, paused: bool) -> bool:
        return self._replay is not None and self._replay.paused != paused

    def action_pause(self, paused: bool) -> None:
        if replay := self._replay:
            replay.paused = paused
            self.look_again()

    def can_speed(self, factor: float) -> bool:
        return self._replay is not None

    def action_speed(self, factor: float) -> None:
        if replay := self._replay:
            if factor > 1:
                replay.speed = min(replay.speed * factor, FASTEST_REPLAY)
            else:
                replay.speed = max(replay.speed * factor, SLOWEST_REPLAY)
            self.look_again()
