"""A page of text, opened over a tab."""

from textual.app import ComposeResult

from hud.ui.context import Context
from hud.ui.details.sheet import Sheet
from hud.ui.keys import bind
from hud.ui.screens.base import HudScreen
from hud.ui.widgets.document import Document


class Page(HudScreen):
    BINDINGS = [
        bind("escape", "close", "go back", "back"),
        bind("enter,q", "close", "go back"),
        bind("c", "app.copy_selection", "copy the selected text", "copy"),
        bind("c", "copy", "copy the page", "copy"),
    ]

    def __init__(self, hud: Context, sheet: Sheet) -> None:
        super().__init__(hud)
        self.document = Document(classes="main")
        self.document.load(sheet)

    def compose_body(self) -> ComposeResult:
        yield self.document

    def action_close(self) -> None:
        if self.is_active:
            self.app.pop_screen()

    def action_copy(self) -> None:
        self.app.copy_to_clipboard(self.document.sheet.as_text())
