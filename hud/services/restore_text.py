"""A restore or a revert in words, the same for the command and the HUD. All of it is safe to print."""

import time
from collections import Counter
from collections.abc import Iterable, Sequence

from hud.base.text import age, plural
from hud.checkpoints import Checkpoint, messages
from hud.checkpoints.restore import NotRestored, RestorePlan, RestoreResult, Revert, Step

MAX_ROWS = 40  # of one list, so that the question stays near the top of the preview
NO_DIFF = "The diff is too long to show, or can't be read."

_WHEN_DONE = {
    "overwrite": "overwritten",
    "create": "created",
    "remove": "removed",
    "chmod": "with a new mode",
}
_NOT_THE_AGENTS = {"user": "your own edits", "restore": "a restore", "unknown": "edits of an unknown author"}
# Tools make these again, so nobody wants to hear that a restore can't.
_CACHES = frozenset(
    """__pycache__ .pytest_cache .mypy_cache .ruff_cache .import_linter_cache .hypothesis .tox .nox .venv
    node_modules .cache .parcel-cache .sass-cache .turbo .next .nuxt .svelte-kit .vite .gradle .eslintcache
    .stylelintcache .dart_tool .zig-cache .ccls-cache .DS_Store""".split()
)
_CACHE_ENDINGS = (".pyc", ".pyo", ".tsbuildinfo", ".egg-info/")


def preview(plan: RestorePlan) -> str:
    lines = plan.interrupted.splitlines()
    lines += _what_would_change(plan)
    if plan.dropped:
        lines.append("This drops later changes:")
        lines += _rows([_dropped_row(checkpoint) for checkpoint in plan.dropped])
    if plan.left:
        lines.append("Left as they are:")
        lines += _rows_with_reasons(plan.left)
    if not_held := [each for each in plan.not_held if not _is_a_cache(each)]:
        ignored_last = sorted(not_held, key=lambda each: each.reason == "ignored")
        lines.append("Not in the checkpoint, so it can't bring them back:")
        lines += _rows([f"{each.path} ({each.reason})" for each in ignored_last])
    lines += [f"Warning: {warning}." for warning in plan.warnings]
    if plan.steps:
        lines.append("A safety checkpoint is taken first. The index, HEAD and the stash stay as they are.")
    return messages.printable_lines(lines)


def outcome(result: RestoreResult) -> str:
    verb = "reverted" if result.reverted else "restored"
    opening = f"Partly {verb}" if result.failed else verb.capitalize()
    subject = result.reverted or f"checkpoint {result.target}"
    counts = _tally(result.done)
    if result.left:
        counts += f"; {result.left:,} left alone"
    lines = [f"{opening} {subject}: {counts}."]
    if result.failed:
        lines.append(f"Not {verb}:")
        lines += _rows_with_reasons(result.failed)
    lines.append(f"To undo: {result.undo}")
    return messages.printable_lines(lines)


def _what_would_change(plan: RestorePlan) -> list[str]:
    if plan.revert:
        return _what_would_be_reverted(plan, plan.revert)
    target = _describe(plan.target)
    if not plan.steps:
        if plan.left:
            return [f"Nothing to restore from {target}."]
        return [f"Nothing to restore from {target}: the files match it."]
    subject = messages.first_few(plan.paths) if plan.paths else plan.project
    return [f"Restore {subject} to {target}:", *_step_rows(plan.steps)]


def _what_would_be_reverted(plan: RestorePlan, revert: Revert) -> list[str]:
    if revert.conflicts:
        rows = _rows([f"{each.path} {each.reason}" for each in revert.conflicts])
        return [f"Can't revert {revert.subject}, as that conflicts with later changes:", *rows]
    if not plan.steps:
        return [f"Nothing to revert: the files hold nothing of {revert.subject}."]
    return [f"Revert {revert.subject}, and keep all other changes:", *_step_rows(plan.steps)]


def _step_rows(steps: Sequence[Step]) -> list[str]:
    # Removals are what a long list must not hide.
    removals_first = sorted(steps, key=lambda step: step.action != "remove")
    lines = _rows([f"{step.action:<9}  {step.path}" for step in removals_first])
    if len(steps) > MAX_ROWS:
        lines.append(f"In all: {_tally(steps)}.")
    return lines


def _dropped_row(checkpoint: Checkpoint) -> str:
    if checkpoint.author == "agent":
        return f"#{checkpoint.id} {checkpoint.title}"
    return f"#{checkpoint.id} {_NOT_THE_AGENTS[checkpoint.author]}"


def _is_a_cache(left_out: NotRestored) -> bool:
    if left_out.reason != "ignored":
        return False
    return left_out.path.endswith(_CACHE_ENDINGS) or not _CACHES.isdisjoint(left_out.path.split("/"))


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
