"""The files of a review, under their folders."""

import os
from collections.abc import Sequence
from typing import NamedTuple

from hud.checkpoints.review.model import FileChange
from hud.ui.lines import Line, path_end, spread, width_of
from hud.ui.widgets.files import MARKS, size_of
from hud.ui.widgets.panel import Panel

_DEEPEST_INDENT = 4  # levels; the names need the rest


class Node(NamedTuple):
    name: str
    depth: int
    files: range  # those that it stands for
    is_folder: bool


class FileTree(Panel[Node]):
    title = "Files"
    files: Sequence[FileChange] = ()
    _rows_by_file: Sequence[int] = ()

    def load(self, files: Sequence[FileChange], nodes: list[Node]) -> None:
        self.files = files
        self._rows_by_file = [row for row, node in enumerate(nodes) if not node.is_folder]
        self.replace(nodes)

    def go_to_file(self, file: int) -> None:
        self.place(self._rows_by_file[file], self.top)

    def subtitle(self) -> Line:
        reviewed = len([file for file in self.files if file.reviewed])
        if not reviewed:
            return []
        return [(f"{reviewed:,} of {len(self.files):,} reviewed", "muted")]

    def lead(self, item: Node, width: int) -> Line:
        indent = "  " * min(item.depth, _DEEPEST_INDENT)
        if item.is_folder:
            return [(indent + path_end(item.name + "/", width - len(indent)), "muted")]
        file = self.files[item.files.start]
        size = size_of(file.change)
        mark = ("✓ ", "good") if file.reviewed else MARKS[file.status]
        style = "muted" if file.reviewed else ""
        if item is self.selected:
            style += " bold"
        name = path_end(item.name, width - len(indent) - width_of(size) - 3)
        return spread([(indent, ""), mark, (name, style)], size, width)


def nodes_of(files: Sequence[FileChange]) -> list[Node]:
    """`files` are in a tree's order. A folder that holds only another shares its row."""
    nodes: list[Node] = []
    pending = [Node("", -1, range(len(files)), is_folder=True)]
    prefixes = [0]
    while pending:
        node = pending.pop()
        skipped = prefixes.pop()
        if node.depth >= 0:
            nodes.append(node)
        if node.is_folder:
            for child in reversed(_children(files, node, skipped)):
                pending.append(child)
                prefixes.append(skipped + len(child.name) + 1)
    return nodes


def _children(files: Sequence[FileChange], folder: Node, skipped: int) -> list[Node]:
    """`skipped` is the length of the folder's own path, with its slash."""
    children = []
    start = folder.files.start
    while start < folder.files.stop:
        path = files[start].path[skipped:]
        name, slash, _ = path.partition("/")
        end = start + 1
        if slash:
            while end < folder.files.stop and files[end].path.startswith(name + "/", skipped):
                end += 1
            last = files[end - 1].path[skipped:]
            name = os.path.commonpath([os.path.dirname(path), os.path.dirname(last)])
        children.append(Node(name, folder.depth + 1, range(start, end), is_folder=bool(slash)))
        start = end
    return children
