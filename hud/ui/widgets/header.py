"""Where the agent works, what it is doing, and how much it has used."""

from hud.base import text
from hud.state import usage
from hud.state.model import Session
from hud.ui import figures
from hud.ui.lines import Line, first_that_fits, joined, spread, width_of
from hud.ui.sizes import WIDE
from hud.ui.widgets.painted import Drawing


class Header(Drawing):
    def lines(self, width: int) -> list[Line]:
        session, name = self.snapshot.session, [(figures.project_name(self.snapshot.project), "bold")]
        if session is None:
            return [spread(name, [("○ NO SESSION", "muted")], width)]
        status = self._status(session)
        if self.is_in_a_strip:
            return [self._one_line(session, name, status, width)]
        branch, agent, model = (
            [(fact, "muted")] if fact else [] for fact in (session.branch, session.agent, session.model)
        )
        spent, tasks = _spent(session), _tasks(session)
        room = width - width_of(status) - 1
        if width >= WIDE - 2:
            right = joined([tasks, _tokens(session), spent], "   ")
            right = first_that_fits(width - 40, right, joined([tasks, spent], "   "))
            place = joined([name, branch, agent, model], " · ")
            return [spread(place, status, width), self._context_line(session, right, width)]
        if width_of(whole := joined([name, branch, agent, model], " · ")) <= room and width >= 70:
            return [spread(whole, status, width), self._context_line(session, joined([tasks, spent]), width)]
        short = joined([name, branch], " · ")
        place = first_that_fits(room, joined([name, branch, agent], " · "), short)
        lines = [spread(place, status, width), self._context_line(session, tasks, width)]
        rest = joined([agent if place is short else [], model], " · ")
        rest = first_that_fits(width - width_of(spent) - 1, rest, model or rest)
        return [*lines, spread(rest, spent, width)] if rest or spent else lines

    def _one_line(self, session: Session, name: Line, status: Line, width: int) -> Line:
        place = joined([name, [(session.branch, "muted")] if session.branch else []], " · ")
        used: Line = []
        if (percent := usage.context_percent(session)) is not None:
            is_full = percent >= self.snapshot.limits.context_percent
            used = [("context ", "muted"), (f"{percent}%", "bad" if is_full else "")]
        elif session.context is not None:
            used = [("context ", "muted"), (text.count(session.context), "")]
        everything = joined([_tasks(session), used, _spent(session), status], "   ")
        right = first_that_fits(width - width_of(place) - 1, everything, joined([used, status]), status)
        return spread(place, right, width)

    def _status(self, session: Session) -> Line:
        since, now = session.status_since, self.snapshot.now
        if session.status in ("working", "waiting"):
            return [figures.STATUSES[session.status], (f" {figures.timer(since, now)}", "")]
        age = figures.ago(since, now)
        return [figures.STATUSES[session.status], ("" if age == "now" else f" {age}", "muted")]

    def _context_line(self, session: Session, right: Line, width: int) -> Line:
        label, percent = ("context ", "muted"), usage.context_percent(session)
        if session.context is None:
            return spread([label, ("unknown", "muted")], right, width)
        if percent is None:
            return spread([label, (text.count(session.context), "")], right, width)
        style = "bad" if percent >= self.snapshot.limits.context_percent else "size"
        figure = [
            (f" {percent}%", ""),
            (f" {text.count(session.context)}/{text.count(session.window)}", "muted"),
        ]
        room = min(width - width_of([label, *figure, *right]) - 2 * bool(right), 30)
        return spread([label, *figures.gauge(percent / 100, max(room, 0), style), *figure], right, width)


def _tasks(session: Session) -> Line:
    done, total = usage.task_progress(session)
    return [("tasks ", "muted"), (f"{done}/{total}", "good" if done == total else "")] if total else []


def _tokens(session: Session) -> Line:
    if session.input_tokens is None:
        return []
    used_in, used_out = text.count(session.input_tokens), text.count(session.output_tokens)
    return [("tokens ", "muted"), (used_in, ""), (" in ", "muted"), (used_out, ""), (" out", "muted")]


def _spent(session: Session) -> Line:
    cost = [] if session.cost_usd is None else [(f"${session.cost_usd:,.2f}", "")]
    limits = [
        [(f"{window} ", "muted"), (f"{percent:.0f}%", "bad" if percent >= 90 else "")]
        for window, percent in list(session.limits.items())[:3]
    ]
    return joined([cost, *limits])
