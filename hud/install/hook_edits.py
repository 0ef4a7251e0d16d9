"""Adds and removes hud's entries in the `hooks` table of a settings document."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from hud.base import own_hooks
from hud.install.json_text import TOP, JsonText, Place
from hud.install.plan import Table

HOOKS: Place = ("hooks",)


class Entry(NamedTuple):
    """One of hud's hooks in a document."""

    name: str
    event: str
    group: int  # in the event's list
    position: int  # in the group
    command: str

    @property
    def group_place(self) -> Place:
        return (*HOOKS, self.event, self.group)

    @property
    def place(self) -> Place:
        return (*self.group_place, "hooks", self.position)


def own_entries(document: JsonText) -> list[Entry]:
    """In the file's order."""
    table = document.get(HOOKS)
    if not isinstance(table, dict):
        return []
    entries: list[Entry] = []
    for event in table:
        for group in _indexes(document, (*HOOKS, event)):
            entries.extend(_own_entries_in_group(document, event, group))
    return entries


def add(document: JsonText, table: Table, keeps_command: Callable[[Entry], bool]) -> None:
    """Update our entries where they stand and append the missing ones, so that no hook moves."""
    if document.get(HOOKS) is None:
        document.append(TOP, table, "hooks")
        return
    present = {(entry.event, entry.name): entry for entry in own_entries(document)}
    for event, groups in table.items():
        if document.get((*HOOKS, event)) is None:
            document.append(HOOKS, groups, event)
            continue
        for group in groups:
            [hook] = group["hooks"]
            name = own_hooks.name_of(hook["command"]) or ""
            if entry := present.get((event, name)):
                _update(document, entry, hook, keeps_command(entry))
            else:
                document.append((*HOOKS, event), group)


def remove(document: JsonText, entries: Sequence[Entry], pinned_groups: Callable[[str], set[int]]) -> int:
    """Take out these entries, given in the file's order, and return how many empty groups stay behind.

    A group stays, emptied, when a later one is pinned: the client would distrust that one if it moved.
    """
    placeholders = 0
    for entry in reversed(entries):
        hooks_in_group = document.get((*entry.group_place, "hooks"))
        groups = document.get((*HOOKS, entry.event))
        later_groups = range(entry.group + 1, len(groups))
        if len(hooks_in_group) > 1:
            document.remove(entry.place)
        elif pinned_groups(entry.event).intersection(later_groups):
            document.replace(entry.group_place, {"hooks": []})
            placeholders += 1
        else:
            document.remove(entry.group_place)
    return placeholders


def _own_entries_in_group(document: JsonText, event: str, group: int) -> Iterator[Entry]:
    hooks = (*HOOKS, event, group, "hooks")
    for position in _indexes(document, hooks):
        command = document.get((*hooks, position, "command"))
        if not isinstance(command, str):
            continue
        if name := own_hooks.name_of(command):
            yield Entry(name, event, group, position, command)


def _update(document: JsonText, entry: Entry, hook: dict[str, Any], keeps_command: bool) -> None:
    """Fields that the user has added stay."""
    written = document.get(entry.place)
    updated = written | hook
    if keeps_command:
        updated["command"] = entry.command
    if updated != written:
        document.replace(entry.place, updated)


def _indexes(document: JsonText, place: Place) -> range:
    value = document.get(place)
    if not isinstance(value, list):
        return range(0)
    return range(len(value))
