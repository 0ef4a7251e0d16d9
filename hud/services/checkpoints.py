"""Taking, listing, comparing and pruning a project's checkpoints."""

import os
from collections.abc import Sequence
from typing import NamedTuple

from hud import checkpoints
from hud.base import paths
from hud.base.errors import HudError
from hud.checkpoints import Change, Checkpoint, CheckpointResult, PrunePlan, settings


class CheckpointList(NamedTuple):
    checkpoints: Sequence[Checkpoint] = ()  # newest first
    interrupted: str = ""  # how to finish or undo a restore that was cut short


class StoreSummary(NamedTuple):
    bytes_used: int
    list_is_lost: bool


class Difference(NamedTuple):
    changes: list[Change]
    patch: str | None  # None unless it was asked for


def current_project() -> str:
    try:
        return paths.project_root(os.getcwd())
    except FileNotFoundError:
        raise HudError("the current folder is gone; make it again with mkdir, and cd into it") from None


def nearest_project() -> str:
    """The project whose checkpoints cover the current folder."""
    return checkpoints.nearest_with_checkpoints(current_project())


def paths_in_project(project: str, typed: Sequence[str]) -> list[str]:
    """Typed paths, relative to the project; empty for all of it."""
    relative = [_path_in_project(project, path) for path in typed]
    if "." in relative:
        return []
    return relative


def _path_in_project(project: str, typed: str) -> str:
    """A link in the project means itself, not its target."""
    if not typed:
        raise HudError("a path is empty; use . for this folder")
    path = os.path.abspath(typed)
    above = path
    while not _is_within(path, project) and above != "/":
        if os.path.realpath(above) == project:  # reached through a link, as /tmp is on macOS
            path = project + path[len(above) :]
        above = os.path.dirname(above)
    if not _is_within(path, project):
        raise HudError(f"{typed} is outside {project}; name a path inside it")
    return os.path.relpath(path, project)


def _is_within(path: str, folder: str) -> bool:
    return (path + "/").startswith(folder.rstrip("/") + "/")


def create(name: str) -> CheckpointResult:
    """Of the current folder's own project, even if one above it has checkpoints."""
    return checkpoints.create(current_project(), name)


def read_list(project: str) -> CheckpointList:
    from hud.checkpoints.restore import (
        interrupted_restore,  # slow to load, and `hud changes` needs none of it
    )

    return CheckpointList(checkpoints.list_checkpoints(project), interrupted_restore(project))


def list_file(project: str) -> str:
    """The file that is replaced whenever `read_list` would answer differently."""
    return checkpoints.log_path(project)


def summarize_store(project: str) -> StoreSummary:
    return StoreSummary(checkpoints.space_used(project), checkpoints.list_is_lost(project))


def compare(
    project: str, old: str | None, new: str | None, chosen: Sequence[str], with_patch: bool
) -> Difference:
    """An `old` of None is the latest checkpoint, and a `new` of None is the working tree."""
    with checkpoints.comparing(project, old, new, chosen) as comparison:
        if with_patch:
            return Difference(comparison.changes, comparison.patch())
        return Difference(comparison.changes, patch=None)


def changes_of(project: str, checkpoint: Checkpoint) -> list[Change]:
    """Since its parent. The oldest checkpoint has none."""
    if checkpoint.parent is None:
        return []
    return checkpoints.changes(project, checkpoint.parent, checkpoint.id)


def patch_of(project: str, checkpoint: Checkpoint, chosen: Sequence[str]) -> str:
    """The unified diff of some of `changes_of`. Foreign text."""
    return checkpoints.diff(project, checkpoint.parent, checkpoint.id, chosen)


def mistake_in_limits(project: str) -> str:
    """What is wrong with the settings, if anything. Pruning then applies no default limit."""
    return settings.prune_limits(project).mistake


def plan_prune(project: str, ids: Sequence[str], keep: int | None, days: int | None) -> list[PrunePlan]:
    """Those ids, or without any all that is past the limits. `keep` and `days` override the settings."""
    overrides = {}
    if keep is not None:
        overrides["keep"] = keep
    if days is not None:
        overrides["days"] = days
    return checkpoints.plan_prune(project, ids, **overrides)


def prune(plans: Sequence[PrunePlan]) -> int:
    """Returns the bytes freed."""
    return checkpoints.apply_prune(plans)
