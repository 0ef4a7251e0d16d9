"""The keys and the marks."""

from typing import TYPE_CHECKING

from hud.ui import figures
from hud.ui.details.sheet import Sheet
from hud.ui.lines import joined
from hud.ui.panels.document import Document
from hud.ui.view import View

if TYPE_CHECKING:
    from hud.ui.app import HudApp

KEYS = {
    "Anywhere": {
        "1-6 ← →": "choose a tab",
        "↑ ↓ tab": "choose a row, a panel",
        "enter": "details; c copies them",
        "esc": "go back",
        "m": "mute a hook's alerts",
        "j": "jump to the agent that waits",
        "t": "next theme",
        "q": "quit",
    },
    "On a checkpoint or a file": {"u": "undo: go back to before it", "r": "restore it; both ask first"},
    "Timeline": {
        "/": "search; also tool:NAME file:PATH is:failed",
        "f": "failures, denials, all",
        "o  p": "only this tool, this path",
        "F": "follow the end, or pause",
    },
    "Replay": {"space": "pause", "+  -": "faster, slower"},
}


class HelpPage(View):
    def __init__(self, app: "HudApp") -> None:
        super().__init__(app)
        sheet, document = Sheet("Help"), Document()
        for heading, keys in KEYS.items():
            sheet.heading(heading)
            for key, words in keys.items():
                sheet.line([(key.ljust(9), "accent"), (words, "")], 9)
        sheet.heading("Marks")
        marks = [[(mark, style), (f" {word:11}", "")] for word, (mark, style) in figures.CALL_MARKS.items()]
        sheet.line(joined(marks[:3], " "))
        sheet.line(joined(marks[3:], " "))
        sheet.line(joined([[(f"{glyph} {word}", style)] for word, glyph, style in figures.SHARES.values()]))
        sheet.line([("~", "accent"), (" an estimate  ", ""), ("+1.2s", "hook"), (" a call's hooks", "")])
        sheet.blank()
        sheet.text("A click chooses a row, and a second opens it. The wheel scrolls.", "muted")
        document.load(sheet)
        self.panels = [document]
