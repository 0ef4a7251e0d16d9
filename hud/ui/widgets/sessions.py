"""Every session under its worktree, on one line or two. The cursor moves from session to session."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from textual.geometry import clamp

from hud.history.store import SessionRow
from hud.services import inbox
from hud.services.inbox import Entry, Group, Urgency
from hud.ui import figures, session_words
from hud.ui.lines import Line, Span, fit, joined, path_end, spread, width_of
from hud.ui.widgets.painted import MARGIN
from hud.ui.widgets.panel import Panel

ROOM_FOR_ONE_LINE = 70  # columns in which a session's title, gist and state fit, if rows are short
ROWS_AROUND = 10  # the header, the pinned lines and the tabs
MOST_INDENTS = 3
_STATE_WIDTH = 11  # "interrupted"


class ListLine(NamedTuple):
    part: Literal["gap", "heading", "first", "second"]
    entry: Entry  # for a gap or a heading, the first under it
    group: Group
    branch: str | None  # the one that the whole group is on


class Spacing(NamedTuple):
    two_lines: bool  # for each session that is under way
    gaps: bool  # between groups


class Sessions(Panel[ListLine]):
    title = "Sessions"
    searched = ""
    is_searching = False

    _groups: Sequence[Group] = ()
    _spacing = Spacing(two_lines=False, gaps=False)
    _namesakes: frozenset[str] = frozenset()  # the names that several repositories have
    _agent_width = 0

    @property
    def session(self) -> SessionRow | None:
        return self.selected.entry.row if self.selected else None

    def load(self, groups: Sequence[Group]) -> None:
        self._groups = groups
        names = Counter(map(figures.project_name, {group.place.repository for group in groups}))
        self._namesakes = frozenset(name for name, count in names.items() if count > 1)
        agents = (entry.row.agent for group in groups for entry in group.entries)
        self._agent_width = max(map(len, agents), default=0)
        self._lay_out()

    def respace(self) -> None:
        if self._best_spacing() != self._spacing:
            self._lay_out()

    def _best_spacing(self) -> Spacing:
        """The most generous at which all that are under way are in sight."""
        if self.is_in_a_strip:
            return Spacing(two_lines=False, gaps=False)
        under_way = [group for group in self._groups if not group.has_ended]
        needed = sum(1 + 2 * len(group.entries) for group in under_way)
        spare = self.app.size.height - ROWS_AROUND - needed
        is_narrow = (self.outer_size.width or self.app.size.width) < ROOM_FOR_ONE_LINE + 2 * MARGIN
        return Spacing(two_lines=is_narrow or spare >= 0, gaps=spare > len(under_way))

    def _lay_out(self) -> None:
        self._spacing = self._best_spacing()
        self.replace([line for group in self._groups for line in self._lines_of(group)])

    def _lines_of(self, group: Group) -> Iterator[ListLine]:
        branches = {entry.row.branch for entry in group.entries}
        branch = branches.pop() if len(branches) == 1 else None
        if self._spacing.gaps and group is not self._groups[0]:
            yield ListLine("gap", group.entries[0], group, branch)
        yield ListLine("heading", group.entries[0], group, branch)
        for entry in group.entries:
            yield ListLine("first", entry, group, branch)
            if self._spacing.two_lines and entry.row.status != "ended":
                yield ListLine("second", entry, group, branch)

    # The cursor.

    def identity(self, item: ListLine) -> str:
        return item.entry.row.id

    def move(self, rows: int) -> bool:
        before = self.session
        lines = self._lines_with(self.cursor)
        edge = lines.start if rows < 0 else lines.stop - 1
        self.place(edge + rows, self.top)
        return self.session is not before

    def place(self, cursor: int, top: int) -> None:
        """On a session's first line, with its heading and its second line in sight."""
        if self.items:
            lines = self._lines_with(cursor)
            cursor = next(index for index in lines if self.items[index].part == "first")
            top = max(min(top, lines.start), lines.stop - self.room)
        super().place(cursor, top)

    def _lines_with(self, index: int) -> range:
        """Those that go with the same session."""
        if not self.items:
            return range(0)
        start = stop = clamp(index, 0, len(self.items) - 1)
        entry = self.items[start].entry
        while start > 0 and self.items[start - 1].entry is entry:
            start -= 1
        while stop < len(self.items) and self.items[stop].entry is entry:
            stop += 1
        return range(start, stop)

    # Drawing.

    def subtitle(self) -> Line:
        if self.is_searching:
            return [(self.searched, "warn"), (" searching…", "muted")]
        if self.searched:
            return [(self.searched, "warn")]
        groups = (group for group in self._groups if not group.has_ended)
        rows = [entry.row for group in groups for entry in group.entries]
        counts = Counter(map(inbox.urgency, rows))
        waiting = counts[Urgency.NEEDS_YOU]
        tallies = (
            (waiting, "needs you" if waiting == 1 else "need you", "warn"),
            (counts[Urgency.API_ERROR] + counts[Urgency.UNSEEN], "unseen", "muted"),
            (counts[Urgency.WORKING], "working", "muted"),
        )
        parts = [[(f"{count} {word}", style)] for count, word, style in tallies if count]
        while parts and width_of(joined(parts)) > self.outer_size.width - len(self.title) - 3 * MARGIN:
            parts.pop()
        return joined(parts)

    def lead(self, item: ListLine, width: int) -> Line:
        row = item.entry.row
        if item.part == "gap":
            return []
        if item.part == "heading":
            return self._group_heading(item, width)
        indent = "  " * min(item.entry.depth, MOST_INDENTS)
        if item.part == "second":
            left = [(f"{indent}  {row.agent}", "muted"), *self._branch(item), ("  ", "")]
            return spread([*left, self._gist(row)], self._beside(row), width)
        tree = f"{indent[2:]}└ " if indent else ""
        title = [(tree, "muted"), session_words.mark(row), (" ", ""), self._title(row)]
        return self._first_line(item, title, width)

    def _first_line(self, item: ListLine, title: Line, width: int) -> Line:
        row = item.entry.row
        state, style = session_words.state(row)
        age = (f" {session_words.age(row, self.snapshot.now):>3}", "muted")
        is_narrow = width < ROOM_FOR_ONE_LINE
        if row.status == "ended":  # the heading says so
            right = [(f" {row.agent:{self._agent_width}}", "muted"), age]
        elif self._spacing.two_lines or is_narrow:
            return spread(title, [(state, style), age], width)
        else:
            client = (f" {row.agent:{self._agent_width}} ", "muted")
            right = [*self._beside(row), client, (state.rjust(_STATE_WIDTH), style), age]
        left = [*title, *self._branch(item)]
        if not is_narrow:
            gist, gist_style = self._gist(row)
            if gist:
                left = [*fit(left, width * 3 // 10), ("  ", ""), (gist, gist_style)]
        return spread(left, right, width)

    def is_under_the_cursor(self, index: int) -> bool:
        """It covers both lines of a session, and no heading."""
        item = self.items[index]
        return item.part in ("first", "second") and item.entry.row is self.session

    def _group_heading(self, item: ListLine, width: int) -> Line:
        place = item.group.place
        style = "muted" if item.group.has_ended else "bold"
        name = figures.project_name(place.repository) if place.repository else "unknown folder"
        if name in self._namesakes:
            name = path_end(figures.short_path(place.repository), width * 2 // 3)
        left = [(name, style)]
        if place.is_linked:
            left += [(" › ", "muted"), (figures.project_name(place.folder), style)]
        if item.branch:
            left.append((f" · {item.branch}", "muted"))
        remarks = {"ended": item.group.has_ended, "folder gone": place.is_gone}
        right = ", ".join(words for words, applies in remarks.items() if applies)
        return spread(left, [(right, "muted")] if right else [], width)

    def _title(self, row: SessionRow) -> Span:
        shown = self.snapshot.session
        if shown and shown.id == row.id:
            return session_words.title(row), "accent"
        return session_words.title(row), "muted" if row.status == "ended" else ""

    def _branch(self, item: ListLine) -> Line:
        branch = item.entry.row.branch
        return [(f" · {branch}", "muted")] if branch and branch != item.branch else []

    def _gist(self, row: SessionRow) -> Span:
        if row.status == "waiting":
            return inbox.gist(row), "warn"
        if gist := inbox.gist(row):
            return gist, "" if inbox.is_unseen(row) else "muted"
        return session_words.work(row, self.snapshot.now), "muted"

    def _beside(self, row: SessionRow) -> Line:
        """In figures, where the gist has the place of the words."""
        return session_words.beside(row) if inbox.gist(row) else []
