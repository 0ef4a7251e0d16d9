"""Where a search is typed. It shows only while it has the focus."""

from textual.widgets import Input

from hud.ui.keys import bind
from hud.ui.lines import clean

LONGEST_SEARCH = 200
_EDITING_KEYS = {"left", "right", "home", "end", "enter", "escape", "up", "down"}


class SearchBox(Input):
    BINDINGS = [
        bind("enter", "leave", "keep the search", "keep"),
        bind("up,down", "leave", "keep the search"),
        bind("escape", "discard", "clear the search", "clear"),
    ]

    def __init__(self) -> None:
        super().__init__(placeholder="search", max_length=LONGEST_SEARCH, select_on_focus=False, compact=True)
        self.cursor_blink = False

    def begin(self, search: str) -> None:
        with self.prevent(Input.Changed):
            self.value = clean(search)
        self.cursor_position = len(self.value)
        self.display = True
        self.screen.set_focus(self, scroll_visible=False)

    def check_consume_key(self, key: str, character: str | None) -> bool:
        return key in _EDITING_KEYS or super().check_consume_key(key, character)

    def action_leave(self) -> None:
        self.screen.set_focus(self.screen.query_one(".main"), scroll_visible=False)

    def action_discard(self) -> None:
        self.call_later(self.clear)  # after the keys that are still on their way here
        self.action_leave()

    def on_blur(self) -> None:
        if self.app.app_focus and self.screen.focused is not self:
            self.display = False
