"""The whole session: the context chart over the waterfall, which is read a page at a time."""

from functools import partial

from textual.app import ComposeResult

from hud.base.text import plural
from hud.history import timeline
from hud.history.store import EVERY_CALL, CallFilter, History
from hud.history.timeline import CallRow, Page
from hud.state.model import Call, Session
from hud.ui import search
from hud.ui.context import Context
from hud.ui.keys import bind
from hud.ui.lines import joined
from hud.ui.screens.base import HudScreen
from hud.ui.snapshot import Snapshot
from hud.ui.widgets.context_chart import ContextChart
from hud.ui.widgets.waterfall import Waterfall, Window

_NEXT_STATUS = {(): "failed", ("failed",): "denied"}


class TimelineTab(HudScreen):
    BINDINGS = [
        bind("F", "follow(False)", "stop following the end", "pause"),
        bind("F", "follow(True)", "follow the end", "follow"),
        bind("f", "failures", "show failures, then denials, then all", "failures"),
        bind("o", "this_tool", "show only this tool", "this tool"),
        bind("o", "any('tool')", "show any tool", "any tool"),
        bind("p", "this_path", "show only this path", "this path"),
        bind("p", "any('file')", "show any path", "any path"),
    ]

    search = ""

    def __init__(self, hud: Context) -> None:
        super().__init__(hud)
        self._list = Waterfall(classes="main")
        self._chart = ContextChart()
        self._page = Page()
        self._following = True
        self._subject: tuple[str, CallFilter] = ("", EVERY_CALL)
        self._charted: tuple[object, ...] = ()

    def compose_body(self) -> ComposeResult:
        yield self._chart
        yield self._list

    def update(self, snapshot: Snapshot) -> None:
        self._fetch()
        session = snapshot.session
        if session is None:
            self._chart.plot(())
        elif (tokens := (session.id, session.input_tokens, session.context)) != self._charted:
            self._charted = tokens
            self.hud.queries.run(
                self, "curve", lambda history: history.context_curve(session.id), self._chart.plot
            )

    def moved(self) -> None:
        rows, page = self._list, self._page
        if self._following and rows.cursor != page.latest:
            self._follow(False)
        margin = rows.room // 2
        wanted = range(max(rows.top - margin, 0), min(rows.top + rows.room + margin, page.total))
        at_hand = page.first <= wanted.start and wanted.stop <= page.first + len(page.rows)
        if not at_hand or self._only != self._subject[1]:
            self._fetch()

    def can_follow(self, following: bool) -> bool:
        return following != self._following

    def action_follow(self, following: bool) -> None:
        self._follow(following)
        self.moved()

    def action_last(self) -> None:
        """Lanes may stand below the row that is followed, so a second press goes to the very last."""
        if self._following:
            super().action_last()
        else:
            self.action_follow(True)

    def action_failures(self) -> None:
        self._filter("is", _NEXT_STATUS.get(self._only.statuses, ""))

    def can_this_tool(self) -> bool:
        return bool(self._call and not self._only.tool)

    def action_this_tool(self) -> None:
        if self._call:
            self._filter("tool", self._call.name)

    def can_this_path(self) -> bool:
        return bool(self._call and self._call.files and not self._only.file)

    def action_this_path(self) -> None:
        if self._call:
            self._filter("file", self._call.files[0])

    def can_any(self, name: str) -> bool:
        return bool(getattr(self._only, name))

    def action_any(self, name: str) -> None:
        self._filter(name, "")

    @property
    def _call(self) -> Call | None:
        row = self._list.selected
        return row.call if isinstance(row, CallRow) else None

    @property
    def _only(self) -> CallFilter:
        return search.parse(self.search)

    def _filter(self, name: str, value: str) -> None:
        self.set_search(search.with_filter(self.search, name, value))

    def _follow(self, following: bool) -> None:
        self._following = following
        self._show_page()

    def _fetch(self) -> None:
        session, now, rows = self.hud.snapshot.session, self.hud.snapshot.now, self._list
        subject = (session.id if session else "", self._only)
        if subject != self._subject:
            self._subject = subject
            self._follow(True)
        if session is None:
            self._fill(subject, Page())
            return
        height = self.app.size.height
        first = None if self._following else rows.top - height
        job = partial(self._read, session, subject[1], first, 3 * height, now)
        self.hud.queries.run(self, "timeline", job, partial(self._fill, subject))

    def _read(
        self, session: Session, only: CallFilter, first: int | None, length: int, now: float, history: History
    ) -> Page:
        return timeline.of(history).page(session, only, first, length, now)

    def _fill(self, subject: tuple[str, CallFilter], page: Page) -> None:
        if subject == self._subject:
            self._page = page
            self._show_page()

    def _show_page(self) -> None:
        rows = self._list
        is_filtered = self._subject[1] != EVERY_CALL
        remarks = []
        if self._page.total:
            remarks.append([(plural(self._page.matches, "call"), "muted")])
        if is_filtered:
            remarks.append([(self.search, "warn")])
        if not self._following:
            remarks.append([("paused", "warn")])
        rows.remark = joined(remarks, " · ")
        rows.empty = "Nothing matches." if is_filtered else "No turn yet."
        rows.sought = self._subject[1].text
        rows.replace(Window(self._page))
        if self._following:  # with what leads up to that row, and as much of the lanes below as then fits
            rows.place(self._page.latest, self._page.latest - rows.room // 2)
        self.refresh_bindings()
