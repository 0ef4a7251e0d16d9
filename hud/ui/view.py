"""A view fills the space between the pinned lines and the footer: a tab, or a page opened over one."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from textual.geometry import Region

from hud.ui.board import Placement
from hud.ui.panel import Panel
from hud.ui.snapshot import Snapshot

if TYPE_CHECKING:
    from hud.ui.app import HudApp


class Key(NamedTuple):
    key: str
    hint: str  # none: it works, but the footer doesn't show it
    run: Callable[[], object]


class View:
    panels: Sequence[Panel[Any]] = ()
    starts_focused = True
    search: str | None = None  # what was typed after "/", in a view that searches

    def __init__(self, app: "HudApp") -> None:
        self.app = app
        self.focus: Panel[Any] | None = None

    def place(self, region: Region) -> list[Placement]:
        return [(self.panels[0], region)]

    def show(self, snapshot: Snapshot) -> None:
        """Called for every snapshot while the view is in sight."""
        for panel in self.panels:
            panel.show(snapshot)

    def moved(self) -> None:
        """The cursor, the focus, the size or the search has changed."""

    def keys(self) -> list[Key]:
        return []

    @property
    def selected(self) -> object:
        return self.focus.selected if self.focus and self.focus.selectable else None
