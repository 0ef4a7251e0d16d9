"""The guard's decisions in every project, from the audit log."""

from functools import cache, partial
from typing import TYPE_CHECKING

from textual.geometry import Region

from hud.base import audit, own_hooks
from hud.base.audit import Entry, RuleCount
from hud.history.store import History
from hud.ui import layout
from hud.ui.board import Placement
from hud.ui.details import guard as details
from hud.ui.details.sheet import Sheet
from hud.ui.panels.document import Document
from hud.ui.panels.guard import Decisions, Rules
from hud.ui.snapshot import Snapshot
from hud.ui.view import View

if TYPE_CHECKING:
    from hud.ui.app import HudApp

LATEST = 1000  # `hud audit` has the rest


class GuardTab(View):
    def __init__(self, app: "HudApp") -> None:
        super().__init__(app)
        self._decisions, self._rules, self._about = Decisions(), Rules(), Document()
        self.panels = [self._decisions, self._rules, self._about]
        self._read_for: tuple[object, ...] = ()

    def show(self, snapshot: Snapshot) -> None:
        super().show(snapshot)
        session = snapshot.session
        # An override shows in history, not in the log, so the session's news counts too.
        if (news := (audit.last_change(), session and session.events)) != self._read_for:
            self._read_for = news
            self.app.slow.ask("guard", partial(_read, snapshot.now), self._fill)

    def moved(self) -> None:
        entry = self._decisions.selected
        self._about.load(
            details.of_decision(entry) if entry else Sheet(""), keep_place=self.focus is self._about
        )

    def place(self, region: Region) -> list[Placement]:
        if not self._decisions.items:
            return [(self._decisions, region)]
        if region.width >= layout.WIDE:
            left, right = layout.halves(region, 0.58)
            return [(self._decisions, left), *layout.stack([self._rules, self._about], right, self._about)]
        return layout.stack([self._rules, self._decisions], region, self._decisions)

    def _fill(self, found: tuple[list[Entry], list[RuleCount]]) -> None:
        session = self.app.snapshot.session
        is_on = session and any(own_hooks.name_of(hook.command) == "guard" for hook in session.configured)
        advice = "" if is_on else " `hud install --with guard` adds it."
        self._decisions.empty = f"The guard has stopped nothing.{advice}"
        self._decisions.replace(found[0])
        self._rules.replace(found[1])
        self.moved()


def _read(now: float, history: History) -> tuple[list[Entry], list[RuleCount]]:
    @cache
    def ran_after_verdict(session: str) -> set[float]:
        return {call.guard.at for call in history.every_call(session) if call.guard and call.finished_at}

    def went_on(entry: Entry) -> bool:
        if not entry.call:  # Gemini's calls have no id
            return entry.time in ran_after_verdict(entry.session)
        call = history.call(entry.session, entry.call)
        return call is not None and call.finished_at is not None

    entries = [each for each in audit.read(decisions_only=True) if each.hook == "guard" and each.time <= now]
    return entries[: -LATEST - 1 : -1], audit.count_rules(entries, went_on)
