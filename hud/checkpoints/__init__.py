"""Snapshots of a working tree, kept in a store outside it.

`project` is always `paths.project_root(...)`. Failures are HudError or OSError. Safe to call from threads.
"""

from collections.abc import Sequence

from hud.base.errors import HudError
from hud.checkpoints.model import Change, Checkpoint, Plan, Pruning, Restored, Taken

_UNBUILT = "checkpoints are not built yet"


def create(project: str, name: str = "") -> Taken:
    raise HudError(_UNBUILT)


def session_started(project: str, agent: str, session: str) -> None:
    """Take the first snapshot and tell the HUD. Blocks (120 s at most); never raises."""


def list_checkpoints(project: str) -> list[Checkpoint]:
    """Newest first. One small file is read, with no lock and no process."""
    return []


def log_path(project: str) -> str:
    """The file that is replaced whenever the list changes."""
    raise HudError(_UNBUILT)


def space_used(project: str) -> int:
    raise HudError(_UNBUILT)


def changes(project: str, old: int, new: int | None = None, paths: Sequence[str] = ()) -> list[Change]:
    """From `old` to `new`, or to the working tree. A checkpoint's own changes are (its parent, its id)."""
    raise HudError(_UNBUILT)


def diff(project: str, old: int, new: int | None = None, paths: Sequence[str] = ()) -> str:
    """The same as a unified diff. Foreign text."""
    raise HudError(_UNBUILT)


def plan_restore(
    project: str, target: int | str, paths: Sequence[str] = (), working: Sequence[str] = (), session: str = ""
) -> Plan:
    """`target` is an id or "last-good". `working` names the agents at work in the tree; `session` asks."""
    raise HudError(_UNBUILT)


def preview(plan: Plan) -> str:
    """The plan in words, warnings included, safe to print."""
    raise HudError(_UNBUILT)


def apply_restore(plan: Plan) -> Restored:
    raise HudError(_UNBUILT)


def outcome(restored: Restored) -> str:
    """What was done and how to undo it, safe to print."""
    raise HudError(_UNBUILT)


def tree_id(project: str) -> str:
    """The identity of the working tree now. Raises HudError where checkpoints are off or refused."""
    raise HudError(_UNBUILT)


def record_verdict(project: str, tree: str, check: str, passed: bool) -> None:
    """Any failed check gives the tree a cross. `last-good` follows the check called "tests" alone."""


def turn_changed_files(project: str, session: str, tree: str) -> bool | None:
    """Whether `tree` (from tree_id) differs from the one that the session's turn began with; None if unknown."""
    return None


def plan_prune(project: str) -> list[Pruning]:
    raise HudError(_UNBUILT)


def purge(project: str | None) -> None:
    """Remove one project's checkpoints, or everyone's."""


def forget_session(session: str) -> None:
    """Remove a session's prompts and id from every store."""
