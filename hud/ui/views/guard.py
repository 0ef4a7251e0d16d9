"""The guard's decisions in every project, from the audit log."""

from functools import partial
from typing import TYPE_CHECKING

from textual.geometry import Region

from hud.base import own_hooks
from hud.services import audit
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
            self.app.slow.ask("guard", partial(audit.guard_statistics, until=snapshot.now), self._fill)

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

    def _fill(self, statistics: audit.GuardStatistics) -> None:
        session = self.app.snapshot.session
        is_on = session and any(own_hooks.name_of(hook.command) == "guard" for hook in session.configured)
        advice = "" if is_on else " `hud install --with guard` adds it."
        self._decisions.empty = f"The guard has stopped nothing.{advice}"
        self._decisions.replace(statistics.decisions)
        self._rules.replace(statistics.rules)
        self.moved()
