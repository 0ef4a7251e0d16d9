"""Lint, types and tests, on one line."""

from hud.state.model import Check
from hud.ui.lines import Line, first_that_fits, joined
from hud.ui.snapshot import Snapshot
from hud.ui.widgets.panel import Panel

Results = dict[str, Check]

_LOOKS = {
    "passed": ("✓", "good"),
    "failed": ("✗", "bad"),
    "running": ("▶", "accent"),
    "stale": ("◌", "muted"),
    "skipped": ("○", "muted"),
    "timed out": ("!", "warn"),
    "crashed": ("!", "warn"),
}
_ORDER = {"lint": 0, "types": 1, "tests": 2}


def state_of(check: Check) -> tuple[str, str, str]:
    """Its word, mark and style."""
    status = check.result.status
    word = "stale" if check.stale and status != "skipped" else status.replace("_", " ")
    return word, *_LOOKS[word]


class Checks(Panel[Results]):
    def collect(self, snapshot: Snapshot) -> list[Results]:
        checks = snapshot.session.checks if snapshot.session else {}
        return [dict(sorted(checks.items(), key=lambda pair: _ORDER.get(pair[0], 3)))] if checks else []

    def lead(self, item: Results, width: int) -> Line:
        full, worded, marked = [], [], []
        for name, check in item.items():
            word, mark, style = state_of(check)
            count = f" ({check.result.count})" if word == "failed" and check.result.count else ""
            full.append([(f"{mark} ", style), (name, ""), (f" {word}{count}", style)])
            worded.append([(name, ""), (f" {word}", style)])
            marked.append([(f"{mark} ", style), (name, "")])
        return first_that_fits(width, joined(full, "   "), joined(full), joined(worded), joined(marked))
