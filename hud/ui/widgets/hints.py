"""Textual's footer, for a pane that may be narrow and seldom has the terminal's focus."""

from typing import Any

from textual.app import ComposeResult
from textual.binding import Binding
from textual.screen import Screen
from textual.widgets import Footer

from hud.ui import sizes


class Hints(Footer):
    """The keys that apply, as many as fit whole. Its widgets are remade only when those change."""

    def __init__(self) -> None:
        super().__init__(show_command_palette=False)
        self._shown: list[Binding] = []
        self._is_due = False

    def compose(self) -> ComposeResult:
        keys = {getattr(key, "action", None): key for key in super().compose()}
        return [keys[binding.action] for binding in self._shown if binding.action in keys]

    def bindings_changed(self, screen: Screen[Any]) -> None:
        """Once for a frame, and after it, so that no row waits for the footer."""
        if not self._is_due:
            self._is_due = True
            self.call_after_refresh(self._update)

    def on_resize(self) -> None:
        self.bindings_changed(self.screen)

    async def _update(self) -> None:
        self._is_due = False
        if self.is_attached and self.screen.is_active and (fitting := self._fitting()) != self._shown:
            self._shown = fitting
            self._bindings_ready = True
            await self.recompose()

    def _fitting(self) -> list[Binding]:
        """Enter comes first, then the screen's own keys. Help stands last, and is the last to give way."""
        hinted = [active.binding for active in self.screen.active_bindings.values() if active.binding.show]
        own = {binding.action for binding in vars(type(self.screen)).get("BINDINGS", ())}
        hinted.sort(key=lambda binding: (binding.key != "enter", binding.action not in own))
        needed = ("question_mark", "z") if self.app.size.height < sizes.SHORT else ("question_mark",)
        room = self.outer_size.width
        fitting = []
        for binding in sorted(hinted, key=lambda binding: binding.key not in needed):
            width = len(f" {self.app.get_key_display(binding)} {binding.description} ")
            if width <= room:
                room -= width
                fitting.append(binding)
        return sorted(fitting, key=hinted.index)
