"""The whole session: the context chart over the waterfall, which is read a page at a time."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

from textual.geometry import Region

from hud.base.text import plural
from hud.history.store import EVERY_CALL, CallFilter, History
from hud.history.timeline import CallRow, Page, Timeline
from hud.state.model import Response, Session
from hud.ui import layout, search
from hud.ui.board import Placement
from hud.ui.lines import joined
from hud.ui.panels.context_chart import ContextChart
from hud.ui.panels.waterfall import Waterfall, Window
from hud.ui.snapshot import Snapshot
from hud.ui.view import Key, View

if TYPE_CHECKING:
    from hud.ui.app import HudApp

_NEXT_STATUS = {(): "failed", ("failed",): "denied"}


class TimelineTab(View):
    def __init__(self, app: "HudApp") -> None:
        super().__init__(app)
        self._list, self._chart = Waterfall(), ContextChart()
        self.panels = [self._list, self._chart]
        self.search = ""
        self._page, self._following = Page(), True
        self._subject: tuple[str, CallFilter] = ("", EVERY_CALL)
        self._charted: tuple[object, ...] = ()
        self._timeline: tuple[History, Timeline] | None = None  # used on the worker's thread only

    def show(self, snapshot: Snapshot) -> None:
        super().show(snapshot)
        self._fetch()
        session = snapshot.session
        if session is None:
            self._chart.curve = ()
        elif (tokens := (session.id, session.input_tokens, session.context)) != self._charted:
            self._charted = tokens
            self.app.slow.ask("curve", lambda history: history.context_curve(session.id), self._draw_curve)

    def moved(self) -> None:
        rows, page = self._list, self._page
        if self._following and rows.cursor < page.total - 1:
            self._follow(False)
        margin = rows.room // 2
        wanted = range(max(rows.top - margin, 0), min(rows.top + rows.room + margin, page.total))
        at_hand = page.first <= wanted.start and wanted.stop <= page.first + len(page.rows)
        if not at_hand or self._only != self._subject[1]:
            self._fetch()

    def keys(self) -> list[Key]:
        only, row = self._only, self._list.selected
        keys = [
            Key("F", "pause" if self._following else "follow", partial(self._follow, not self._following)),
            Key("end", "", partial(self._follow, True)),
            Key("f", "failures", partial(self._filter, "is", _NEXT_STATUS.get(only.statuses, ""))),
        ]
        call = row.call if isinstance(row, CallRow) else None
        if call or only.tool:
            tool = "" if only.tool or not call else call.name
            keys.append(Key("o", "this tool" if tool else "any tool", partial(self._filter, "tool", tool)))
        if (call and call.files) or only.file:
            file = "" if only.file or not call else call.files[0]
            keys.append(Key("p", "this path" if file else "any path", partial(self._filter, "file", file)))
        return keys

    def place(self, region: Region) -> list[Placement]:
        if region.height < 16:
            return [(self._list, region)]
        self._chart.rows = 4 if region.height >= 28 else 2
        return layout.above(self._chart, self._list, region, 0.5)

    @property
    def _only(self) -> CallFilter:
        return search.parse(self.search or "")

    def _filter(self, name: str, value: str) -> None:
        self.search = search.with_filter(self.search or "", name, value)

    def _follow(self, following: bool) -> None:
        self._following = following
        self._show_page()

    def _fetch(self) -> None:
        session, now, rows = self.app.snapshot.session, self.app.snapshot.now, self._list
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
        self.app.slow.ask("timeline", job, partial(self._fill, subject))

    def _read(
        self, session: Session, only: CallFilter, first: int | None, length: int, now: float, history: History
    ) -> Page:
        if self._timeline is None or self._timeline[0] is not history:
            self._timeline = history, Timeline(history)
        return self._timeline[1].page(session, only, first, length, now)

    def _fill(self, subject: tuple[str, CallFilter], page: Page) -> None:
        if subject == self._subject:
            self._page = page
            self._show_page()

    def _show_page(self) -> None:
        rows, page, filtered = self._list, self._page, self._subject[1] != EVERY_CALL
        rows.replace(Window(page))
        if self._following:
            rows.move(page.total)
        rows.empty = "Nothing matches." if filtered else "No turn yet."
        rows.remark = joined(
            [
                [(plural(page.matches, "call"), "muted")] * bool(page.total),
                [(self.search or "", "warn")] * filtered,
                [("paused", "warn")] * (not self._following),
            ],
            " · ",
        )

    def _draw_curve(self, curve: Sequence[Response]) -> None:
        self._chart.curve = curve
