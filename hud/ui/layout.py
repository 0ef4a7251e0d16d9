"""Shares out rows and columns."""

from collections.abc import Sequence
from typing import Any

from textual.geometry import Region

from hud.ui.board import Placement
from hud.ui.panel import Panel

WIDE = 100  # columns from which panels stand side by side


def halves(region: Region, left_share: float) -> tuple[Region, Region]:
    left, right = region.split_vertical(int(region.width * left_share))
    return left, right.shrink((0, 0, 0, 1))


def above(upper: Panel[Any], lower: Panel[Any], region: Region, share: float) -> list[Placement]:
    """The upper one gets the rows that it wants, up to that share."""
    top, rest = region.split_horizontal(min(upper.height_wanted(region.width), int(region.height * share)))
    return [(upper, top), (lower, rest.shrink((rest.height > 4, 0, 0, 0)))]


def stack(panels: Sequence[Panel[Any]], region: Region, main: Panel[Any]) -> list[Placement]:
    """One above the other. `main` gets what is left over, so the rest stay put while it grows.

    Where rows are short, each panel gets its heading and a row, and the others then take turns with `main`.
    """
    gap = int(region.height >= 7 * len(panels))
    spare = region.height - gap * (len(panels) - 1)
    wanted = {
        panel: region.height if panel is main else panel.height_wanted(region.width) for panel in panels
    }
    heights = dict.fromkeys(panels, 0)
    turns = [*panels, *panels]
    while spare > 0:
        for panel in turns:
            if spare > 0 and heights[panel] < wanted[panel]:
                heights[panel] += 1
                spare -= 1
        turns = [main, *panels]
    placed, y = [], region.y
    for panel, height in heights.items():
        placed.append((panel, Region(region.x, y, region.width, height)))
        y += height + gap * bool(height)
    return placed
