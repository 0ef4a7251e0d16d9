"""The guard's decisions in every project, from the audit log."""

from functools import partial

from textual.app import ComposeResult

from hud.base import own_hooks
from hud.services import audit
from hud.ui.context import Context
from hud.ui.details import guard as details
from hud.ui.details.sheet import Sheet
from hud.ui.screens.base import HudScreen
from hud.ui.snapshot import Snapshot
from hud.ui.widgets.document import Document
from hud.ui.widgets.guard import Decisions, Rules


class GuardTab(HudScreen):
    def __init__(self, hud: Context) -> None:
        super().__init__(hud)
        self._decisions = Decisions(classes="main")
        self._rule_counts = Rules(classes="aside")
        self._about = Document(classes="aside")
        self._read_for: tuple[object, ...] = ()

    def compose_body(self) -> ComposeResult:
        yield self._decisions
        yield self._rule_counts
        yield self._about

    def update(self, snapshot: Snapshot) -> None:
        session = snapshot.session
        # An override shows in history, not in the log, so the session's news counts too.
        if (news := (audit.last_change(), session and session.events)) != self._read_for:
            self._read_for = news
            read = partial(audit.guard_statistics, until=snapshot.now)
            self.hud.queries.run(self, "guard", read, self._fill)

    def moved(self) -> None:
        entry = self._decisions.selected
        sheet = details.of_decision(entry) if entry else Sheet("")
        self._about.load(sheet, keep_place=sheet.paragraphs == self._about.sheet.paragraphs)

    def _fill(self, statistics: audit.GuardStatistics) -> None:
        session = self.hud.snapshot.session
        is_on = session and any(own_hooks.name_of(hook.command) == "guard" for hook in session.configured)
        advice = "" if is_on else " `hud install --with guard` adds it."
        self._decisions.empty = f"The guard has stopped nothing.{advice}"
        self._decisions.replace(statistics.decisions)
        self._rule_counts.replace(statistics.rules)
        self.set_class(not statistics.decisions, "-empty")
        self.moved()
        self.refresh_bindings()
