"""The preview of a restore, and the proof that the store can carry it out and undo it."""

import os
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress

from hud.base import repository
from hud.base.errors import HudError
from hud.checkpoints import disk, messages, objects, repair, trees
from hud.checkpoints.log import Log, Record
from hud.checkpoints.restore import preview
from hud.checkpoints.restore.advice import interrupted_restore
from hud.checkpoints.restore.model import RestorePlan, Revert
from hud.checkpoints.restore.sides import Sides
from hud.checkpoints.restore.steps import RestoreWork, work_out
from hud.checkpoints.restore.warnings import KnownSession, warnings_about
from hud.checkpoints.rules import SnapshotRules
from hud.checkpoints.snapshot import Snapshot
from hud.checkpoints.store import Damaged, Store
from hud.checkpoints.worktrees import Worktrees


def plan_restore(
    project: str, target: int | str, paths: Sequence[str] = (), sessions: Iterable[KnownSession] = ()
) -> RestorePlan:
    """`target` is an id or "last-good". `sessions` are all that history has, of any project."""
    rules = SnapshotRules(project, lenient=True)
    store = Store.of(project)
    with store.locked():
        log = Log(store, project)
        record = log.find(target)
        work = verified_work(log, rules, lambda _: record, paths)
        for path in paths:
            refuse_path_in_worktree(project, path)
            _refuse_unknown_path(work, path)
        warnings = warnings_about(log, work, sessions)
        patch = preview.patch(log, work)
        dropped = preview.later_changes(log, record, {step.path for step in work.steps})
    return RestorePlan(
        project=project,
        target=log.with_checks_and_damage(record),
        paths=tuple(paths),
        steps=tuple(work.steps),
        left=work.left,
        not_held=work.not_held,
        warnings=tuple(warnings),
        interrupted=interrupted_restore(project),
        patch=patch,
        dropped=tuple(dropped),
    )


def reverted_target(log: Log, record: Record, now: Snapshot, revert: Revert) -> Record:
    """Stands in for a checkpoint that holds the files `now`, with the revert's versions of some."""
    tree = now.tree
    if revert.wanted:
        folder_modes = _modes_of_missing_folders(log, revert)
        tree = trees.with_entries(log.store, now.tree, revert.wanted, revert.contents, folder_modes)
    checkpoint = record.checkpoint._replace(tree=tree)
    return record._replace(checkpoint=checkpoint, left_out=log.store.write_note(now.left_out))


def _modes_of_missing_folders(log: Log, revert: Revert) -> dict[str, int]:
    """A private folder must not come back open to all, so it gets the last unusual mode that it had."""
    on_disk = disk.Disk(log.project)
    folders = disk.folders_of(name for name, entry in revert.wanted.items() if entry)
    missing = {os.fsdecode(name) + "/" for name in folders if not os.path.isdir(on_disk.root + name)}
    modes: dict[str, int] = {}
    for record in log.records if missing else ():
        with suppress(Damaged):
            unusual = trees.modes(log.store, record.tree).unusual
            modes |= {folder: unusual[folder] for folder in missing & unusual.keys()}
    return modes


def verified_work(
    log: Log, rules: SnapshotRules, target_for: Callable[[Snapshot], Record], paths: Sequence[str]
) -> RestoreWork:
    """Take a snapshot and work out the steps. Raises Damaged unless all that they need has been read back."""

    def attempt() -> RestoreWork:
        now = repair.take_snapshot(log, rules)
        work = work_out(Sides(log, target_for(now), now, paths))
        _read_back(log.store, work)
        return work

    try:
        return attempt()
    except Damaged:  # a repair may bring it back; if not, the user hears of all that is lost
        log.store.seal.discard()
        return attempt()


def _read_back(store: Store, work: RestoreWork) -> None:
    """Both versions of every file that a step touches."""
    sides = work.sides
    saved = _blobs_by_path(sides.saved, work)
    wanted = _blobs_by_path(sides.wanted, work)
    unreadable = objects.unreadable(store, sorted({*saved.values(), *wanted.values()}))

    unsaved = [path for path, blob in saved.items() if blob in unreadable]
    if unsaved:
        raise Damaged(
            f"the saved copy of {messages.first_few(unsaved)} can't be read back, so nothing was restored; "
            f"check the disk that holds {store.folder}"
        )
    lost = sides.lost_folders + [path for path, blob in wanted.items() if blob in unreadable]
    if lost:
        raise Damaged(messages.restore_refused(sides.target.id, messages.first_few(sorted(lost))))


def _blobs_by_path(entries: dict[bytes, trees.Entry], work: RestoreWork) -> dict[str, str]:
    blobs = {}
    for step in work.steps:
        entry = entries.get(os.fsencode(step.path))
        if entry:
            blobs[step.path] = entry.blob
    return blobs


def refuse_path_in_worktree(project: str, path: str) -> None:
    as_folder = os.fsencode(path) + b"/"
    holder = Worktrees(project).holding([as_folder]).get(as_folder)
    if holder is None:
        return
    name = os.fsdecode(holder)
    if repository.is_linked_worktree(os.path.join(project, name)):  # else it is the project's own .git
        raise HudError(f"{name} is a linked worktree, with its own checkpoints; restore there")


def _refuse_unknown_path(work: RestoreWork, path: str) -> None:
    name = os.fsencode(path)
    on_disk = work.sides.disk.spelling(name)
    if not _is_known(work, name) and not _is_known(work, on_disk):
        raise HudError(f"{path} is in neither checkpoint {work.sides.target.id} nor the working tree")


def _is_known(work: RestoreWork, name: bytes) -> bool:
    """Whether either side holds it or left it out, as a file or as a folder."""
    sides = work.sides
    if name in sides.wanted or name in sides.saved:
        return True
    left_out = sides.left_out_then | sides.left_out_now
    for path, reason in work.left:
        left_out[os.fsencode(path)] = reason
    if trees.reason_for(name, left_out):
        return True
    return any(other.startswith(name + b"/") for other in (*sides.wanted, *sides.saved, *left_out))
