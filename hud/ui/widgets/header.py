"""Where the agent works, what it is doing, and how much it has used."""

from hud.base import text
from hud.state import actors, context, usage, words
from hud.state.model import Phase, Session
from hud.ui import figures
from hud.ui.lines import Line, first_that_fits, fit, joined, spread, width_of
from hud.ui.widgets.painted import Drawing

TWO_LINES_FROM = 70  # columns
ROOM_FOR_THE_GAUGE = 40  # with its label and figures
LONGEST_GAUGE = 30
NEAR_A_RATE_LIMIT = 90  # percent
USUAL_MODE = "default"

_PHASE_STYLES: dict[Phase, str] = {
    "compacting": "accent",
    "stop_hooks": "hook",
    "unseen": "good",
    "api_error": "bad bold",
}


class Header(Drawing):
    def lines(self, width: int) -> list[Line]:
        session = self.snapshot.session
        if session is None:
            return [spread(self._project(), [("○ NO SESSION", "muted")], width)]
        if self.is_in_a_strip:
            return [self._one_line(session, width)]
        if width >= TWO_LINES_FROM:
            return self._two_lines(session, width)
        return self._stacked(session, width)

    def _one_line(self, session: Session, width: int) -> Line:
        name = joined([self._project(), _mode(session)], " · ")
        place = joined([self._project(), _fact(session.branch), _mode(session)], " · ")
        status = self._whole_status(session, width - width_of(name) - 2)
        used = self._context_figure(session)
        everything = joined([figures.task_progress(session), used, self._spent(session), status], "   ")
        with_cost = joined([used, self._cost(), status])
        room = width - width_of(place) - 2
        right = first_that_fits(room, everything, with_cost, joined([used, status]), status)
        return spread(first_that_fits(width - width_of(right) - 1, place, name), right, width)

    def _two_lines(self, session: Session, width: int) -> list[Line]:
        facts = [self._project(), _fact(session.branch), _fact(session.agent), _fact(session.model)]
        places = [joined([*facts[:count], _mode(session)], " · ") for count in (4, 3, 2, 1)]
        status = self._whole_status(session, max(width - width_of(places[2]) - 2, width // 2))
        place = first_that_fits(width - width_of(status) - 2, *places)
        turns = _turns(session)
        spent = self._spent(session)
        totals = first_that_fits(
            width - ROOM_FOR_THE_GAUGE,
            joined([turns, _tokens(session), spent], "   "),
            joined([turns, spent], "   "),
            spent,
        )
        return [spread(place, status, width), self._context_line(session, totals, width)]

    def _stacked(self, session: Session, width: int) -> list[Line]:
        status = self._status(session)
        agent = _fact(session.agent)
        short = joined([self._project(), _fact(session.branch)], " · ")
        place = first_that_fits(width - width_of(status) - 1, joined([short, agent], " · "), short)
        lines = [spread(place, status, width)]
        if remark := self._remark(session):
            lines.append(remark if session.wants else spread([], remark, width))
        lines.append(self._context_line(session, _turns(session), width))
        spent = self._spent(session)
        facts = [_mode(session), agent if place is short else []]
        rest = first_that_fits(
            width - width_of(spent) - 1,
            joined([*facts, _fact(session.model)], " · "),
            joined(facts, " · ") or _fact(session.model),
        )
        if rest or spent:
            lines.append(spread(rest, spent, width))
        return lines

    def _project(self) -> Line:
        return [(figures.project_name(self.snapshot.project), "bold")]

    def _status(self, session: Session) -> Line:
        now = self.snapshot.now
        line = [figures.STATUSES[session.status]]
        if session.status in ("working", "waiting"):
            line.append((f" {figures.timer(session.status_since, now)}", ""))
        elif (age := figures.ago(session.status_since, now)) != "now":
            line.append((f" {age}", "muted"))
        if not session.phase:
            return line
        phase = [(words.status(session.status, session.phase), _PHASE_STYLES[session.phase])]
        return joined([line, phase], " · ")

    def _remark(self, session: Session) -> Line:
        """What it waits for, or how long it has been silent, or what runs on while it rests."""
        now = self.snapshot.now
        if session.wants:
            return [(figures.want_words(session.wants), "warn")]
        if words.silence(session.status, session.active_at, now):
            return [(f"silent {figures.ago(session.active_at, now)}", "warn")]
        if session.status == "working":
            return []
        commands = len(actors.running_of_kind(session, "command"))
        return joined([[(count, "accent")] for count in words.running(0, commands)])

    def _whole_status(self, session: Session, room: int) -> Line:
        status = self._status(session)
        whole = joined([status, self._remark(session)], " · ")
        if width_of(whole) <= room:
            return whole
        return fit(whole, room) if room > width_of(status) + len(" · a…") else status

    def _context_figure(self, session: Session) -> Line:
        if session.context is None:
            return []
        percent = context.percent(session)
        figure = text.count(session.context) if percent is None else f"{percent}%"
        return [("context ", "muted"), (figure, "bad" if self._is_nearly_full(session) else "")]

    def _context_line(self, session: Session, right: Line, width: int) -> Line:
        label = ("context ", "muted")
        percent = context.percent(session)
        if percent is None:
            return spread(self._context_figure(session) or [label, ("unknown", "muted")], right, width)
        figure = [
            (f" {percent}%", ""),
            (f" {text.count(session.context)}/{text.count(context.limit(session))}", "muted"),
        ]
        room = min(width - width_of([label, *figure, *right]) - 2, LONGEST_GAUGE)
        gauge = figures.gauge(percent / 100, max(room, 0), "bad" if self._is_nearly_full(session) else "size")
        return spread([label, *gauge, *figure], right, width)

    def _is_nearly_full(self, session: Session) -> bool:
        return bool(context.warning(session, self.snapshot.limits.context_percent))

    def _cost(self) -> Line:
        total = self.snapshot.cost
        if total is None:
            return []
        if total.cost.known_usd is None:
            return [("cost ", "muted"), ("unpriced", "")]
        if total.cost.unpriced:
            return [(str(total), ""), ("unpriced", "muted")]
        return [(str(total), "")]

    def _cache(self) -> Line:
        """In whole minutes, so that an idle screen stays still."""
        left = self.snapshot.cache_left
        if left is None:
            return []
        if left <= 0:
            return [("cache expired", "muted")]
        if left < 60:
            return [("cache ", "muted"), ("<1m", "warn")]
        return [("cache ", "muted"), (f"{left // 60:.0f}m", "")]

    def _spent(self, session: Session) -> Line:
        parts = [self._cost(), self._cache()]
        for window, percent in list(usage.current_limits(session, self.snapshot.now).items())[:3]:
            style = "bad" if percent >= NEAR_A_RATE_LIMIT else ""
            parts.append([(f"{window} ", "muted"), (f"{percent:.0f}%", style)])
        return joined(parts)


def _fact(fact: str | None) -> Line:
    return [(fact, "muted")] if fact else []


def _mode(session: Session) -> Line:
    if not session.mode or session.mode == USUAL_MODE:
        return []
    return [(session.mode, "warn")]


def _turns(session: Session) -> Line:
    return [(text.plural(session.turns, "turn"), "muted")] if session.turns else []


def _tokens(session: Session) -> Line:
    if session.input_tokens is None:
        return []
    used_in = text.count(session.input_tokens)
    used_out = text.count(session.output_tokens)
    return [("tokens ", "muted"), (used_in, ""), (" in ", "muted"), (used_out, ""), (" out", "muted")]
