"""What every tab and page has: the pinned lines around its panels, the cursor's keys, and the search."""

from typing import TYPE_CHECKING, Any

from textual.app import ComposeResult
from textual.geometry import Offset
from textual.screen import Screen
from textual.widget import Widget

from hud.ui import keys, sizes
from hud.ui.context import Context
from hud.ui.snapshot import Snapshot
from hud.ui.widgets.alerts import Alerts
from hud.ui.widgets.banner import Banner
from hud.ui.widgets.header import Header
from hud.ui.widgets.others import Others
from hud.ui.widgets.painted import Painted
from hud.ui.widgets.panel import Panel
from hud.ui.widgets.tab_bar import TabBar

if TYPE_CHECKING:
    from textual.widgets import Input

    from hud.ui.widgets.search_box import SearchBox


class HudScreen(Screen[None], inherit_bindings=False):
    """A subclass composes its panels in `compose_body`. The one of class "main" starts with the focus."""

    AUTO_FOCUS = ".main"
    HORIZONTAL_BREAKPOINTS = sizes.BY_WIDTH
    VERTICAL_BREAKPOINTS = sizes.BY_HEIGHT
    BINDINGS = [*keys.ON_A_ROW, *keys.IN_A_REPLAY, *keys.MOVING, *keys.ANYWHERE]

    search: str | None = None  # "" on a screen that searches, and then what was typed after "/"

    def __init__(self, hud: Context) -> None:
        super().__init__()
        self.add_class(*sizes.classes(*self.app.size), update=False)  # or its first layout is thrown away
        self.hud = hud
        self.others = Others()
        self._banner = Banner()
        self._search_box: SearchBox | None = None

    # What a subclass gives.

    def compose_body(self) -> ComposeResult:
        raise NotImplementedError

    def update(self, snapshot: Snapshot) -> None:
        """Called for every snapshot while the screen is in sight, once its widgets have it."""

    def moved(self) -> None:
        """The cursor, the focus, the size or the search has changed."""

    @property
    def chosen(self) -> object:
        """The row that keys act on."""
        panel = self.active_panel
        return panel.selected if panel and panel.selectable else None

    # The frame.

    def compose(self) -> ComposeResult:
        yield self._banner
        yield Header()
        yield Alerts()
        yield Widget(*self.compose_body(), id="body")
        yield self.others
        yield TabBar()

    def show(self, snapshot: Snapshot) -> None:
        if not self.is_mounted:
            return
        self._banner.words = self.hud.source.banner()
        for widget in self.walk_children(Painted):
            widget.show(snapshot)
        if self.focused and not self.focused.allow_focus():
            self.set_focus(self.main, scroll_visible=False)
        self.update(snapshot)
        self.refresh_bindings()

    def on_screen_resume(self) -> None:
        self.show(self.hud.snapshot)

    def on_panel_moved(self) -> None:
        self._after_move()

    def on_descendant_focus(self) -> None:
        self._after_move()

    def on_text_selected(self) -> None:
        self.refresh_bindings()

    def on_panel_opened(self) -> None:
        self.app.simulate_key("enter")

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return keys.applies(self, action, parameters)

    def get_widget_and_offset_at(self, x: int, y: int) -> tuple[Widget | None, Offset | None]:
        """A notice that has just gone is still in the layout, and no selection can begin in it."""
        widget, offset = super().get_widget_and_offset_at(x, y)
        if widget and not widget.is_attached:
            return None, None
        return widget, offset

    def _after_move(self) -> None:
        if self.is_mounted and self.is_current:
            self.moved()
            self.refresh_bindings()

    # The focus and the cursor.

    @property
    def main(self) -> Panel[Any] | None:
        return next((panel for panel in self.walk_children(Panel) if panel.has_class("main")), None)

    @property
    def active_panel(self) -> Panel[Any] | None:
        return self.focused if isinstance(self.focused, Panel) else self.main

    @property
    def focus_chain(self) -> list[Widget]:
        """In the order composed, whichever way the stylesheet sets them."""
        return [panel for panel in self.walk_children(Panel) if panel.focusable]

    def can_select(self) -> bool:
        return self.focused is None and any(panel.focusable for panel in self.walk_children(Panel))

    def action_select(self) -> None:
        chain = self.focus_chain
        body = self.get_child_by_id("body")
        first = next((panel for panel in chain if body in panel.ancestors), chain[0])
        self.set_focus(first, scroll_visible=False)

    def action_next_panel(self, step: int) -> None:
        if step > 0:
            self.focus_next()
        else:
            self.focus_previous()
        self._after_move()

    def action_step(self, step: int) -> None:
        """On a screen with no main panel, the next panel comes after a panel's last row."""
        if (panel := self.active_panel) is None:
            if self.can_select():
                self.action_select()
        elif not panel.move(step) and self.main is None:
            self._cross_from(panel, step)
        self._after_move()

    def action_page(self, step: int) -> None:
        if panel := self.active_panel:
            panel.move(step * panel.room)
            self._after_move()

    def action_first(self) -> None:
        if panel := self.active_panel:
            panel.move(-len(panel.items))
            self._after_move()

    def action_last(self) -> None:
        if panel := self.active_panel:
            panel.move(len(panel.items))
            self._after_move()

    def action_let_go(self) -> None:
        self.clear_selection()
        if self.main is None and self.active_panel:
            self.active_panel.place(0, 0)
        self.set_focus(self.main, scroll_visible=False)

    def _cross_from(self, panel: Panel[Any], step: int) -> None:
        chain = self.focus_chain
        if panel in chain and 0 <= (place := chain.index(panel) + step) < len(chain):
            neighbour = chain[place]
            assert isinstance(neighbour, Panel)
            panel.place(0, 0)
            self.set_focus(neighbour, scroll_visible=False)
            neighbour.move(-step * len(neighbour.items))

    # The search.

    def set_search(self, search: str) -> None:
        self.search = search
        self._after_move()

    def can_search(self) -> bool:
        return self.search is not None

    async def action_search(self) -> None:
        from hud.ui.widgets.search_box import SearchBox

        if self._search_box is None:
            self._search_box = SearchBox()
            await self.mount(self._search_box, before=self.others)
        self._search_box.begin(self.search or "")

    def can_clear_search(self) -> bool:
        return bool(self.search)

    def action_clear_search(self) -> None:
        self.set_search("")

    def on_input_changed(self, event: "Input.Changed") -> None:
        self.set_search(event.value)
