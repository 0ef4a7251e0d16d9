"""Restoring a checkpoint: the preview, the question, and what came of it."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, TypeVar

from hud.base.errors import HudError
from hud.checkpoints.restore import RestorePlan, RestoreResult
from hud.history.store import History
from hud.services import restore, restore_text
from hud.ui import actions
from hud.ui.details.sheet import Sheet
from hud.ui.panels.document import Document
from hud.ui.view import Key, View

if TYPE_CHECKING:
    from textual.geometry import Region

    from hud.ui.app import HudApp
    from hud.ui.board import Placement

Result = TypeVar("Result")

_STYLES = {
    "  remove": "bad",
    "  create": "good",
    "  overwrite": "accent",
    "Warning": "warn",
    "Restored": "good",
    "Partly": "bad",
}


class RestorePage(View):
    def __init__(self, app: "HudApp", request: restore.RestoreRequest) -> None:
        super().__init__(app)
        self._plan: RestorePlan | None = None  # set while the question stands
        self._document, self._question = Document(), Document()
        self.panels = [self._document]
        self._write("Restore", "Comparing with your files…")
        plan = partial(restore.plan, app.snapshot.project, request)
        app.git.ask(self, partial(_or_problem, plan), self._preview)

    def place(self, region: "Region") -> list["Placement"]:
        """The question and the warnings stay in sight, however long the list of files."""
        if self._plan is None:
            return super().place(region)
        asked = min(self._question.height_wanted(region.width), region.height * 2 // 3)
        listed = min(self._document.height_wanted(region.width), region.height - asked)
        above, below = region.split_horizontal(listed)
        return [(self._document, above), (self._question, below)]

    def keys(self) -> list[Key]:
        close = partial(self.app.close, self)
        if self._plan:
            return [Key("y", "restore", self._apply), Key("n", "cancel", close), Key("escape", "", close)]
        return [
            Key("escape", "back", close),
            Key("enter", "", close),
            Key("c", "copy", lambda: actions.copy(self.app, self._document.sheet.as_text())),
        ]

    def _preview(self, plan: RestorePlan | str) -> None:
        if isinstance(plan, str):
            self._write("Can't restore", plan)
            return
        if not plan.has_work:
            self._write("Restore", restore_text.preview(plan))
            return
        self._plan = plan
        self._write("Restore", restore_text.preview(plan._replace(warnings=())))
        question = Sheet("")
        question.line([])
        for warning in plan.warnings:
            question.text(f"Warning: {warning}.", "warn")
        question.line([(f" Restore #{plan.target.id}? y/n ", "badge")])
        self._question.load(question)

    def _apply(self) -> None:
        plan, self._plan = self._plan, None
        assert plan
        self._write("Restore", "Restoring…")
        self.app.controls.is_restoring = True
        self.app.git.ask(self, partial(_or_problem, lambda _: restore.apply(plan)), self._report)

    def _report(self, restored: RestoreResult | str) -> None:
        self.app.controls.is_restoring = False
        if isinstance(restored, str):
            self._write("Not restored", restored)
        else:
            self._write("Restore", restore_text.outcome(restored))
        if self not in self.app.views:  # the user has moved on, and must still hear of it
            self.app.open(self)
        self.app.look_again()

    def _write(self, title: str, words: str) -> None:
        sheet = Sheet(title)
        for line in words.split("\n"):
            sheet.text(line, next((style for start, style in _STYLES.items() if line.startswith(start)), ""))
        self._document.load(sheet)


def _or_problem(job: Callable[[History], Result], history: History) -> Result | str:
    try:
        return job(history)
    except (HudError, OSError) as error:
        return str(error)
