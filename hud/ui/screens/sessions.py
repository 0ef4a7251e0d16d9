"""The inbox: who needs the user, and for what. It also browses and searches all sessions."""

from functools import partial

from textual.app import ComposeResult

from hud.history.store import History, SessionRow
from hud.services import resume
from hud.services.inbox_reader import Listed, Reader
from hud.ui.context import Context
from hud.ui.details.sessions import of_session
from hud.ui.details.sheet import Sheet
from hud.ui.keys import bind
from hud.ui.screens.base import HudScreen
from hud.ui.snapshot import Snapshot
from hud.ui.widgets.document import Document
from hud.ui.widgets.sessions import Sessions

LEAST_FOR_A_PREVIEW = 6  # rows that the list leaves below it


class SessionsTab(HudScreen):
    BINDINGS = [
        bind("a", "app.jump", "jump to this agent's pane", "jump"),
        bind("r", "resume", "copy the command that resumes this session", "resume"),
        bind("d", "app.details", "read this session's whole question or reply", "read"),
    ]

    search = ""

    def __init__(self, hud: Context) -> None:
        super().__init__(hud)
        self.others.names_its_key = False  # here the keys act on the chosen session
        self._list = Sessions(classes="main")
        self._preview = Document(classes="aside")
        self._reader = Reader(reads_logs=hud.source.is_live)
        self._listed: Listed | None = None
        self._asked = ""
        self._previewed = ""

    @property
    def chosen(self) -> SessionRow | None:
        return self.others.selected if self.focused is self.others else self._list.session

    def compose_body(self) -> ComposeResult:
        yield self._list
        yield self._preview

    def update(self, snapshot: Snapshot) -> None:
        self.hud.source.look_through_logs()
        self._ask()

    def moved(self) -> None:
        if self.search.strip() != self._asked:
            self._ask()
        self._list.respace()
        self._show_preview()

    def on_resize(self) -> None:
        self._after_move()  # the list may keep its size while the room around it changes

    def can_resume(self) -> bool:
        row = self.chosen
        return row is not None and row.status == "ended"

    def action_resume(self) -> None:
        if row := self.chosen:
            self.hud.queries.run(self, "resume", partial(resume.command, row=row), self._give)

    def _give(self, command: str) -> None:
        self.app.copy_to_clipboard(command)
        # After the copy's own notice, as the jobs of a lane end in order.
        say = partial(
            self.app.call_later, self.app.notify, command, title="Sent to the clipboard", timeout=15
        )
        self.hud.queries.run(self, "resume", lambda _: None, lambda _: say())

    def _ask(self) -> None:
        words = self._asked = self.search.strip()
        read = partial(self._reader.read, search=words, now=self.hud.snapshot.now)
        self.hud.queries.run(self, "sessions", read, partial(self._fill, words))

    def _fill(self, words: str, listed: Listed) -> None:
        if words != self._asked:
            return
        if listed is not self._listed:
            self._listed = listed
            self._list.searched = words
            self._list.is_searching = listed.lacks_matches
            self._list.empty = _nothing_to_list(words, listed)
            self._list.load(listed.groups)
            self.set_class(not listed.groups, "-empty")
            self.refresh_bindings()
        self._show_preview()
        if not listed.is_whole and self.is_current:
            self._ask()

    def _show_preview(self) -> None:
        spare = self.get_child_by_id("body").size.height - len(self._list.items) - 1
        self.set_class(spare < LEAST_FOR_A_PREVIEW, "-full")
        row = self.chosen
        if row is None or not self._preview.display:
            return
        now = self.hud.snapshot.now

        def describe(history: History) -> Sheet:
            return of_session(row, history, now)

        self.hud.queries.run(self, "preview", describe, partial(self._fill_preview, row.id))

    def _fill_preview(self, session: str, sheet: Sheet) -> None:
        self._preview.load(sheet, keep_place=session == self._previewed)
        self._previewed = session


def _nothing_to_list(words: str, listed: Listed) -> str:
    if listed.lacks_matches:
        return "Searching the logs…"
    return "No session matches." if words else "No session yet."
