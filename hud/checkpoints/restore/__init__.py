"""Brings files back to a checkpoint: `plan_restore` previews, and `apply_restore` carries that out.

`plan_revert` makes the same kind of plan for taking back only some changes.
"""

from hud.checkpoints.restore.advice import interrupted_restore
from hud.checkpoints.restore.apply import apply_restore
from hud.checkpoints.restore.model import NotRestored, RestorePlan, RestoreResult, Revert, Step
from hud.checkpoints.restore.plan import plan_restore
from hud.checkpoints.restore.revert import AsShown, OfCheckpoint, RevertRequest, plan_revert
from hud.checkpoints.restore.warnings import KnownSession

__all__ = [
    "AsShown",
    "KnownSession",
    "NotRestored",
    "OfCheckpoint",
    "RestorePlan",
    "RestoreResult",
    "Revert",
    "RevertRequest",
    "Step",
    "apply_restore",
    "interrupted_restore",
    "plan_restore",
    "plan_revert",
]
