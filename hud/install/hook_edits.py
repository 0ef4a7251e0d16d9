"""Adds and removes hud's entries in the `hooks` table of a settings document."""

from collections.abc import Callable, Container
from typing import NamedTuple

from hud.base import own_hooks
from hud.install.json_text import JsonText, Place
from hud.install.plan import Group


class Entry(NamedTuple):
    """One of hud's hooks in a document."""

    name: str
    event: str
    group: int
    position: int

    @property
    def place(self) -> Place:
        return ("hooks", self.event, self.group, "hooks", self.position)


def own_entries(document: JsonText) -> list[Entry]:
    table = document.get(("hooks",))
    return [
        Entry(name, event, group, position)
        for event in (table if isinstance(table, dict) else ())
        for group in _indexes(document, ("hooks", event))
        for position in _indexes(document, ("hooks", event, group, "hooks"))
        if isinstance(command := document.get(("hooks", event, group, "hooks", position, "command")), str)
        and (name := own_hooks.name_of(command))
    ]


def add(document: JsonText, table: dict[str, list[Group]]) -> None:
    """Update our entries where they stand and append the missing ones, so that no hook moves."""
    present = {(entry.event, entry.name): entry for entry in own_entries(document)}
    if document.get(("hooks",)) is None:
        document.append((), table, "hooks")
        return
    for event, groups in table.items():
        if document.get(("hooks", event)) is None:
            document.append(("hooks",), groups, event)
            continue
        for group in groups:
            [hook] = group["hooks"]
            entry = present.get((event, own_hooks.name_of(hook["command"]) or ""))
            if entry is None:
                document.append(("hooks", event), group)
            elif (updated := document.get(entry.place) | hook) != document.get(entry.place):
                document.replace(entry.place, updated)


def remove(document: JsonText, names: Container[str], pinned: Callable[[str], set[int]]) -> int:
    """Take out our entries with these names, and return how many empty groups stay behind.

    A group stays, emptied, when a later one is `pinned`: the client would distrust that one if it moved.
    """
    placeholders = 0
    for entry in reversed(own_entries(document)):
        if entry.name not in names:
            continue
        group = entry.place[:3]
        later = range(entry.group + 1, len(document.get(group[:2])))
        if len(document.get((*group, "hooks"))) > 1:
            document.remove(entry.place)
        elif pinned(entry.event).intersection(later):
            document.replace(group, {"hooks": []})
            placeholders += 1
        else:
            document.remove(group)
    return placeholders


def _indexes(document: JsonText, place: Place) -> range:
    value = document.get(place)
    return range(len(value) if isinstance(value, list) else 0)
