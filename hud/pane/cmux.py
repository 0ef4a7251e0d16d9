"""cmux, through its socket's methods. It calls a terminal a surface, and closes one whose command ends."""

import json
import os
import shlex

from hud.pane.place import Place, output_of, size_of
from hud.pane.settings import Settings
from hud.pane.shape import shape_for


def locate(tty: str) -> Place | None:
    surface = os.environ.get("CMUX_SURFACE_ID")
    # An editor that was started from a surface passes on its id, but names itself here.
    if not surface or not tty or os.environ.get("TERM_PROGRAM") != "ghostty":
        return None
    size = size_of(tty)
    return Place("cmux", os.environ.get("CMUX_SOCKET_PATH", ""), surface, size.columns, tty, rows=size.rows)


def split(place: Place, settings: Settings, directory: str, command: list[str]) -> None:
    shape = shape_for(place.size, settings)
    share = shape.cells / shape.across(place.size)
    divider = share if shape.edge == "left" else 1 - share
    _call(
        place,
        "surface.split",
        direction=shape.direction,
        initial_divider_position=round(divider, 3),
        working_directory=directory,
        initial_command=shlex.join(command),
        focus=False,
    )


def focus(place: Place) -> bool:
    _call(place, "surface.focus")
    return True


def toggle_zoom(place: Place) -> bool:
    """Only its own key can."""
    return False


def _call(place: Place, method: str, **parameters: object) -> None:
    """It names no workspace, as the surface may have been moved to another since its variables were set."""
    program = os.environ.get("CMUX_BUNDLED_CLI_PATH") or "cmux"  # other programs have that name too
    socket = ["--socket", place.server] if place.server else []
    output_of(program, *socket, "rpc", method, json.dumps({"surface_id": place.pane, **parameters}))
