"""A restore in words, the same for the command and the HUD. All of it is safe to print."""

import os
import shlex
import time
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress

from hud.base.text import age, plural, printable
from hud.checkpoints.log import Log
from hud.checkpoints.model import Plan, Restored, Step

MAX_LINES = 40
_DONE = {"overwrite": "overwritten", "create": "created", "remove": "removed", "chmod": "with a new mode"}


def preview(plan: Plan) -> str:
    target = plan.target
    when = age(time.time() - target.at)
    what = f"checkpoint {target.id} ({target.title}, {'just now' if when == 'now' else f'{when} ago'})"
    if plan.steps:
        lines = [f"Restore {some(plan.paths) if plan.paths else plan.project} to {what}:"]
        # Removals first: they are what a long list must not hide.
        steps = sorted(plan.steps, key=lambda step: step.action != "remove")
        lines += _rows([f"{step.action:<9}  {step.path}" for step in steps])
        if len(steps) > MAX_LINES:
            lines.append(f"In all: {_tally(steps)}.")
    else:
        lines = [f"Nothing to restore from {what}{'' if plan.left else ': the files match it'}."]
    if plan.left:
        lines += ["Left as they are:", *_rows([f"{path}: {reason}" for path, reason in plan.left])]
    if plan.not_held:
        not_held = sorted(plan.not_held, key=lambda left: left.reason == "ignored")
        lines.append("Not in the checkpoint, so it can't bring them back:")
        lines += _rows([f"{path} ({reason})" for path, reason in not_held])
    lines += [f"Warning: {warning}." for warning in plan.warnings]
    if plan.steps:
        lines.append("A safety checkpoint is taken first. The index, HEAD and the stash stay as they are.")
    return _safe(lines)


def outcome(restored: Restored) -> str:
    start = "Partly restored" if restored.failed else "Restored"
    left = f"; {restored.left:,} left alone" if restored.left else ""
    lines = [f"{start} checkpoint {restored.target}: {_tally(restored.done)}{left}."]
    if restored.failed:
        lines += ["Not restored:", *_rows([f"{path}: {reason}" for path, reason in restored.failed])]
    return _safe([*lines, f"To undo: {restored.undo}"])


def interrupted_restore(project: str) -> str:
    """How to finish or undo a restore that was cut short; empty if there is none."""
    restore = Log.of(project).restore
    if restore is None or restore.finished:
        return ""
    return _safe(
        [
            f"A restore of checkpoint {restore.target} has not finished.",
            f"  To finish it: {restore_command(project, restore.target, restore.paths)}",
            f"  To undo it:   {restore_command(project, restore.safety, restore.undo_paths)}",
        ]
    )


def restore_command(project: str, number: int, paths: Sequence[str]) -> str:
    """As it would be typed in the current directory."""
    here = project
    with suppress(FileNotFoundError):
        if (os.getcwd() + "/").startswith(project + "/"):
            here = os.getcwd()
    words = [os.path.relpath(os.path.join(project, path), here) for path in paths]
    if any(word.startswith("-") for word in words):
        words.insert(0, "--")
    return " ".join(["hud checkpoint restore", str(number), *map(_shell_word, words)])


def some(paths: Sequence[str]) -> str:
    return ", ".join(paths[:5]) + (f" and {len(paths) - 5:,} more" if len(paths) > 5 else "")


def _shell_word(word: str) -> str:
    if word.isprintable():
        return shlex.quote(word)
    return (
        "$'"
        + "".join(chr(b) if chr(b).isalnum() and b < 128 else f"\\{b:03o}" for b in os.fsencode(word))
        + "'"
    )


def _tally(steps: Sequence[Step]) -> str:
    counts: Counter[str] = Counter(step.action for step in steps)
    parts = [f"{plural(counts[action], 'file')} {word}" for action, word in _DONE.items() if counts[action]]
    return ", ".join(parts) or "no file changed"


def _rows(rows: list[str]) -> list[str]:
    more = [f"… and {len(rows) - MAX_LINES:,} more"] if len(rows) > MAX_LINES else []
    return [f"  {row}" for row in rows[:MAX_LINES] + more]


def _safe(lines: list[str]) -> str:
    return "\n".join(printable(line.replace("\n", "␊")) for line in lines)
