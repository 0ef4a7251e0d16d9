"""The keys that every screen has. The footer, the help and the palette are all made from bindings."""

from textual.binding import Binding

from hud.ui.tabs import TABS


def bind(keys: str, action: str, does: str, hint: str = "") -> Binding:
    """`does` is for the help and the palette. The footer shows only the keys that have a `hint`.

    Of the bindings of one key, the first that applies has it. With priority they run in the order typed,
    even when keys arrive faster than screens open.
    """
    return Binding(keys, action, hint, show=bool(hint), tooltip=does, priority=True)


def applies(owner: object, action: str, parameters: tuple[object, ...]) -> bool:
    """For `check_action`: `action_NAME` applies unless a method `can_NAME` says no."""
    can = getattr(owner, f"can_{action}", None)
    return can is None or bool(can(*parameters))


ON_A_ROW = [
    bind("enter", "app.visit", "show this session", "open"),
    bind("enter", "app.details", "show the details", "details"),
    bind("enter", "select", "choose the first row"),
    bind("u", "app.undo", "undo: go back to before this checkpoint", "undo"),
    bind("u", "app.undo_file", "undo this file alone", "undo file"),
    bind("r", "app.restore", "restore this checkpoint or file", "restore"),
    bind("m", "app.mute", "mute this hook's alerts", "mute"),
    bind("m", "app.unmute", "unmute this hook's alerts", "unmute"),
    bind("a", "app.jump", "jump to this agent's pane", "jump"),
    bind("a", "app.jump_to_waiting", "jump to the first pinned agent"),
    bind("s", "app.mark_seen", "mark this session's reply as seen", "seen"),
    bind("s", "app.mark_pinned_seen", "mark the first pinned reply as seen"),
    bind("c", "app.copy_selection", "copy the selected text", "copy"),
]

IN_A_REPLAY = [
    bind("space", "app.pause(True)", "pause the replay", "pause"),
    bind("space", "app.pause(False)", "play on", "play"),
    bind("plus", "app.speed(2)", "replay faster", "faster"),
    bind("minus", "app.speed(0.5)", "replay slower", "slower"),
]

MOVING = [
    bind("down,j", "step(1)", "next row"),
    bind("up,k", "step(-1)", "previous row"),
    bind("pagedown", "page(1)", "page down"),
    bind("pageup", "page(-1)", "page up"),
    bind("home,g", "first", "first row"),
    bind("end,G", "last", "last row"),
    bind("tab", "select", "choose the first row", "select"),
    bind("tab", "next_panel(1)", "next panel"),
    bind("shift+tab", "next_panel(-1)", "previous panel"),
    bind("slash", "search", "search this tab", "search"),
    bind("escape", "clear_search", "clear the search", "clear"),
    bind("escape", "app.leave_session", "go back to your session", "back to your session"),
    bind("escape", "let_go", "let go of the row"),
]

ANYWHERE = [
    *(
        bind(str(number), f"app.tab('{tab}')", f"open the {tab.title()} tab")
        for number, tab in enumerate(TABS, 1)
    ),
    bind("right", "app.next_tab(1)", "next tab"),
    bind("left", "app.next_tab(-1)", "previous tab"),
    bind("z", "app.zoom_from_strip", "zoom this pane, or unzoom it", "full HUD"),
    bind("z", "app.zoom_from_pane", "zoom this pane, or unzoom it", "zoom"),
    bind("z", "app.zoom", "zoom this pane, or unzoom it"),
    bind("t", "app.next_theme", "next theme"),
    bind("ctrl+p,colon", "app.command_palette", "find a command"),
    bind("question_mark", "app.help", "list the keys and marks", "help"),
    bind("q", "app.quit", "quit"),
]


def usual(*keys: str) -> list[Binding]:
    """A screen that binds a key loses its usual bindings, unless it lists these after its own."""
    return [binding for binding in (*ON_A_ROW, *MOVING) if binding.key in keys]
