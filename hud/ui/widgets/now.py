"""What is happening: the prompt, the active task and all that runs or waits, or else the reply's end."""

from collections.abc import Hashable, Sequence
from typing import NamedTuple

from hud.base import text
from hud.state import usage
from hud.state.attribution.model import RunningHook
from hud.state.model import Actor, Session, Turn, Want
from hud.ui import figures, work
from hud.ui.lines import Line, fit, joined, spread, width_of, wrap
from hud.ui.sizes import TALL
from hud.ui.snapshot import Snapshot
from hud.ui.widgets.painted import MARGIN
from hud.ui.widgets.panel import Panel
from hud.ui.widgets.tools import Calls, call_words, label_width, row_start
from hud.ui.work import AtWork, Running

NOTICEABLE_WAIT = 0.5  # seconds: a hook that comes and goes sooner would only make the list jump
LEAST_FOR_A_TITLE = 12  # columns, before a subagent's latest call gets any


class Prompt(NamedTuple):
    turn: Turn


class Reply(NamedTuple):
    turn: Turn
    words: str = ""  # one line of it
    line: int = 0


class Task(NamedTuple):
    title: str


class Lull(NamedTuple):
    """The agent works, and no call runs. It holds the row of the next call, so that the panels keep still."""

    turn: Turn | None
    since: float
    compacting: bool


Row = Prompt | Task | Want | Running | AtWork | RunningHook | Lull | Reply


class Now(Panel[Row]):
    title = "Now"
    empty = "No prompt yet."

    _laid_out_for: Hashable = None

    @property
    def has_heading(self) -> bool:
        return not self.is_in_a_strip

    def collect(self, snapshot: Snapshot) -> Sequence[Row]:
        return self._rows(self.outer_size.width or self.app.size.width)

    def reflow(self, width: int) -> None:
        if (room := (width, self.app.size.height)) != self._laid_out_for:
            self._laid_out_for = room
            self.items = self._rows(width)

    def identity(self, item: Row) -> Hashable:
        match item:
            case Running():
                return item.call.id
            case AtWork():
                return item.actor.id
            case RunningHook():
                return item.name
            case Reply():
                return Reply, item.line
        return type(item).__name__

    def heading(self, width: int) -> Line:
        session = self.snapshot.session
        progress = figures.task_progress(session) if session else []
        if not progress:
            return super().heading(width)
        return spread(super().heading(width - width_of(progress) - 1), progress, width)

    def row(self, item: Row, width: int) -> Line:
        end = self.top + self.room
        hidden = [row for row in self.items[end:] if not isinstance(row, Prompt | Task)]
        if hidden and item is self.items[end - 1]:
            more = [(f" +{len(hidden)}", "muted")]
            return spread(self.lead(item, width - width_of(more) - 1), more, width)
        return self.lead(item, width)

    def lead(self, item: Row, width: int) -> Line:
        now = self.snapshot.now
        match item:
            case Prompt():
                return [("› ", "muted"), (text.one_line(item.turn.prompt), "")]
            case Reply():
                style = "bad" if item.turn.outcome == "error" else ""
                return [("  " if item.line else "‹ ", "muted"), (item.words, style)]
            case Task():
                return [*row_start(("◆", "accent"), ("task", "muted"), width), (item.title, "")]
            case Want():
                left = [("● ", "warn"), (figures.want_words(item), "")]
                return spread(left, [(f"asks {figures.timer(item.since, now)}", "warn")], width)
            case RunningHook():
                left = [*row_start(("▶", "hook"), ("hook", "hook"), width), (item.name, "")]
                timer = figures.timer(item.since, now)
                return spread(left, [(f"~{timer}" if item.estimated else timer, "hook")], width)
            case Lull():
                words = "compacts the context" if item.compacting else "no call is running"
                left = [*row_start(("◌", "muted"), ("model", "muted"), width), (words, "muted")]
                return spread(left, [(figures.timer(item.since, now), "muted")], width)
            case Running():
                right = [figures.call_time(item.call, now)]
                room = width - width_of(right) - 1
                left = call_words(Calls([item.call], item.nested), room, label_width(width))
                return spread(left, right, width)
            case AtWork():
                return self._actor_row(item, width)

    def _actor_row(self, item: AtWork, width: int) -> Line:
        actor = item.actor
        right = self._actor_figures(actor, width)
        room = width - width_of(right) - 1
        if actor.kind == "command" and item.launcher:
            left = call_words(Calls([item.launcher], item.nested), room, label_width(width))
            return spread(left, right, width)
        mark = figures.IN_BACKGROUND if actor.kind == "command" else figures.CALL_MARKS["running"]
        left = row_start(mark, (_label(item), "bold"), width, item.nested)
        title = [(text.one_line(actor.title or actor.role), "")]
        if item.latest is None:
            return spread([*left, *title], right, width)
        latest = [(f" · {item.latest.label} {figures.call_summary(item.latest)}", "muted")]
        room -= width_of(left)
        for_title = max(room - width_of(latest), room // 2, LEAST_FOR_A_TITLE)
        return spread([*left, *fit(title, min(width_of(title), for_title)), *latest], right, width)

    def _actor_figures(self, actor: Actor, width: int) -> Line:
        now = self.snapshot.now
        since = actor.resumed_at or actor.started_at
        if actor.kind == "command":
            return [("background ", "muted"), (figures.minutes(since, now), "")]
        parts = []
        if actor.calls and width >= 70:
            parts.append([(text.plural(actor.calls, "call"), "muted")])
        if actor.context is not None:
            size = text.count(actor.context)
            labelled = [("context ", "muted"), (size.rjust(4), "size")]
            parts.append(labelled if width >= 56 else [(size, "size")])
        elapsed = figures.timer(since, now) if self.snapshot.ticks else figures.minutes(since, now)
        return [(" ", ""), *joined([*parts, [(elapsed, "accent")]])]

    def _rows(self, width: int) -> list[Row]:
        session = self.snapshot.session
        if session is None:
            return []
        activity = _activity(self.snapshot, session)
        reply = self._reply(session, width)
        aims = _aims(session)
        if not self.is_in_a_strip:
            return [*aims, *reply, *activity]
        if session.status in ("working", "waiting"):  # the first row may be the only one in sight
            return [*activity, *aims]
        return [*(reply or aims), *activity]

    def _reply(self, session: Session, width: int) -> list[Reply]:
        turn = session.turn
        if turn is None or turn.is_open or not turn.reply:
            return []
        lines = last_lines(turn.reply, width - 2 * MARGIN - len("‹ "), self._rows_for_a_reply(session))
        return [Reply(turn, words, number) for number, words in enumerate(lines)]

    def _rows_for_a_reply(self, session: Session) -> int:
        if self.is_in_a_strip or session.status in ("working", "waiting"):
            return 1
        return 3 if self.app.size.height >= TALL else 2


def last_lines(words: str, width: int, most: int) -> list[str]:
    """As many of the last words as fill that many lines: a question for the user tends to come last."""
    whole = text.one_line(words)
    start = max(len(whole) - width * most, 0)
    while True:
        ending = f"…{whole[start:]}" if start else whole
        lines = ["".join(part for part, _ in line) for line in wrap([(ending, "")], width)]
        if len(lines) <= most:
            return lines
        space = whole.find(" ", start, start + width // 2)
        start = max(space, start) + 1


def _aims(session: Session) -> list[Row]:
    rows: list[Row] = []
    if session.turn and session.turn.prompt:
        rows.append(Prompt(session.turn))
    if title := usage.active_task(session):
        rows.append(Task(title))
    return rows


def _activity(snapshot: Snapshot, session: Session) -> list[Row]:
    rows: list[Row] = []
    if session.wants and not session.wants.call:
        rows.append(session.wants)
    rows += map(Running, work.waiting_calls(snapshot))
    rows += [hook for hook in session.running_hooks.values() if snapshot.now - hook.since >= NOTICEABLE_WAIT]
    running = work.running(snapshot)
    if session.compacting_since:
        rows.append(Lull(session.turn, session.compacting_since, compacting=True))
    elif session.turn and session.turn.is_open and not rows and not any(map(_holds_the_agent, running)):
        rows.append(Lull(session.turn, session.active_at, compacting=False))
    return [*rows, *running]


def _holds_the_agent(row: work.Work) -> bool:
    if row.nested:
        return False
    return isinstance(row, Running) or not row.actor.background


def _label(item: AtWork) -> str:
    if item.actor.kind == "agent":
        return item.actor.role
    if item.launcher:
        return item.launcher.label
    return "Agent" if item.actor.kind == "subagent" else "Shell"
