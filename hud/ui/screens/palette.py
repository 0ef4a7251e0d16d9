"""Textual's command palette. The app gives it the commands, from the bindings."""

from textual.await_complete import AwaitComplete
from textual.command import CommandPalette


class Palette(CommandPalette):
    def dismiss(self, result: None = None) -> AwaitComplete:
        """A second click can arrive once it has closed, and must not close what lay under it."""
        if not self.is_active:
            return AwaitComplete()
        return super().dismiss(result)
