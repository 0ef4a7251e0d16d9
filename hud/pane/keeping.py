"""Decides where the HUD belongs after its size has changed.

No terminal says who changed a layout, so that is judged from the layout before and the layout after.
"""

from typing import NamedTuple

from hud.pane.layout import Box, Layout
from hud.pane.settings import BORDER, Settings
from hud.pane.shape import NoRoom, Shape, shape_for

_SQUEEZED = Shape("bottom", 1)  # where nothing fits, the agent comes first


class Memory(NamedTuple):
    agent_pane: str
    settings: Settings  # with the sizes that the user has given the HUD since
    shape: Shape
    layout: Layout | None = None  # as we last left it; panes may since have changed unseen
    undone: Box | None = None  # where the HUD was before we last moved it back for no known cause
    is_moved_by_user: bool = False


class Plan(NamedTuple):
    memory: Memory  # its shape is the one to take
    resize: bool = False
    move: bool = False
    to_window_edge: bool = False  # and not just to the agent's


class Company(NamedTuple):
    """What the other panes of the window are."""

    has_new_pane: bool  # so new that whoever made it may still be arranging the window
    has_other_hud: bool


def plan(memory: Memory, now: Layout, company: Company) -> Plan:
    before = memory.layout
    if memory.is_moved_by_user:
        return Plan(memory)
    if before is None or before.size != now.size:
        return _refit(memory, now, company)
    edge = memory.shape.edge
    # Two HUDs can't both have the whole of an edge.
    spanned_window = before.hud_spans_window(edge) and not company.has_other_hud
    has_cause = company.has_new_pane or _traded_room_with_a_pane(before, now)
    is_resized = memory.shape.across(now.hud.size) != memory.shape.across(before.hud.size)
    is_displaced = not now.hud_is_at(edge) or (spanned_window and not now.hud_spans_window(edge))
    if is_displaced or (is_resized and now.is_spread_evenly(memory.shape)):
        if has_cause:
            return Plan(memory._replace(undone=None), move=True, to_window_edge=spanned_window)
        if not now.others or now.hud == memory.undone:  # nothing else to arrange, or the user insists
            return Plan(memory._replace(is_moved_by_user=True))
        return Plan(memory._replace(undone=now.hud), move=True, to_window_edge=spanned_window)
    if not is_resized:
        return Plan(memory)
    if has_cause:
        return Plan(memory, resize=True)
    return Plan(_with_users_size(memory, now))


def _refit(memory: Memory, now: Layout, company: Company) -> Plan:
    """For a window of another size, which may call for the other shape."""
    edge = memory.shape.edge
    room = now.shared_room()
    to_window_edge = room is None and now.hud_spans_window(edge) and not company.has_other_hud
    if to_window_edge:
        room = now.size
    shape = memory.shape
    if room is not None:
        try:
            shape = shape_for(room, memory.settings)
        except NoRoom:
            if not memory.settings.strip_height:
                return Plan(memory)
            shape = _SQUEEZED
    memory = memory._replace(shape=shape)
    if not now.hud_is_at(shape.edge):
        return Plan(memory, move=True, to_window_edge=to_window_edge)
    return Plan(memory, resize=shape.across(now.hud.size) != shape.cells)


def _traded_room_with_a_pane(before: Layout, now: Layout) -> bool:
    """Whether a pane was split off the HUD, or closed and left its room to it."""
    opened = [box for pane, box in now.others.items() if pane not in before.others]
    closed = [box for pane, box in before.others.items() if pane not in now.others]
    return any(map(before.hud.contains, opened)) or any(map(now.hud.contains, closed))


def _with_users_size(memory: Memory, now: Layout) -> Memory:
    """What the user left the agent counts as enough for it, or the next refit would take the size back."""
    shape = memory.shape._replace(cells=memory.shape.across(now.hud.size))
    room = now.shared_room() or now.size
    left_over = shape.across(room) - BORDER - shape.cells
    settings = memory.settings
    if shape.is_strip:
        least = min(settings.min_agent_height, left_over)
        settings = settings._replace(strip_height=shape.cells, min_agent_height=least)
    else:
        least = min(settings.min_agent_width, left_over)
        settings = settings._replace(width=shape.cells, min_agent_width=least)
    return memory._replace(shape=shape, settings=settings)
