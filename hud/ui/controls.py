"""What keys and the mouse do to the cursor, the focus and the search."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

from textual import events

from hud.ui import actions
from hud.ui.lines import Line
from hud.ui.panel import Panel
from hud.ui.view import Key

if TYPE_CHECKING:
    from hud.ui.app import HudApp

LONGEST_SEARCH = 200
_FAR = 10**9


class Controls:
    def __init__(self, app: "HudApp") -> None:
        self._app = app
        self._is_typing = False
        self.is_restoring = False

    def handler_for(self, event: events.Event) -> Callable[[], object] | None:
        match event:
            case events.Key() if self._is_typing and event.key != "ctrl+c":
                return partial(self._type, event.key, event.character if event.is_printable else "")
            case events.Paste() if self._is_typing:
                return partial(self._type, "", " ".join(event.text.split()))
            case events.Key():
                return partial(
                    self._press, event.character if event.is_printable and event.key != "space" else event.key
                )
            case events.MouseDown(button=1):
                return partial(self._click, event.x, event.y)
            case events.MouseScrollUp() | events.MouseScrollDown():
                return partial(
                    self._wheel, event.x, event.y, 3 if isinstance(event, events.MouseScrollDown) else -3
                )
        return None

    def hints(self) -> list[tuple[str, str]]:
        hints: dict[str, str] = {}
        for key in self._keys():
            hints.setdefault(key.key, key.hint)
        return [(key, hint) for key, hint in hints.items() if hint]

    def prompt(self) -> Line:
        if not self._is_typing:
            return []
        typed = self._app.view.search or ""
        return [("/", "accent bold"), (typed, ""), ("▌", "accent"), ("" if typed else "search", "muted")]

    def _keys(self) -> list[Key]:
        """The first to claim a key has it."""
        app, view = self._app, self._app.view
        page = view.focus.room if view.focus else 1
        return [
            *view.keys(),
            *actions.for_row(app, view.selected),
            *[Key("/", "search", self._begin_search)] * (view.search is not None),
            *actions.for_source(app),
            Key("escape", "back" * (len(app.views) > 1) or "clear" * bool(view.search), self._escape),
            Key("down", "", partial(self._step, 1)),
            Key("enter", "", partial(self._step, 1)),
            Key("up", "", partial(self._step, -1)),
            Key("pagedown", "", partial(self._move, page)),
            Key("pageup", "", partial(self._move, -page)),
            Key("end", "", partial(self._move, _FAR)),
            Key("home", "", partial(self._move, -_FAR)),
            Key("tab", "select" * (view.focus is None and bool(self._stops())), partial(self._next_panel, 1)),
            Key("shift+tab", "", partial(self._next_panel, -1)),
            Key("right", "", partial(app.open_tab, app.footer.tab + 1)),
            Key("left", "", partial(app.open_tab, app.footer.tab - 1)),
            *(Key(str(number + 1), "", partial(app.open_tab, number)) for number in range(6)),
            Key("?", "", partial(actions.show_help, app)),
            Key("t", "", partial(actions.next_theme, app)),
            Key("q", "", self._escape if len(app.views) > 1 else app.exit),
            Key("ctrl+c", "", app.exit),
        ]

    def _press(self, pressed: str | None) -> None:
        if key := next((key for key in self._keys() if key.key == pressed), None):
            self._app.say("")
            key.run()

    def _escape(self) -> None:
        app, view = self._app, self._app.view
        if len(app.views) > 1:
            app.close(view)
        elif view.search:
            view.search = ""
        else:
            view.focus = view.panels[0] if view.starts_focused else None

    def _stops(self) -> list[Panel[Any]]:
        """The panels in sight that have a cursor, or text to scroll."""
        return [
            panel
            for panel, region in self._app.placements
            if region.height
            and panel.items
            and (panel.selectable or (panel in self._app.view.panels and len(panel.items) > panel.room))
        ]

    def _next_panel(self, step: int) -> None:
        view, stops = self._app.view, self._stops()
        if stops:
            view.focus = stops[
                (stops.index(view.focus) + step) % len(stops) if view.focus in stops else min(step, 0)
            ]

    def _step(self, step: int) -> None:
        """Past a panel's last row comes the next panel."""
        view, stops = self._app.view, self._stops()
        if view.focus is None:
            view.focus = next((panel for panel in view.panels if panel in stops), stops[0] if stops else None)
        elif not view.focus.move(step) and not view.starts_focused and view.focus in stops:
            place = stops.index(view.focus) + step
            if 0 <= place < len(stops):
                view.focus = stops[place]
                view.focus.move(-step * _FAR)

    def _move(self, rows: int) -> None:
        if focus := self._app.view.focus:
            focus.move(rows)

    def _click(self, x: int, y: int) -> None:
        app, self._is_typing = self._app, False
        if (placed := app.board.panel_at(x, y)) is None:
            return
        panel, region = placed
        if panel is app.footer:
            self._press(app.footer.key_at(x, y - region.y))
        elif panel.selectable and (index := panel.index_at(y - region.y)) is not None:
            if panel is app.view.focus and index == panel.cursor:
                self._press("enter")
            else:
                app.view.focus = panel
                panel.move(index - panel.cursor)

    def _wheel(self, x: int, y: int, rows: int) -> None:
        if placed := self._app.board.panel_at(x, y):
            placed[0].scroll(rows)

    def _begin_search(self) -> None:
        self._is_typing = True

    def _type(self, key: str, characters: str | None) -> None:
        view = self._app.view
        typed = view.search or ""
        edited = {
            "backspace": typed[:-1],
            "ctrl+w": typed.rstrip().rpartition(" ")[0],
            "ctrl+u": "",
            "escape": "",
        }
        view.search = edited.get(key, typed + (characters or ""))[:LONGEST_SEARCH]
        self._is_typing = key not in ("enter", "escape", "up", "down")
