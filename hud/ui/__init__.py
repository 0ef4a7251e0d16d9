"""The HUD itself. Nothing is loaded until it is shown, and a tab only once it is chosen."""

import gc
import os
from typing import TYPE_CHECKING

from hud.base.errors import HudError

if TYPE_CHECKING:
    from hud.ui.settings import UiSettings
    from hud.ui.sources import Source


def show(session: str | None = None, pid: int | None = None, tab: str | None = None) -> int:
    """Show the session of that whole id, or follow an agent's process, or else this project."""
    gc.disable()  # until `run` has loaded the rest
    from hud.ui.sources import Live

    if pid is not None and pid <= 0:
        raise HudError(f"--pid {pid} is no process id")
    return run(Live(session, pid), load_settings(), tab)


def has_terminal() -> bool:
    return os.isatty(0) and os.isatty(2)  # Textual draws on stderr


def load_settings() -> "UiSettings":
    from hud.base import config
    from hud.ui.settings import UiSettings

    return config.load("ui", UiSettings)


def run(source: "Source", settings: "UiSettings", tab: str | None = None) -> int:
    if not has_terminal():
        raise HudError("the HUD needs a terminal; `hud report` prints a session as text")
    for name in ("COLUMNS", "LINES"):  # exported by a shell, they tell of its window and not of this pane
        os.environ.pop(name, None)
    gc.disable()  # modules are never garbage, and searching them for it delays the first paint
    from hud.ui.app import HudApp

    app = HudApp(source, settings, tab)
    gc.freeze()
    gc.enable()
    try:
        app.run(mouse=settings.mouse)
    finally:
        _let_go_of_sessions()
    return app.return_code or 0


def _let_go_of_sessions() -> None:
    from hud.services import past

    past.let_go()
