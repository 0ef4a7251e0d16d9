"""What the HUD takes of the room that it shares with the agent: columns at its side, or a strip under it."""

from typing import Literal, NamedTuple

from hud.base.errors import HudError
from hud.pane.settings import BORDER, MIN_WIDTH, Settings

Edge = Literal["right", "left", "bottom"]

_DIRECTIONS = {"right": "right", "left": "left", "bottom": "down"}
_WAY_BACK = {"right": "left", "left": "right", "bottom": "up"}


class Size(NamedTuple):
    columns: int
    rows: int


class Shape(NamedTuple):
    edge: Edge
    cells: int  # columns at a side, rows at the bottom

    @property
    def is_strip(self) -> bool:
        return self.edge == "bottom"

    @property
    def direction(self) -> str:
        """From the agent to the HUD."""
        return _DIRECTIONS[self.edge]

    @property
    def way_back(self) -> str:
        return _WAY_BACK[self.edge]

    def across(self, size: Size) -> int:
        """The measure of that size that the HUD takes its cells from."""
        return size.rows if self.is_strip else size.columns


class NoRoom(HudError):
    """Neither a side pane nor a strip fits."""


def shape_for(room: Size, settings: Settings) -> Shape:
    if room.columns >= settings.columns_needed:
        return Shape(settings.side, settings.width)
    needed = f"{settings.columns_needed} columns"
    if settings.strip_height:
        rows_needed = settings.min_agent_height + BORDER + settings.strip_height
        if room.rows >= rows_needed and room.columns >= MIN_WIDTH:
            return Shape("bottom", settings.strip_height)
        needed += f" or {MIN_WIDTH}x{rows_needed}"
    raise NoRoom(f"the HUD needs {needed} and has {room.columns}x{room.rows}")
