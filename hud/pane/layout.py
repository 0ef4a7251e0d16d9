"""A window of panes, as rectangles of cells."""

from typing import NamedTuple

from hud.pane.settings import BORDER
from hud.pane.shape import Edge, Shape, Size

_TITLE_ROWS = 1  # a window may give its first or last row to the panes' titles


class Box(NamedTuple):
    left: int
    top: int
    columns: int
    rows: int

    @property
    def right(self) -> int:
        return self.left + self.columns

    @property
    def bottom(self) -> int:
        return self.top + self.rows

    @property
    def size(self) -> Size:
        return Size(self.columns, self.rows)

    def spans_columns_of(self, other: "Box") -> bool:
        return self.left <= other.left and other.right <= self.right

    def spans_rows_of(self, other: "Box") -> bool:
        return self.top <= other.top and other.bottom <= self.bottom

    def contains(self, other: "Box") -> bool:
        return self.spans_columns_of(other) and self.spans_rows_of(other)


class Layout(NamedTuple):
    size: Size
    hud: Box
    agent: Box
    others: dict[str, Box]  # by pane id

    def hud_is_at(self, edge: Edge) -> bool:
        """Whether the HUD runs along all of that edge of the agent, with or without panes between them."""
        if edge == "bottom":
            return self.hud.top > self.agent.top and self.hud.spans_columns_of(self.agent)
        is_on_the_left = self.hud.left < self.agent.left
        return is_on_the_left == (edge == "left") and self.hud.spans_rows_of(self.agent)

    def hud_spans_window(self, edge: Edge) -> bool:
        if edge == "bottom":
            return self.hud.columns == self.size.columns
        return self.hud.rows >= self.size.rows - _TITLE_ROWS

    def is_spread_evenly(self, shape: Shape) -> bool:
        """Whether three or more panes are as thick as each other, but for a remainder. No drag does that."""
        boxes = [self.hud, self.agent, *self.others.values()]
        cells = [shape.across(box.size) for box in boxes]
        return bool(self.others) and max(cells) - min(cells) < len(boxes)

    def shared_room(self) -> Size | None:
        """The rectangle that the HUD and the agent make up together, if they do."""
        hud = self.hud
        agent = self.agent
        columns = max(hud.right, agent.right) - min(hud.left, agent.left)
        rows = max(hud.bottom, agent.bottom) - min(hud.top, agent.top)
        side_by_side = rows == hud.rows == agent.rows and columns == hud.columns + BORDER + agent.columns
        stacked = columns == hud.columns == agent.columns and rows == hud.rows + BORDER + agent.rows
        if side_by_side or stacked:
            return Size(columns, rows)
        return None
