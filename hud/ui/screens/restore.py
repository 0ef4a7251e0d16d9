"""Restoring or reverting: the preview, the question, and what came of it."""

from collections.abc import Callable
from functools import partial
from itertools import islice
from typing import Any, NamedTuple, TypeVar

from textual.app import App, ComposeResult

from hud.base.errors import HudError
from hud.checkpoints.restore import RestorePlan, RestoreResult, RevertRequest
from hud.history.store import History
from hud.services import restore, restore_text
from hud.ui.context import Context, SnapshotWanted
from hud.ui.details.sheet import MAX_LINES, Paragraph, Sheet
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
    "Reverted": "good",
    "Partly": "bad",
    "Can't revert": "bad",
    "This drops": "warn",
}


class _Words(NamedTuple):
    title: str
    under_way: str
    failed: str


_RESTORE = _Words("Restore", "Restoring…", "Not restored")
_REVERT = _Words("Revert", "Reverting…", "Not reverted")


class RestorePage(Page):
    BINDINGS = [
        bind("y", "confirm", "yes, go ahead", "yes"),
        bind("n", "cancel", "no, change nothing", "cancel"),
        bind("enter", "acknowledge", "go back"),
    ]

    def __init__(
        self, hud: Context, request: restore.RestoreRequest | RevertRequest, project: str = ""
    ) -> None:
        self._words = _RESTORE if isinstance(request, restore.RestoreRequest) else _REVERT
        super().__init__(hud, _sheet(self._words.title, "Comparing with your files…"))
        self._project = project or hud.snapshot.project
        self._request = request
        self._plan: RestorePlan | None = None  # set while the question stands
        self._question = Document(id="question")  # stays in sight, however long the list of files

    def compose_body(self) -> ComposeResult:
        yield self.document
        yield self._question

    def on_mount(self) -> None:
        self.hud.git.run(self, "plan", partial(_or_problem, self._plan_and_diff), self._preview)

    def _plan_and_diff(self, history: History) -> tuple[RestorePlan, list[Paragraph]]:
        from hud.ui.details import code  # brings Pygments

        plan = restore.plan(self._project, self._request, history)
        if plan.patch is None:
            return plan, [Paragraph([(restore_text.NO_DIFF, "warn")])]
        if not plan.patch:
            return plan, []
        return plan, list(islice(code.diff(plan.patch), MAX_LINES + 1))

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
        self.document.load(_sheet(self._words.title, self._words.under_way))
        self.refresh_bindings()
        # The app's own job, in a group of its own: neither closing the page nor another restore cancels it.
        job = partial(_or_problem, lambda _: restore.apply(plan))
        self.hud.git.run(self.app, f"restore {id(self)}", job, partial(self._report, self.app))

    def _preview(self, found: tuple[RestorePlan, list[Paragraph]] | str) -> None:
        title = self._words.title
        if isinstance(found, str):
            self.document.load(_sheet(f"Can't {title.lower()}", found))
            return
        plan, diff = found
        if not plan.has_work:
            self.document.load(_sheet(title, restore_text.preview(plan)))
            return
        self._plan = plan
        sheet = _sheet(title, restore_text.preview(plan._replace(warnings=())))
        sheet.extend(diff)
        self.document.load(sheet)
        question = Sheet("")
        question.line([])
        for warning in plan.warnings:
            question.text(f"Warning: {warning}.", "warn")
        asked = title if plan.revert else f"{title} #{plan.target.id}"
        question.line([(f" {asked}? y/n ", "badge")])
        self._question.load(question)
        self.refresh_bindings()

    def _report(self, app: App[Any], restored: RestoreResult | str) -> None:
        if isinstance(restored, str):
            sheet = _sheet(self._words.failed, restored)
        else:
            sheet = _sheet(self._words.title, restore_text.outcome(restored))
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
