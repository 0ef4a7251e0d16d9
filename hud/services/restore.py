"""Restoring, undoing or reverting: first a plan to show, and then, if the user agrees, the files."""

from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from hud.base.errors import HudError
from hud.checkpoints import Checkpoint, restore
from hud.checkpoints.restore import KnownSession, RestorePlan, RestoreResult, RevertRequest

if TYPE_CHECKING:
    from hud.history.store import History


class RestoreRequest(NamedTuple):
    target: int | str  # an id, or "last-good"
    paths: Sequence[str] = ()  # relative to the project; empty for the whole tree


def to_undo(checkpoint: Checkpoint, paths: Sequence[str] = ()) -> RestoreRequest | None:
    """What takes back a checkpoint's changes. None for the oldest, which has nothing to go back to.

    For the whole tree, that includes the checkpoints of its turn that come just before it.
    """
    if checkpoint.parent is None:
        return None
    if paths or checkpoint.undo is None:
        return RestoreRequest(checkpoint.parent, paths)
    return RestoreRequest(checkpoint.undo)


def plan(
    project: str, request: RestoreRequest | RevertRequest, history: "History | None" = None
) -> RestorePlan:
    """History tells which agents are still at work. A caller that has it open passes it."""
    sessions = _read_sessions() if history is None else history.sessions()
    if isinstance(request, RestoreRequest):
        return restore.plan_restore(project, request.target, request.paths, sessions)
    return restore.plan_revert(project, request, sessions)


def apply(previewed: RestorePlan) -> RestoreResult:
    return restore.apply_restore(previewed)


def advice_if_interrupted(project: str) -> str:
    """How to finish or undo a restore that was cut short; empty if there is none."""
    return restore.interrupted_restore(project)


def _read_sessions() -> Sequence[KnownSession]:
    # These are slow to load, and the other checkpoint commands don't need them.
    from hud.feed.ingest import ingest_pending
    from hud.history.store import History

    trouble = (HudError, OSError)  # with history, which must not stop a restore
    with suppress(*trouble):
        ingest_pending()
    with suppress(*trouble), History() as history:
        return history.sessions()
    return []
