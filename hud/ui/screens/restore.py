"""Restoring a checkpoint: the preview, the question, and what came of it."""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

from textual.app import App, ComposeResult

from hud.base.errors import HudError
from hud.checkpoints.restore import RestorePlan, RestoreResult
from hud.history.store import History
from hud.services import restore, restore_text
from hud.ui.context import Context, SnapshotWanted
from hud.ui.details.sheet import Sheet
from hud.ui.keys import bind
from hud.ui.screens.page import Page
from hud.ui.widgets.document import Document

Result = TypeVar("Result")

_STYLES = {
    "  remove": "bad",
    "  create": "good",
    "  overwrite": "accent",
    "Warning": "warn",
    "Restored": "good",
    "Partly": "bad",
}


class RestorePage(Page):
    BINDINGS = [
        bind("y", "confirm", "yes, restore", "restore"),
        bind("n", "cancel", "no, change nothing", "cancel"),
        bind("enter", "acknowledge", "go back"),
    ]

    def __init__(self, hud: Context, request: restore.RestoreRequest) -> None:
        super().__init__(hud, _sheet("Restore", "Comparing with your files…"))
        self._request = request
        self._plan: RestorePlan | None = None  # set while the question stands
        self._question = Document(id="question")  # stays in sight, however long the list of files

    def compose_body(self) -> ComposeResult:
        yield self.document
        yield self._question

    def on_mount(self) -> None:
        plan = partial(restore.plan, self.hud.snapshot.project, self._request)
        self.hud.git.run(self, "plan", partial(_or_problem, plan), self._preview)

    def can_confirm(self) -> bool:
        return self._plan is not None

    can_cancel = can_confirm

    def can_acknowledge(self) -> bool:
        """Enter is no answer to the question."""
        return self._plan is None

    def action_cancel(self) -> None:
        self.action_close()

    action_acknowledge = action_cancel

    def action_confirm(self) -> None:
        plan = self._plan
        assert plan
        self._plan = None
        self._question.load(Sheet(""))
        self.document.load(_sheet("Restore", "Restoring…"))
        self.refresh_bindings()
        # The app's own job, in a group of its own: neither closing the page nor another restore cancels it.
        job = partial(_or_problem, lambda _: restore.apply(plan))
        self.hud.git.run(self.app, f"restore {id(self)}", job, partial(self._report, self.app))

    def _preview(self, plan: RestorePlan | str) -> None:
        if isinstance(plan, str):
            self.document.load(_sheet("Can't restore", plan))
            return
        if not plan.has_work:
            self.document.load(_sheet("Restore", restore_text.preview(plan)))
            return
        self._plan = plan
        self.document.load(_sheet("Restore", restore_text.preview(plan._replace(warnings=()))))
        question = Sheet("")
        question.line([])
        for warning in plan.warnings:
            question.text(f"Warning: {warning}.", "warn")
        question.line([(f" Restore #{plan.target.id}? y/n ", "badge")])
        self._question.load(question)
        self.refresh_bindings()

    def _report(self, app: App[Any], restored: RestoreResult | str) -> None:
        if isinstance(restored, str):
            sheet = _sheet("Not restored", restored)
        else:
            sheet = _sheet("Restore", restore_text.outcome(restored))
        if app.screen is self:
            self.document.load(sheet)
        else:  # the user has moved on, and must still hear of it
            app.push_screen(Page(self.hud, sheet))
        app.post_message(SnapshotWanted())


def _sheet(title: str, words: str) -> Sheet:
    sheet = Sheet(title)
    for line in words.split("\n"):
        sheet.text(line, next((style for start, style in _STYLES.items() if line.startswith(start)), ""))
    return sheet


def _or_problem(job: Callable[[History], Result], history: History) -> Result | str:
    try:
        return job(history)
    except (HudError, OSError) as error:
        return str(error)
