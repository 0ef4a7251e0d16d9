"""A restore in words, the same for the command and the HUD. All of it is safe to print."""

import time
from collections import Counter
from collections.abc import Iterable, Sequence

from hud.base.text import age, plural
from hud.checkpoints import Checkpoint, messages
from hud.checkpoints.restore import NotRestored, RestorePlan, RestoreResult, Step

MAX_ROWS = 40  # of one list, so that the question stays near the top of the preview

_WHEN_DONE = {
    "overwrite": "overwritten",
    "create": "created",
    "remove": "removed",
    "chmod": "with a new mode",
}


def preview(plan: RestorePlan) -> str:
    lines = plan.interrupted.splitlines()
    lines += _what_would_change(plan)
    if plan.left:
        lines.append("Left as they are:")
        lines += _rows_with_reasons(plan.left)
    if plan.not_held:
        ignored_last = sorted(plan.not_held, key=lambda each: each.reason == "ignored")
        lines.append("Not in the checkpoint, so it can't bring them back:")
        lines += _rows([f"{each.path} ({each.reason})" for each in ignored_last])
    lines += [f"Warning: {warning}." for warning in plan.warnings]
    if plan.steps:
        lines.append("A safety checkpoint is taken first. The index, HEAD and the stash stay as they are.")
    return messages.printable_lines(lines)


def outcome(result: RestoreResult) -> str:
    verb = "Partly restored" if result.failed else "Restored"
    counts = _tally(result.done)
    if result.left:
        counts += f"; {result.left:,} left alone"
    lines = [f"{verb} checkpoint {result.target}: {counts}."]
    if result.failed:
        lines.append("Not restored:")
        lines += _rows_with_reasons(result.failed)
    lines.append(f"To undo: {result.undo}")
    return messages.printable_lines(lines)


def _what_would_change(plan: RestorePlan) -> list[str]:
    target = _describe(plan.target)
    if not plan.steps:
        if plan.left:
            return [f"Nothing to restore from {target}."]
        return [f"Nothing to restore from {target}: the files match it."]
    subject = messages.first_few(plan.paths) if plan.paths else plan.project
    # Removals are what a long list must not hide.
    removals_first = sorted(plan.steps, key=lambda step: step.action != "remove")
    lines = [f"Restore {subject} to {target}:"]
    lines += _rows([f"{step.action:<9}  {step.path}" for step in removals_first])
    if len(plan.steps) > MAX_ROWS:
        lines.append(f"In all: {_tally(plan.steps)}.")
    return lines


def _describe(checkpoint: Checkpoint) -> str:
    elapsed = age(time.time() - checkpoint.at)
    when = "just now" if elapsed == "now" else f"{elapsed} ago"
    return f"checkpoint {checkpoint.id} ({checkpoint.title}, {when})"


def _tally(steps: Sequence[Step]) -> str:
    counts: Counter[str] = Counter(step.action for step in steps)
    parts = []
    for action, done in _WHEN_DONE.items():
        if counts[action]:
            parts.append(f"{plural(counts[action], 'file')} {done}")
    return ", ".join(parts) or "no file changed"


def _rows_with_reasons(files: Iterable[NotRestored]) -> list[str]:
    return _rows([f"{file.path}: {file.reason}" for file in files])


def _rows(rows: list[str]) -> list[str]:
    shown = rows[:MAX_ROWS]
    if len(rows) > MAX_ROWS:
        shown.append(f"… and {len(rows) - MAX_ROWS:,} more")
    return [f"  {row}" for row in shown]
