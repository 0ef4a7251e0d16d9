"""Which folder's checkpoints apply, where `paths.project_root` alone can't tell."""

import os
import stat
from collections.abc import Iterator
from contextlib import suppress

from hud.base import repository
from hud.base.errors import HudError
from hud.checkpoints import trees
from hud.checkpoints.log import FILE, Log
from hud.checkpoints.store import Store


def nearest_with_checkpoints(start: str) -> str:
    """Outside a repository, nothing else marks the top of a project."""
    if repository.is_top(start) or _has_log(start):
        return start
    for folder in _folders_above(start):
        if _has_log(folder) and not may_be_mistaken(Log.of(folder)):
            return folder
    return start


def project_of_session(session: str, project: str) -> str:
    """An agent that has gone down into a subfolder or a submodule still works on the tree it began in."""
    if not session:
        return project
    for folder in _folders_above(project):
        if not _has_log(folder):
            continue
        with suppress(HudError):
            log = Log.of(folder)
            if session in log.turns and not may_be_mistaken(log) and _covers(log, project):
                return folder
    return project


def may_be_mistaken(log: Log) -> bool:
    """Whether release 0.1 may have taken this folder for a project only because of a stray `.git`."""
    if log.is_confirmed or repository.is_top(log.project):
        return False
    if any(record.checkpoint.branch for record in log.records):  # it was a repository, and is wrecked
        return False
    if os.stat(log.project).st_mode & stat.S_ISVTX:  # shared as /tmp is, whose `.git` may be gone
        return True
    return repository.has_false_git(log.project)


def _has_log(folder: str) -> bool:
    return os.path.exists(Store.of(folder).path(FILE))


def _folders_above(folder: str) -> Iterator[str]:
    """Nearest first. Nothing above a linked worktree has a claim on it."""
    while folder != "/" and not repository.is_linked_worktree(folder):
        folder = os.path.dirname(folder)
        yield folder


def _covers(log: Log, folder: str) -> bool:
    """Whether the log's checkpoints hold that folder."""
    latest = log.latest()
    if latest is None:
        return False
    name = os.fsencode(os.path.relpath(folder, log.project) + "/")
    left_out = trees.left_out(log.store, latest.left_out)
    return not trees.reason_for(name, left_out.reasons())
