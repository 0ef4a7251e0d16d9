"""The keys, read from the bindings, and the marks."""

from collections.abc import Iterable, Iterator

from textual.binding import Binding

from hud.ui import figures, keys, tabs
from hud.ui.context import Context
from hud.ui.details.sheet import Sheet
from hud.ui.keys import bind
from hud.ui.lines import joined
from hud.ui.screens.changes import ChangesPage
from hud.ui.screens.page import Page

KEY_COLUMN = 10


class HelpPage(Page):
    BINDINGS = [bind("question_mark", "close", "go back")]

    def __init__(self, hud: Context) -> None:
        super().__init__(hud, Sheet("Help"))

    def on_mount(self) -> None:
        sheet = Sheet("Help")
        for heading, bindings in _sections():
            sheet.heading(heading)
            for does, shown in self._keys_by_purpose(bindings).items():
                sheet.line([(" ".join(shown).ljust(KEY_COLUMN), "accent"), (does, "")], KEY_COLUMN)
        _explain_marks(sheet)
        self.document.load(sheet)

    def _keys_by_purpose(self, bindings: Iterable[Binding]) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for binding in Binding.make_bindings(bindings):
            shown = found.setdefault(binding.tooltip, [])
            if (key := self.app.get_key_display(binding)) not in shown:
                shown.append(key)
        return found


def _sections() -> Iterator[tuple[str, list[Binding]]]:
    yield "Anywhere", keys.ANYWHERE
    yield "Moving", keys.MOVING
    yield "On a row", keys.ON_A_ROW
    yield "On a page", vars(Page)["BINDINGS"]
    for tab in tabs.TABS:
        if own := vars(tabs.screen_class(tab)).get("BINDINGS"):
            yield tab.title(), [binding for binding in own if binding not in keys.usual(binding.key)]
    yield "Changes", vars(ChangesPage)["BINDINGS"]
    yield "Replay", keys.IN_A_REPLAY


def _explain_marks(sheet: Sheet) -> None:
    sheet.heading("Marks")
    marks = [[(mark, style), (f" {word:11}", "")] for word, (mark, style) in figures.CALL_MARKS.items()]
    sheet.line(joined(marks[:3], " "))
    sheet.line(joined(marks[3:], " "))
    sheet.line([("●", "warn"), (" waits for you  ", ""), figures.IN_BACKGROUND, (" in the background", "")])
    sheet.line(joined([[(f"{glyph} {word}", style)] for word, glyph, style in figures.SHARES.values()]))
    sheet.line([("~", "accent"), (" an estimate  ", ""), ("+1.2s", "hook"), (" a call's hooks", "")])
    sheet.blank()
    sheet.text("The timeline's search also takes tool:NAME, file:PATH and is:failed.", "muted")
    sheet.text("A click chooses a row, and a second opens it. A drag selects text.", "muted")
