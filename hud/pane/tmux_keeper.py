"""Keeps the HUD's tmux pane in its place. Its memory is an option of that pane, and goes with it."""

import shlex
import time
from contextlib import suppress
from typing import NamedTuple

import msgspec
import psutil

from hud.pane import keeping
from hud.pane.keeping import Company, Memory, Plan
from hud.pane.layout import Box, Layout
from hud.pane.settings import BORDER, Settings
from hud.pane.shape import Shape, Size
from hud.pane.tmux_client import send

MEMORY_OPTION = "@hud_place"
NEW_PANE_SECONDS = 3
_TRIES = 3  # each is void if the layout changes under it
_SPLIT_FLAGS = {"right": "-dh", "left": "-dhb", "bottom": "-dv"}
_OVERTAKEN = "overtaken"

# Changes with the layout, the zoom and the focus. A layout starts with its checksum.
_STAMP = "#{=4:window_layout}-#{window_zoomed_flag}-#{pane_active}"
_PANE_FORMAT = (
    "#{pane_id} #{pane_left} #{pane_top} #{pane_width} #{pane_height} #{pane_pid} #{pane_active} "
    f"#{{window_width}} #{{window_height}} #{{window_zoomed_flag}} {_STAMP} #{{{MEMORY_OPTION}}}"
)


class _Pane(NamedTuple):
    id: str
    box: Box
    pid: int
    is_active: bool
    window: Size
    is_window_zoomed: bool
    stamp: str
    memory: str  # empty unless it is a HUD's


def split_options(shape: Shape) -> list[str]:
    return [_SPLIT_FLAGS[shape.edge], "-l", str(shape.cells)]


def begin(server: str, pane: str, agent_pane: str, shape: Shape, settings: Settings) -> None:
    _remember(server, pane, Memory(agent_pane, settings, shape))
    keep(server, pane)


def keep(server: str, pane: str) -> None:
    for _ in range(_TRIES):
        if _try_to_keep(server, pane):
            return


def leave_strip(server: str, pane: str) -> None:
    """A strip is no place for the focus: what is typed next is meant for the agent."""
    panes = _parse(send(server, _listing(pane)))
    memory = _memory_of(panes[pane])
    if memory and memory.shape.is_strip and memory.agent_pane in panes:
        send(server, ["select-pane", "-t", memory.agent_pane])


def _try_to_keep(server: str, pane: str) -> bool:
    panes = _parse(send(server, _listing(pane)))
    hud = panes[pane]
    memory = _memory_of(hud)
    if memory is None or hud.is_window_zoomed or memory.agent_pane not in panes:
        return True
    layout = _layout(panes, pane, memory.agent_pane)
    plan = keeping.plan(memory, layout, _company([panes[other] for other in layout.others]))
    if plan.move or plan.resize:
        script = " ; ".join(map(shlex.join, _commands(plan, hud, layout, list(panes))))
        is_unchanged = f"#{{==:{_STAMP},{hud.stamp}}}"
        guarded = ["if-shell", "-F", "-t", pane, is_unchanged, script, f"display-message -p {_OVERTAKEN}"]
        answer = send(server, guarded, _listing(pane))
        if answer.startswith(_OVERTAKEN):
            return False
        layout = _layout(_parse(answer), pane, memory.agent_pane)
    updated = plan.memory._replace(layout=layout)
    if updated != memory:
        _remember(server, pane, updated)
    return True


def _commands(plan: Plan, hud: _Pane, layout: Layout, order: list[str]) -> list[list[str]]:
    shape = plan.memory.shape
    agent_pane = plan.memory.agent_pane
    commands = []
    if plan.move:
        move = ["move-pane", _SPLIT_FLAGS[shape.edge], "-s", hud.id]
        if plan.to_window_edge:
            # Any target will do, and this one leaves the panes their numbers.
            offset = 1 if shape.edge == "left" else -1
            neighbour = order[(order.index(hud.id) + offset) % len(order)]
            move += ["-f", "-l", str(shape.cells), "-t", neighbour]
        else:
            move += ["-t", agent_pane]
        commands.append(move)
        if hud.is_active:  # a pane that moves loses the focus
            commands.append(["select-pane", "-t", hud.id])
    if plan.to_window_edge and not shape.is_strip and layout.agent.columns <= layout.size.columns // 2:
        # Every pane has just given up columns, and a narrow agent has none to spare.
        half_of_the_rest = (layout.size.columns - shape.cells - BORDER) // 2
        columns = min(layout.agent.columns, half_of_the_rest)
        commands.append(["resize-pane", "-t", agent_pane, "-x", str(columns)])
    axis = "-y" if shape.is_strip else "-x"
    commands.append(["resize-pane", "-t", hud.id, axis, str(shape.cells)])
    return commands


def _listing(pane: str) -> list[str]:
    return ["list-panes", "-t", pane, "-F", _PANE_FORMAT]


def _parse(listing: str) -> dict[str, _Pane]:
    panes = {}
    for line in listing.splitlines():
        pane, left, top, columns, rows, pid, active, width, height, zoomed, stamp, *memory = line.split()
        panes[pane] = _Pane(
            id=pane,
            box=Box(int(left), int(top), int(columns), int(rows)),
            pid=int(pid),
            is_active=active == "1",
            window=Size(int(width), int(height)),
            is_window_zoomed=zoomed == "1",
            stamp=stamp,
            memory="".join(memory),
        )
    return panes


def _layout(panes: dict[str, _Pane], hud: str, agent: str) -> Layout:
    others = {pane.id: pane.box for pane in panes.values() if pane.id not in (hud, agent)}
    return Layout(panes[hud].window, panes[hud].box, panes[agent].box, others)


def _company(others: list[_Pane]) -> Company:
    return Company(has_new_pane=any(map(_is_new, others)), has_other_hud=any(pane.memory for pane in others))


def _is_new(pane: _Pane) -> bool:
    with suppress(psutil.Error):
        return bool(time.time() - psutil.Process(pane.pid).create_time() < NEW_PANE_SECONDS)
    return False


def _memory_of(pane: _Pane) -> Memory | None:
    if not pane.memory:
        return None
    return msgspec.json.decode(pane.memory, type=Memory)


def _remember(server: str, pane: str, memory: Memory) -> None:
    send(server, ["set-option", "-p", "-t", pane, MEMORY_OPTION, msgspec.json.encode(memory).decode()])
