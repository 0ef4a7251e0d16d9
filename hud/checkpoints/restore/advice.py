"""The commands that finish or undo a restore. They are safe to print, and to paste into a shell."""

import os
import shlex
from collections.abc import Sequence
from contextlib import suppress

from hud.checkpoints import messages
from hud.checkpoints.log import Log, Restore


def interrupted_restore(project: str) -> str:
    """How to finish or undo a restore that was cut short; empty if there is none."""
    log = Log.of(project)
    restore = log.unfinished_restore()
    if restore is None:
        return ""
    if restore.is_revert:
        return _interrupted_revert(project, restore, log.reverts.get(restore.safety, []))
    lines = [
        f"A restore of checkpoint {restore.target} has not finished.",
        f"  To finish it: {restore_command(project, restore.target, restore.paths)}",
        f"  To undo it:   {restore_command(project, restore.safety, restore.undo_paths)}",
    ]
    return messages.printable_lines(lines)


def _interrupted_revert(project: str, restore: Restore, ids: list[int]) -> str:
    lines = ["A revert has not finished."]
    if ids:  # the files that it has been through merge to themselves
        action = "revert --turn" if len(ids) > 1 else "revert"
        lines.append(f"  To finish it: {restore_command(project, ids[-1], restore.paths, action)}")
    lines.append(f"  To undo it:   {restore_command(project, restore.safety, restore.undo_paths)}")
    return messages.printable_lines(lines)


def restore_command(project: str, id: int, paths: Sequence[str], action: str = "restore") -> str:
    """As it would be typed in the current directory, or else at the top of the project."""
    here = project
    with suppress(FileNotFoundError):
        if (os.getcwd() + "/").startswith(project + "/"):
            here = os.getcwd()
    words = [os.path.relpath(os.path.join(project, path), here) for path in paths]
    if any(word.startswith("-") for word in words):
        words.insert(0, "--")
    return " ".join(["hud checkpoint", action, str(id), *map(_shell_word, words)])


def _shell_word(word: str) -> str:
    if word.isprintable():
        return shlex.quote(word)
    escaped = "".join(_escaped_byte(byte) for byte in os.fsencode(word))
    return f"$'{escaped}'"


def _escaped_byte(byte: int) -> str:
    character = chr(byte)
    if character.isascii() and character.isalnum():
        return character
    return f"\\{byte:03o}"
