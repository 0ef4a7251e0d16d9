"""Textual's command palette. The app gives it the commands, from the bindings."""

from typing import Literal

from textual import events
from textual.app import ComposeResult
from textual.await_complete import AwaitComplete
from textual.command import CommandList, CommandPalette


class Commands(CommandList):
    def on_click(self, event: events.Click) -> None:
        """A click names the row that was painted there, which a key or an earlier click may have removed."""
        if event.style.meta.get("option", 0) >= self.option_count:
            event.prevent_default().stop()

    def _move_page(self, direction: Literal[-1, 1]) -> None:
        """The list has no lines until it has been laid out with some room."""
        if (self.highlighted or 0) in self._index_to_line:
            super()._move_page(direction)


class Palette(CommandPalette):
    ALLOW_SELECT = False

    def compose(self) -> ComposeResult:
        for widget in super().compose():
            yield Commands() if isinstance(widget, CommandList) else widget

    def dismiss(self, result: None = None) -> AwaitComplete:
        """A second click can arrive once it has closed, and must not close what lay under it."""
        if not self.is_active:
            return AwaitComplete()
        return super().dismiss(result)
