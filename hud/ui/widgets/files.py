"""The files that one checkpoint changed."""

from typing import NamedTuple

from hud.checkpoints import Change, Checkpoint
from hud.ui import figures
from hud.ui.lines import Line, path_end, spread, width_of
from hud.ui.widgets.panel import Panel

MARKS = {
    "added": ("A ", "good"),
    "modified": ("M ", "accent"),
    "deleted": ("D ", "bad"),
    "mode": ("P ", "muted"),
}
_WHOSE = {
    "agent": "changed by the agent",
    "user": "changed by you",
    "restore": "changed by a restore",
    "unknown": "author unknown",
}


class ChangedFile(NamedTuple):
    checkpoint: Checkpoint
    change: Change


def change_line(change: Change) -> Line:
    return [MARKS[change.status], (f"{change.path}  ", ""), *size_of(change)]


def size_of(change: Change) -> Line:
    if change.status == "mode":
        return [("mode", "muted")]
    return [("binary", "muted")] if change.added is None else figures.line_counts(change)


class Files(Panel[ChangedFile]):
    title = "Files"
    checkpoint: Checkpoint | None = None

    def subtitle(self) -> Line:
        if self.checkpoint is None or not self.items:
            return []
        return [(f"#{self.checkpoint.id}, {_WHOSE[self.checkpoint.author]}", "muted")]

    def lead(self, item: ChangedFile, width: int) -> Line:
        size = size_of(item.change)
        name = path_end(item.change.path, width - width_of(size) - 3)
        return spread([MARKS[item.change.status], (name, "")], size, width)
