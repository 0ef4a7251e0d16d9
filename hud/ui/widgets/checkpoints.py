"""The project's checkpoints, newest first."""

from collections.abc import Sequence

from hud.base import text
from hud.checkpoints import Checkpoint
from hud.ui import figures
from hud.ui.lines import Line, flush_right, joined, spread
from hud.ui.snapshot import Snapshot
from hud.ui.widgets.panel import Panel

_NOT_THE_AGENT = {"user": ("you ", "warn"), "unknown": ("? ", "warn")}


class Checkpoints(Panel[Checkpoint]):
    title = "Checkpoints"
    empty = "None yet. One is taken around each turn."

    def collect(self, snapshot: Snapshot) -> Sequence[Checkpoint]:
        return snapshot.checkpoints

    def identity(self, item: Checkpoint) -> int:
        return item.id

    def lead(self, item: Checkpoint, width: int) -> Line:
        number = f"#{item.id}".ljust(len(str(self.items[0].id)) + 1)
        left = [(number, "accent"), (f" {figures.ago(item.at, self.snapshot.now):>3} ", "muted")]
        if item.files and item.author in _NOT_THE_AGENT:
            left.append(_NOT_THE_AGENT[item.author])
        if item.damage:
            left.append(("damaged ", "bad"))
        if item.late:
            left.append(("late ", "warn"))
        left.append((item.title, "" if item.moment == "stop" or item.name else "muted"))
        count = item.total_files if item.files is None else item.files
        files, lines = [(text.plural(count, "file"), "muted")], figures.line_counts(item)
        if width >= 60:
            right = [*files, *flush_right(lines, 11)]
        else:
            right = joined([[(f"{text.count(count)}f", "muted")] if lines else files, lines], " ")
        if any(checkpoint.checks for checkpoint in self.items):
            right += [(" ", ""), figures.verdict(item)]
        return spread(left, right, width)
