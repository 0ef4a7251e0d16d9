"""The net change of a session or a range: to read, to mark as reviewed, and to take back in part."""

import subprocess
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from textual.app import ComposeResult, SuspendNotSupported
from textual.binding import ActiveBinding
from textual.widget import Widget

from hud.base import text
from hud.base.errors import HudError
from hud.checkpoints.restore import AsShown, OfCheckpoint, RevertRequest
from hud.checkpoints.review.model import FileChange, Review, Scope
from hud.history.store import History
from hud.services import editor, review
from hud.ui.context import Context
from hud.ui.diff import paint
from hud.ui.diff.rows import Rows
from hud.ui.keys import bind
from hud.ui.lines import Line, first_that_fits, spread, width_of
from hud.ui.screens.base import HudScreen
from hud.ui.screens.restore import RestorePage
from hud.ui.snapshot import Snapshot
from hud.ui.widgets.diff import Diff, order
from hud.ui.widgets.file_tree import FileTree, Node, nodes_of
from hud.ui.widgets.painted import MARGIN, Drawing

_FILES_IN_SIGHT = 10  # at first; their lexers are loaded ahead


class _Loaded(NamedTuple):
    review: Review
    nodes: list[Node]
    rows: Rows


class Summary(Drawing):
    review: Review | None = None
    is_of_new = False

    def lines(self, width: int) -> list[Line]:
        title = ("New since reviewed" if self.is_of_new else "Changes", "bold")
        found = self.review
        if found is None:
            return [[title]]
        size = [
            (f"{text.plural(len(found.files), 'file')} ", "muted"),
            (f"+{found.added:,} ", "good"),
            (f"−{found.removed:,}", "bad"),
        ]
        spans = [review.span_words(each) for each in (found, found._replace(session=""))]
        choices = [[title, (f" {span}", "muted")] for span in spans]
        return [spread(first_that_fits(width - width_of(size) - 1, *choices, [title]), size, width)]


class ChangesPage(HudScreen):
    BINDINGS = [
        bind("n", "step_hunk(1)", "next hunk", "next"),
        bind("p", "step_hunk(-1)", "previous hunk"),
        bind("N,right_square_bracket", "step_file(1)", "next file"),
        bind("P,left_square_bracket", "step_file(-1)", "previous file"),
        bind("x", "revert_hunk", "take back this hunk", "revert"),
        bind("x", "revert_files", "take back this file or folder", "revert file"),
        bind("X", "revert_file", "take back this file or folder"),
        bind("T", "revert_turn", "take back the turn that wrote this hunk"),
        bind("space", "mark", "mark this file as reviewed, or unmark it", "reviewed"),
        bind("e", "edit", "open your editor at this line", "edit"),
        bind("c", "app.copy_selection", "copy the selected text", "copy"),
        bind("c", "copy", "copy path:line and this hunk", "copy"),
        bind("s", "only_new(True)", "show only what is new since you reviewed", "only new"),
        bind("s", "only_new(False)", "show all changes", "show all"),
        bind("r", "reload", "read the files again"),
        bind("enter", "read_file", "go to this file's diff"),
        bind("escape", "close", "go back", "back"),
        bind("q", "close", "go back"),
    ]

    def __init__(self, hud: Context, scope: Scope) -> None:
        super().__init__(hud)
        self._scope = scope
        self._project = hud.snapshot.project
        self._summary = Summary()
        self._tree = FileTree()
        self._diff = Diff(classes="main")
        self._latest_checkpoint = _latest_checkpoint(hud.snapshot)
        self._width_asked = 0

    def compose_body(self) -> ComposeResult:
        yield self._summary
        yield self._tree
        yield self._diff

    @property
    def chosen(self) -> None:
        """Its own keys act on its rows."""

    @property
    def focus_chain(self) -> list[Widget]:
        return [panel for panel in (self._tree, self._diff) if panel.focusable]

    @property
    def active_bindings(self) -> dict[str, ActiveBinding]:
        """In the order above, as a narrow footer has room for only the first."""
        places = {binding.action: place for place, binding in enumerate(vars(ChangesPage)["BINDINGS"])}
        active = super().active_bindings.items()
        return dict(sorted(active, key=lambda each: places.get(each[1].binding.action, len(places))))

    def on_screen_resume(self) -> None:
        self.call_after_refresh(self.action_reload)  # by then the diff has its width

    def update(self, snapshot: Snapshot) -> None:
        if _latest_checkpoint(snapshot) != self._latest_checkpoint:
            self._latest_checkpoint = _latest_checkpoint(snapshot)
            self.action_reload()

    def moved(self) -> None:
        """The tree and the diff follow each other."""
        row = self._diff.selected
        node = self._tree.selected
        if row is None or node is None:
            return
        if self.focused is not self._tree:
            self._tree.go_to_file(row.file)
        elif row.file != node.files.start:
            self._diff.go_to_file(node.files.start)
        if self._width not in (self._diff.rows.width, self._width_asked):
            self._width_asked = self._width
            files = self._diff.rows.files
            job = partial(Rows, files, self._width)
            self.hud.git.run(self, "layout", lambda _: job(), partial(self._laid_out, files))

    def action_close(self) -> None:
        if self.is_active:
            self.app.pop_screen()

    # Reading.

    def action_reload(self) -> None:
        job = partial(_load, self._project, self._scope, self._width)
        self.hud.git.run(self, "changes", job, partial(self._loaded, self._scope))

    def can_only_new(self, only_new: bool) -> bool:
        return self._scope.unreviewed != only_new

    def action_only_new(self, only_new: bool) -> None:
        self._scope = self._scope._replace(unreviewed=only_new)
        self.refresh_bindings()
        self.action_reload()

    @property
    def _width(self) -> int:
        return (self._diff.outer_size.width or self.app.size.width) - 2 * MARGIN

    def _loaded(self, scope: Scope, loaded: _Loaded | str) -> None:
        if scope != self._scope:
            return
        self._summary.is_of_new = scope.unreviewed
        if isinstance(loaded, str):
            self._summary.review = None
            self._diff.empty = text.one_line(loaded)
            self._show(Rows(), [])
        else:
            self._summary.review = loaded.review
            self._diff.empty = "Nothing new since you reviewed." if scope.unreviewed else "No changes."
            self._show(loaded.rows, loaded.nodes)
        self._summary.repaint()

    def _laid_out(self, files: list[FileChange], rows: Rows) -> None:
        self._width_asked = 0
        if files is self._diff.rows.files:
            rows.files = files  # some may have been marked meanwhile
            self._diff.load(rows)
        self._after_move()

    def _show(self, rows: Rows, nodes: list[Node]) -> None:
        self._width_asked = 0
        self._diff.load(rows)
        self._tree.load(rows.files, nodes)
        if row := self._diff.selected:
            self._tree.go_to_file(row.file)
        else:
            self.set_focus(self._diff, scroll_visible=False)
        self._after_move()

    # Moving.

    def _has_rows(self, *_: object) -> bool:
        return self._diff.selected is not None

    can_step_hunk = can_step_file = can_mark = can_edit = can_copy = can_revert_file = _has_rows

    def action_step_hunk(self, step: int) -> None:
        self.set_focus(self._diff, scroll_visible=False)
        self._diff.step_hunk(step)
        self._after_move()

    def action_step_file(self, step: int) -> None:
        self._go_to_file(self._chosen_files.start + step)

    def can_read_file(self) -> bool:
        return self.focused is self._tree

    def action_read_file(self) -> None:
        self.set_focus(self._diff, scroll_visible=False)

    def _go_to_file(self, file: int) -> None:
        if 0 <= file < len(self._diff.rows.files):
            self._diff.go_to_file(file)
            self._tree.go_to_file(file)
        self._after_move()

    @property
    def _chosen_files(self) -> range:
        if self.focused is self._tree and (node := self._tree.selected):
            return node.files
        row = self._diff.selected
        assert row
        return range(row.file, row.file + 1)

    def _files(self, numbers: range) -> list[FileChange]:
        return self._diff.rows.files[numbers.start : numbers.stop]

    # Acting on a row.

    def action_mark(self) -> None:
        numbers = self._chosen_files
        chosen = self._files(numbers)
        reviewed = not all(file.reviewed for file in chosen)
        marked = [file._replace(reviewed=reviewed) for file in chosen]
        self._diff.rows.files[numbers.start : numbers.stop] = marked
        # The app's own job, in a group of its own: neither closing the page nor the next mark cancels it.
        assert self._summary.review
        job = partial(review.mark, self._summary.review, chosen, reviewed)
        self.hud.git.run(self.app, f"mark {id(job)}", lambda _: job(), lambda _: None)
        self._diff.repaint()
        self._tree.repaint()
        if reviewed:
            self._go_to_file(numbers.stop)

    def action_copy(self) -> None:
        if place := self._diff.place_of_cursor:
            self.app.copy_to_clipboard(review.to_paste(place.file.path, place.line, place.hunk))

    def action_edit(self) -> None:
        place = self._diff.place_of_cursor
        assert place
        try:
            command = editor.command(self._project, place.file.path, place.line)
            with self.app.suspend():
                problem = _run_editor(command, self._project)
        except SuspendNotSupported:
            problem = "hud can't hand this terminal to an editor."
        except HudError as error:
            problem = str(error)
        if problem:
            self.notify(problem, severity="error")
        self.action_reload()

    def can_revert_hunk(self) -> bool:
        row = self._diff.selected
        return self.focused is not self._tree and row is not None and row.hunk is not None

    async def action_revert_hunk(self) -> None:
        if place := self._diff.place_of_cursor:
            await self._ask(AsShown([place.file], place.hunk))

    def can_revert_files(self) -> bool:
        row = self._diff.selected
        return row is not None and (row.kind != "gap" or self.focused is self._tree)

    async def action_revert_files(self) -> None:
        await self._ask(AsShown(self._files(self._chosen_files)))

    action_revert_file = action_revert_files

    def can_revert_turn(self) -> bool:
        return self._checkpoint_of_cursor() is not None

    async def action_revert_turn(self) -> None:
        if checkpoint := self._checkpoint_of_cursor():
            await self._ask(OfCheckpoint(checkpoint, whole_turn=True))

    def _checkpoint_of_cursor(self) -> int | None:
        place = self._diff.place_of_cursor
        origins = (place.hunk or place.file).origins if place else ()
        return origins[-1].checkpoint if origins else None

    async def _ask(self, request: RevertRequest) -> None:
        await self.app.push_screen(RestorePage(self.hud, request, self._project))


def _latest_checkpoint(snapshot: Snapshot) -> int | None:
    return snapshot.checkpoints[0].id if snapshot.checkpoints else None


def _load(project: str, scope: Scope, width: int, _: History) -> _Loaded | str:
    try:
        found = review.read(project, scope)
    except (HudError, OSError) as error:
        return str(error)
    files = sorted(found.files, key=order)
    for file in files[:_FILES_IN_SIGHT]:
        paint.prepare(file.path)
    return _Loaded(found, nodes_of(files), Rows(files, width))


def _run_editor(command: Sequence[str], project: str) -> str:
    """Returns what went wrong. An exception would keep Textual from taking the terminal back."""
    try:
        status = subprocess.run(command, cwd=project, check=False).returncode
    except OSError as error:
        return f"The editor can't start: {error.strerror}."
    except KeyboardInterrupt:
        return ""
    return f"The editor ended with status {status}." if status else ""
