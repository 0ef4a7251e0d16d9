"""Snapshots of a working tree, kept in a store outside it.

`project` is always `paths.project_root(...)`. Failures are HudError or OSError. All but `session_started`
may be called from any thread.
"""

from hud.checkpoints.automatic import session_started
from hud.checkpoints.commands import (
    changes,
    create,
    diff,
    forget_session,
    list_checkpoints,
    log_path,
    purge,
    space_used,
)
from hud.checkpoints.model import Change, Checkpoint, Plan, Pruning, Restored, Taken
from hud.checkpoints.plan import plan_restore
from hud.checkpoints.prune import apply_prune, plan_prune
from hud.checkpoints.restore import apply_restore
from hud.checkpoints.verdicts import record_verdict, tree_id, turn_changed_files
from hud.checkpoints.wording import interrupted_restore, outcome, preview

__all__ = [
    "Change",
    "Checkpoint",
    "Plan",
    "Pruning",
    "Restored",
    "Taken",
    "apply_prune",
    "apply_restore",
    "changes",
    "create",
    "diff",
    "forget_session",
    "interrupted_restore",
    "list_checkpoints",
    "log_path",
    "outcome",
    "plan_prune",
    "plan_restore",
    "preview",
    "purge",
    "record_verdict",
    "session_started",
    "space_used",
    "tree_id",
    "turn_changed_files",
]
