"""What a person asks of a project's checkpoints: to take one, and to list them."""

import time
from contextlib import suppress

from hud.base.errors import HudError
from hud.checkpoints import messages, prune, repair
from hud.checkpoints.log import FILE, Log
from hud.checkpoints.model import Checkpoint, CheckpointResult, Occasion
from hud.checkpoints.rules import SnapshotRules
from hud.checkpoints.store import Store


def create(project: str, name: str = "") -> CheckpointResult:
    """A named checkpoint is always a new one, and is never pruned automatically."""
    rules = SnapshotRules(project)
    store = Store.of(project)
    occasion = Occasion("manual", name=messages.label(name), at=time.time())
    with store.locked():
        log = Log(store, project)
        result = repair.take_checkpoint(log, rules, occasion)
        result = result._replace(repair=log.repair_message)
        log.repair_message = ""
        log.save()
        with suppress(HudError, OSError):  # the checkpoint stands; `hud checkpoint prune` would say why not
            prune.keep_within_limits(log, rules.settings)
    with suppress(OSError):
        prune.sweep()
    return result


def list_checkpoints(project: str) -> list[Checkpoint]:
    """Newest first. One small file is read, with no lock and no process."""
    log = Log.of(project)
    return [log.with_checks_and_damage(record) for record in reversed(log.records)]


def list_is_lost(project: str) -> bool:
    return Log.of(project).is_lost


def log_path(project: str) -> str:
    """The file that is replaced whenever the list changes."""
    return Store.of(project).path(FILE)


def space_used(project: str) -> int:
    return Store.of(project).space()
