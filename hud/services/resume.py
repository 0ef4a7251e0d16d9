"""The shell command that takes up an ended session again."""

import os
import re
import shlex
from contextlib import suppress

from hud import agents
from hud.base.errors import HudError
from hud.history.store import History, SessionRow
from hud.services import worktrees

# No client's id is anything else, and none of these can be taken for an option.
_PLAIN_ID = re.compile(r"[A-Za-z0-9][A-Za-z0-9_.-]*")


def command(history: History, row: SessionRow) -> str:
    """Raises HudError, which says why, where there is none."""
    if row.status != "ended":
        raise HudError("This session has not ended.")
    if not (row.turns or row.is_unread):
        raise HudError("This session had no prompt, so there is nothing to resume.")
    if row.agent not in agents.NAMES:
        raise HudError(f"hud doesn't know how to start {row.agent}.")
    launcher = agents.client(row.agent).launcher
    arguments = launcher.resume(row.id) if _PLAIN_ID.fullmatch(row.id) else None
    if arguments is None:
        raise HudError(f"{row.agent} would not take this session's id.")
    folder = row.folder or history.start_folder(row.id) or row.project
    if not _is_there(folder):
        arguments = launcher.resume_elsewhere(row.id)
        if arguments is None:
            raise HudError(
                f"{row.agent} resumes a session only in its folder, and {folder or 'that'} is gone."
            )
        folder = _nearest_left(row.project)
    start = shlex.join([row.agent, *arguments])
    return f"cd {_quoted(folder)} && {start}" if folder else start


def command_if_any(history: History, row: SessionRow) -> str | None:
    with suppress(HudError):
        return command(history, row)
    return None


def _is_there(folder: str) -> bool:
    return os.path.isabs(folder) and os.path.isdir(folder)


def _nearest_left(project: str) -> str:
    """The project, or else the repository that it was a worktree of. Empty if both are gone."""
    place = worktrees.places([project])[project]
    return next(filter(_is_there, (place.folder, place.repository)), "")


def _quoted(folder: str) -> str:
    """For sh, zsh and fish alike. fish reads a backslash as an escape even between single quotes."""
    if any(ord(character) < 0x20 or 0x7F <= ord(character) < 0xA0 for character in folder):
        raise HudError("The name of this session's folder has a control character, which is unsafe to paste.")
    return r"\\".join(shlex.quote(part) for part in folder.split("\\"))
