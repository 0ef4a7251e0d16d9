"""Brings files back to a checkpoint: `plan_restore` previews, and `apply_restore` carries that out."""

from hud.checkpoints.restore.advice import interrupted_restore
from hud.checkpoints.restore.apply import apply_restore
from hud.checkpoints.restore.model import NotRestored, RestorePlan, RestoreResult, Step
from hud.checkpoints.restore.plan import plan_restore
from hud.checkpoints.restore.warnings import KnownSession

__all__ = [
    "KnownSession",
    "NotRestored",
    "RestorePlan",
    "RestoreResult",
    "Step",
    "apply_restore",
    "interrupted_restore",
    "plan_restore",
]
