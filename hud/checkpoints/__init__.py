"""Snapshots of a working tree, kept in a store outside it.

`project` is always `paths.project_root(...)`. Failures are HudError or OSError. All but `session_started`,
`turn_cut_short` and `record_verdict` may be called from any thread.

Restoring is in `hud.checkpoints.restore`, which no hook loads.
"""

from hud.checkpoints.automatic import session_started, turn_cut_short
from hud.checkpoints.commands import create, list_checkpoints, list_is_lost, log_path, space_used
from hud.checkpoints.damage import examine
from hud.checkpoints.diffs import changes, comparing, diff
from hud.checkpoints.forget import forget_session, purge
from hud.checkpoints.model import Change, Checkpoint, CheckpointResult, PrunePlan
from hud.checkpoints.projects import nearest_with_checkpoints
from hud.checkpoints.prune import apply_prune, plan_prune
from hud.checkpoints.verdicts import (
    changed_in_turn,
    changed_since,
    first_tree_of_turn,
    last_change_by_others,
    record_verdict,
    tree_id,
    turn_changed_files,
    versions_in,
)

__all__ = [
    "Change",
    "Checkpoint",
    "CheckpointResult",
    "PrunePlan",
    "apply_prune",
    "changed_in_turn",
    "changed_since",
    "changes",
    "comparing",
    "create",
    "diff",
    "examine",
    "first_tree_of_turn",
    "forget_session",
    "last_change_by_others",
    "list_checkpoints",
    "list_is_lost",
    "log_path",
    "nearest_with_checkpoints",
    "plan_prune",
    "purge",
    "record_verdict",
    "session_started",
    "space_used",
    "tree_id",
    "turn_changed_files",
    "turn_cut_short",
    "versions_in",
]
