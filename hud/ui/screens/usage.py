"""What it cost and why: a chart, a list to drill down through, and the reasons for the chosen row."""

import time
from collections.abc import Callable
from datetime import date, datetime, timedelta
from functools import partial
from typing import NamedTuple

from textual.app import ComposeResult
from textual.widget import Widget

from hud.base.errors import HudError
from hud.history.store import History
from hud.services import listing, usage_levels, why
from hud.services.listing import Listing
from hud.services.usage import Usage
from hud.services.usage_levels import EVERYTHING, Entry, Level
from hud.services.why import Why
from hud.ui import usage_words
from hud.ui.context import Context
from hud.ui.details.sheet import Sheet
from hud.ui.jobs import Lane
from hud.ui.keys import bind, usual
from hud.ui.screens.base import HudScreen
from hud.ui.screens.page import Page
from hud.ui.snapshot import Snapshot
from hud.ui.widgets.usage_chart import Days, Turns, UsageChart
from hud.ui.widgets.usage_list import UsageList
from hud.ui.widgets.why import WhyPanel


class Period(NamedTuple):
    name: str
    days: int | None = None  # today included

    def first_day(self, today: date) -> date | None:
        return today - timedelta(days=self.days - 1) if self.days else None

    def since(self, today: date) -> float:
        first = self.first_day(today)
        return datetime(first.year, first.month, first.day).timestamp() if first else 0


REST = 2  # seconds between readings while the ledger keeps changing
ALL_TIME = Period("all time")
PERIODS = (Period("30 days", 30), Period("7 days", 7), Period("today", 1), ALL_TIME)


class Question(NamedTuple):
    path: tuple[Entry, ...]  # the rows that were opened, from the top
    period: Period


class UsageTab(HudScreen):
    BINDINGS = [
        bind("enter", "open", "open this project, session, turn or call", "open"),
        bind("enter", "why_of_the_whole", "say in full why it cost that"),
        bind("escape", "up", "go up a level", "up"),
        bind("p", "next_period", "show 30 days, 7 days, today or all time", "period"),
        bind("w", "why", "say in full why it cost that", "why"),
        *usual("enter", "escape"),
    ]

    search = ""

    def __init__(self, hud: Context) -> None:
        super().__init__(hud)
        self._chart = UsageChart()
        self._list = UsageList(classes="main")
        self._why = WhyPanel(classes="aside")
        # Lanes of its own, as a first read takes long. They read the user's history, also in a replay.
        self._levels = Lane("usage", None)
        self._reasons = Lane("why", None)
        self._listing = Listing()
        self._has_scanned = False
        self._inputs: list[object] = []  # what the level depended on when it was last asked for
        self._is_resting = False
        self._question = Question((EVERYTHING,), PERIODS[0])
        self._has_chosen_period = False
        self._level: Level | None = None
        self._session = Level(EVERYTHING, [])  # the latest that was opened, which its turns' chart is of
        self._came_from: Entry | None = None
        self._searched = ""
        self._explained: Entry | None = None

    def compose_body(self) -> ComposeResult:
        yield self._chart
        yield Widget(self._list, self._why, id="ledger")

    def on_unmount(self) -> None:
        self._explained = None
        self._levels.close()
        self._reasons.close()

    @property
    def chosen(self) -> object:
        """Its own rows have keys of their own."""
        return None if self.active_panel in (self._list, self._why) else super().chosen

    def update(self, snapshot: Snapshot) -> None:
        source = self.hud.source
        source.look_through_logs()
        if source.has_looked_through_logs() != self._has_scanned:
            self._has_scanned = True
            self._ask()
        elif self._level and self._level.is_unread:
            self._ask()
        elif not self._is_resting and self._current_inputs() != self._inputs:
            self._ask()
            self._is_resting = True
            self.set_timer(REST, self._wake)

    def moved(self) -> None:
        if self._level is None:
            return
        if self.search.strip() != self._searched:
            self._searched = self.search.strip()
            self._list.load(self._level, self._searched)
        self._plot(self._level)
        self._explain()

    # Keys.

    @property
    def _row(self) -> Entry | None:
        return self._list.selected if self.active_panel in (self._list, self._why) else None

    def can_open(self) -> bool:
        return self._row is not None and self._list.cursor > 0

    def action_open(self) -> None:
        if (row := self._row) is None:
            return
        if row.call:
            self._reasons.run(self, "page", partial(_describe_call, row, self._now), self._open_sheet)
        else:
            self._go(self._question._replace(path=(*self._question.path, row)))

    def can_up(self) -> bool:
        return len(self._question.path) > 1 and not self.search

    def action_up(self) -> None:
        *above, left = self._question.path
        self._go(self._question._replace(path=tuple(above)), came_from=left)

    def can_next_period(self) -> bool:
        return self._has_a_period

    def action_next_period(self) -> None:
        self._has_chosen_period = True
        period = PERIODS[(PERIODS.index(self._question.period) + 1) % len(PERIODS)]
        self._go(self._question._replace(period=period), came_from=self._list.selected)

    def can_why(self) -> bool:
        return self._row is not None and self._row.call is None

    async def action_why(self) -> None:
        if row := self._row:
            page = WhyPage(self.hud)
            await self.app.push_screen(page)
            subject = self._subject(row)
            self._reasons.run(page, "page", lambda _: _explain(row), partial(page.panel.explain, subject))

    # Under a name of its own, as the footer shows one key for an action.
    can_why_of_the_whole = can_why
    action_why_of_the_whole = action_why

    def _open_sheet(self, sheet: Sheet) -> None:
        if self.is_active:
            self.app.push_screen(Page(self.hud, sheet))

    # The level.

    @property
    def _now(self) -> float:
        return self.hud.snapshot.now if self.hud.source.is_live else time.time()

    @property
    def _has_a_period(self) -> bool:
        """A session is shown whole."""
        return self._question.path[-1].kind in ("all", "project")

    def _go(self, question: Question, came_from: Entry | None = None) -> None:
        self._question = question
        self._came_from = came_from
        self._level = None
        self._explained = None
        self._list.begin(question.path)
        self._why.load(Sheet("Why"))
        self.set_focus(self._list, scroll_visible=False)
        self.set_search("")
        self._ask()

    def _current_inputs(self) -> list[object]:
        session = self.hud.snapshot.session
        return [listing.stamp(), session and session.input_tokens, date.fromtimestamp(self._now)]

    def _wake(self) -> None:
        self._is_resting = False
        if self.is_current:
            self.update(self.hud.snapshot)

    def _ask(self) -> None:
        question = self._question
        self._inputs = self._current_inputs()
        if question.path[-1].kind == "session":
            self.hud.source.read_from_log(question.path[-1].key)
        since = question.period.since(date.fromtimestamp(self._now))
        job = partial(_read, question.path[-1], since, self._listing)
        self._levels.run(self, "level", job, partial(self._fill, question, self._has_scanned))

    def _fill(self, question: Question, is_whole: bool, answer: Level | str) -> None:
        if question is not self._question:
            return
        if isinstance(answer, str):
            self._list.begin(question.path)
            self._list.empty = answer
            self._list.repaint()
            self._level = None
            self.add_class("-empty")
            return
        if is_whole and self._should_look_further(answer):
            self._go(question._replace(period=ALL_TIME))
            return
        if answer.is_unread:
            answer = answer._replace(notes=(self._why_no_turns(answer.whole), *answer.notes))
        self._level = answer
        self._chart.is_whole = is_whole
        if answer.whole.kind == "session":
            self._session = answer
        self._searched = self.search.strip()
        self._list.empty = _why_empty(question.period) if is_whole else "Reading the logs…"
        self._list.load(answer, self._searched)
        if self._came_from:
            self._list.choose(self._came_from)
            self._came_from = None
        self.set_class(not self._list.items, "-empty")
        self.moved()
        self.refresh_bindings()

    def _should_look_further(self, level: Level) -> bool:
        """Someone who comes back after a month should see their past, and not an empty tab."""
        if self._has_chosen_period or self._question.period is ALL_TIME:
            return False
        return level.whole.kind == "all" and not level.entries

    def _why_no_turns(self, session: Entry) -> str:
        if not self.hud.source.is_live:
            return "A replay reads no other session's turns."
        news = self.hud.source.read_from_log(session.key) or "reading its turns…"
        return news[0].upper() + news[1:]

    def _plot(self, level: Level) -> None:
        if self._has_a_period:
            self._chart.plot(self._question.period.name, level.whole, self._days(level))
            return
        turn = level.whole
        if turn.kind != "turn":
            turn = self._list.selected or turn
        self._chart.plot("session", self._session.whole, Turns(self._session.entries, turn.key))

    def _days(self, level: Level) -> Days | None:
        if not level.days:
            return None
        today = date.fromtimestamp(self._now)
        if first := self._question.period.first_day(today):
            return Days(level.days, first, today, today)
        return Days(level.days, min(level.days), max(level.days), today)

    # The reasons.

    def _explain(self) -> None:
        row = self._list.selected
        if row is None or row == self._explained or not self._why.display:
            return
        self._explained = row
        if row.call:
            self._reasons.run(self, "why", partial(_describe_call, row, self._now), partial(self._show, row))
        else:
            job = partial(_explain, row, lambda: self._explained is row)
            self._reasons.run(self, "why", lambda _: job(), partial(self._show, row))

    def _show(self, row: Entry, answer: Why | Sheet) -> None:
        if row is not self._explained:
            return
        if isinstance(answer, Sheet):
            self._why.load(answer)
        else:
            self._why.explain(self._subject(row), answer)

    def _subject(self, row: Entry) -> str:
        if self._has_a_period:
            return f"{usage_words.name(row)} · {self._question.period.name}"
        return usage_words.name(row)

    def on_resize(self) -> None:
        self._after_move()  # there may be room for the reasons now


class WhyPage(Page):
    def __init__(self, hud: Context) -> None:
        super().__init__(hud, Sheet("Why"))
        self.document = self.panel = WhyPanel(is_page=True, classes="main")

    def action_copy(self) -> None:
        self.app.copy_to_clipboard(self.panel.as_text())


def _why_empty(period: Period) -> str:
    if period is ALL_TIME:
        return "No usage yet. It is read from the agents' own logs, and needs no set-up."
    return "No request in this period. Press p for another."


def _read(opened: Entry, since: float, listing: Listing, history: History) -> Level | str:
    """Or what is wrong, such as a mistake in the user's prices."""
    try:
        with Usage() as usage:
            return usage_levels.read(usage, history, listing, opened, since)
    except (HudError, OSError) as error:
        return str(error)


def _explain(row: Entry, is_wanted: Callable[[], bool] = lambda: True) -> Why:
    with Usage() as usage:
        return why.explain(usage, row.selection, is_wanted)


def _describe_call(row: Entry, now: float, history: History) -> Sheet:
    from hud.ui.details import calls  # brings Pygments

    assert row.call and row.selection.session
    return calls.of_call(row.call, history, row.selection.session, now)
