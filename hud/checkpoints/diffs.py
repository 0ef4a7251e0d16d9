"""Compares a checkpoint with another, or with the working tree."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from hud.base import git
from hud.checkpoints import messages, repair
from hud.checkpoints.compare import Comparison, Side, side_of
from hud.checkpoints.log import Log, Record
from hud.checkpoints.model import Change
from hud.checkpoints.rules import SnapshotRules
from hud.checkpoints.store import Damaged, Store


def changes(
    project: str, old: int | str | None, new: int | str | None = None, paths: Sequence[str] = ()
) -> list[Change]:
    """From `old` to `new`, or to the working tree. A checkpoint's own changes are (its parent, its id)."""
    with comparing(project, old, new, paths) as comparison:
        return comparison.changes


def diff(project: str, old: int | str | None, new: int | str | None = None, paths: Sequence[str] = ()) -> str:
    """The same as a unified diff. Foreign text."""
    with comparing(project, old, new, paths) as comparison:
        return comparison.patch()


@contextmanager
def comparing(
    project: str, old: int | str | None, new: int | str | None, paths: Sequence[str]
) -> Iterator[Comparison]:
    """An `old` of None is the latest checkpoint. Only reading the working tree takes the lock."""
    store = Store.of(project)
    if new is None:
        with store.locked():
            log = Log(store, project)
            before = _find_or_latest(log, old)
            now = repair.take_snapshot(log, SnapshotRules(project, lenient=True))
            with explaining_damage(log, before):
                yield Comparison(store, side_of(log, before), Side(now.tree, now.left_out), paths)
    else:
        log = Log(store, project)
        before = _find_or_latest(log, old)
        after = log.find(new)
        with explaining_damage(log, before, after):
            yield Comparison(store, side_of(log, before), side_of(log, after), paths)


def _find_or_latest(log: Log, name: int | str | None) -> Record:
    latest = log.latest()
    if name is None and latest:
        return latest
    return log.find(name or 0)  # no checkpoint is number 0, so this says why there is none


@contextmanager
def explaining_damage(log: Log, *compared: Record) -> Iterator[None]:
    try:
        yield
    except (Damaged, git.GitError) as error:
        ids = {record.id for record in compared}
        losses = {id: loss for id, loss in log.damaged.items() if id in ids}
        if losses:
            lost = messages.what_was_lost(losses)
            raise Damaged(f"the store was damaged: {lost}; compare other paths or checkpoints") from None
        cause, _, _ = str(error).partition("; ")
        raise Damaged(f"can't compare: {cause}; `hud doctor` names damaged checkpoints") from None
