"""What a person asks of a project's checkpoints: take, list, compare and forget them."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress

from hud.base.errors import HudError
from hud.checkpoints import prune, snapshot, timeline
from hud.checkpoints.compare import Comparison, Side
from hud.checkpoints.log import FILE, Log
from hud.checkpoints.model import Change, Checkpoint, Taken
from hud.checkpoints.rules import Rules
from hud.checkpoints.store import Store


def create(project: str, name: str = "") -> Taken:
    """A named checkpoint is always a new one, and is never pruned automatically."""
    rules, store = Rules(project), Store.of(project)
    occasion = timeline.Occasion("manual", name=timeline.label(name), at=time.time())
    with store.locked():
        log = Log(store, project)
        taken = timeline.add(log, snapshot.take(store, rules), occasion)
        log.save()
        with suppress(HudError, OSError):  # the checkpoint stands; `hud checkpoint prune` would say why not
            prune.keep_within_limits(log, rules.settings)
    with suppress(OSError):
        prune.sweep()
    return taken


def list_checkpoints(project: str) -> list[Checkpoint]:
    """Newest first. One small file is read, with no lock and no process."""
    log = Log.of(project)
    return [log.shown(record) for record in reversed(log.records)]


def log_path(project: str) -> str:
    """The file that is replaced whenever the list changes."""
    return Store.of(project).path(FILE)


def space_used(project: str) -> int:
    return Store.of(project).space()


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
    with store.locked() if new is None else nullcontext():
        log = Log(store, project)
        before = timeline.side(log, (log.latest() if old is None else None) or log.find(old or 0))
        if new is None:
            now = snapshot.take(store, Rules(project, rescue=True))
            after = Side(now.tree, now.left_out)
        else:
            after = timeline.side(log, log.find(new))
        yield Comparison(store, before, after, paths)


def purge(project: str | None) -> None:
    """Remove one project's checkpoints, or those of all projects."""
    for store in Store.every():
        if project is None or store.key == Store.of(project).key:
            with store.locked():
                prune.remove_store(store)


def forget_session(session: str) -> None:
    """Remove a session's prompts and id from every store. The files stay: other sessions build on them."""
    for store in Store.every():
        with store.locked():
            try:
                log = Log(store)
            except HudError:  # damaged, or a newer hud's
                continue
            log.turns.pop(session, None)
            log.noticed = {path: "" if told == session else told for path, told in log.noticed.items()}
            for record in list(log.records):
                checkpoint = record.checkpoint
                if checkpoint.session == session:
                    checkpoint = checkpoint._replace(session="", prompt="")
                editors = [editor for editor in record.editors if editor != session]
                log.put(record._replace(checkpoint=checkpoint, editors=editors))
            if log.project:
                log.save()
