"""The pinned lines: other sessions that need the user, have failed, or have a reply that is unseen."""

from collections.abc import Sequence

from hud.history.store import SessionRow
from hud.services import inbox
from hud.ui import figures, session_words
from hud.ui.lines import Line, fit, spread, width_of
from hud.ui.snapshot import Snapshot
from hud.ui.widgets.panel import Panel

ROOM_FOR_ALL = 60  # columns. Below that, what a session wants counts for more than its client or the key.
_JUMP = [(" a", "accent"), (" jump", "muted")]


class Others(Panel[SessionRow]):
    names_its_key = True

    @property
    def first_unseen(self) -> SessionRow | None:
        return next(filter(inbox.is_unseen, self._in_sight), None)

    @property
    def _in_sight(self) -> Sequence[SessionRow]:
        return self.items[self.top : self.top + self.room]

    def collect(self, snapshot: Snapshot) -> Sequence[SessionRow]:
        return snapshot.pinned

    def identity(self, item: SessionRow) -> str:
        return item.id

    def replace(self, items: Sequence[SessionRow]) -> None:
        """Unless the user is among them, the most urgent are in sight, and the keys act on the first."""
        super().replace(items)
        if not self.has_focus:
            self.place(0, 0)

    def lead(self, item: SessionRow, width: int) -> Line:
        in_sight = self._in_sight or [item]
        right: Line = []
        if item is in_sight[-1] and (hidden := len(self.items) - len(in_sight)) > 0:
            right.append((f"+{hidden}", "warn"))
        is_wide = width >= ROOM_FOR_ALL
        in_full = is_wide or all(width_of(self._words(row, width, True)) < width for row in in_sight)
        left = self._words(item, width, in_full)
        has_room = is_wide or width_of(left + right + _JUMP) < width
        if self.names_its_key and item is self.selected and has_room:
            right += _JUMP
        return spread(left, right, width)

    def _words(self, item: SessionRow, width: int, in_full: bool) -> Line:
        """In full it has the client too, and stands in columns."""
        in_sight = self._in_sight or [item]
        name_width = max(width_of(_name(row, width, in_full)) for row in in_sight)
        line = [*fit(_name(item, width, in_full), name_width), (" ", "")]
        age = session_words.age(item, self.snapshot.now)
        if in_full:
            state_width = max(width_of(_state(row)) for row in in_sight)
            line += [(" ", ""), *fit(_state(item), state_width), (f" {age:>3} ", "muted")]
        else:
            line += [*_state(item), (f" {age}", "muted")]
        return [*line, (f" {inbox.gist(item) or inbox.title(item)}", "")]


def _state(row: SessionRow) -> Line:
    return [figures.STATUSES["waiting"] if row.status == "waiting" else session_words.state(row)]


def _name(row: SessionRow, width: int, with_client: bool) -> Line:
    project = [(figures.project_name(row.project), "bold")]
    name = fit(project, min(width_of(project), width // 4))
    if with_client:
        name.append((f" · {row.agent}", "muted"))
    return name
