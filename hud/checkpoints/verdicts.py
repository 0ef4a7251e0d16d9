"""Ties the results of checks to the trees that they ran on."""

import time

from hud.checkpoints import prune, snapshot, timeline, trees
from hud.checkpoints.log import TESTS, Log
from hud.checkpoints.rules import Rules
from hud.checkpoints.settings import Refused
from hud.checkpoints.store import Store

LOCK_WAIT = 5  # a check would rather go without a tree than wait out a first snapshot
MAX_PINNED = 16


def tree_id(project: str) -> str:
    """The identity of the working tree now. Raises HudError where checkpoints are off, refused or busy."""
    rules, store = Rules(project), Store.of(project)
    if not rules.settings.enabled:
        raise Refused("checkpoints are switched off; set enabled = true under [checkpoints]")
    with store.locked(LOCK_WAIT):
        log = Log(store, project)
        taken = snapshot.take(store, rules, automatic=True)
        log.pinned.pop(taken.tree, None)
        note = store.write_note(taken.left_out)
        log.pinned[taken.tree] = {"left_out": note, "total_files": taken.total_files, "at": taken.at}
        log.pinned = dict(list(log.pinned.items())[-MAX_PINNED:])
        log.save()
    return taken.tree


def record_verdict(project: str, tree: str, check: str, passed: bool) -> None:
    """Any failed check gives the tree a cross. `last-good` follows the check called "tests" alone."""
    rules, store = Rules(project), Store.of(project)
    with store.locked(LOCK_WAIT):
        log = Log(store, project)
        is_checkpoint = any(record.checkpoint.tree == tree for record in log.records)
        if not is_checkpoint and tree not in log.pinned:
            return
        earlier = log.verdicts.pop(tree, {}) if check == TESTS else log.verdicts.get(tree, {})
        log.verdicts[tree] = earlier | {check: passed}
        if check == TESTS and passed and not is_checkpoint:
            pin = log.pinned[tree]
            left_out = trees.left_out(store, pin["left_out"])
            taken = snapshot.Snapshot(tree, left_out, pin["total_files"], pin["at"])
            timeline.add(log, taken, timeline.Occasion("tested", at=time.time()))
        log.save()
        prune.keep_within_limits(log, rules.settings)


def turn_changed_files(project: str, session: str, tree: str) -> bool | None:
    """Whether `tree` differs from the one that the session's turn began with; None if that is unknown."""
    turn = Log.of(project).turns.get(session)
    return turn.first_tree != tree if turn and turn.first_tree else None
