"""Which checkpoint wrote each line of a file, as it is now."""

import os

from hud.base import git
from hud.base.errors import HudError
from hud.checkpoints import objects, trees
from hud.checkpoints.diffs import explaining_damage
from hud.checkpoints.log import Log
from hud.checkpoints.review import stages
from hud.checkpoints.review.model import Blame, BlamedLine, Scope
from hud.checkpoints.review.patch import NO_BLOB, lines_of
from hud.checkpoints.review.trail import Stage, Touch, Trail, Writers
from hud.checkpoints.snapshot import Snapshot
from hud.checkpoints.store import Damaged, Store

_BINARY_WITHIN_BYTES = 8000  # git takes a file with a NUL this early for binary


def blame(project: str, path: str) -> Blame:
    store = Store.of(project)
    with store.locked():
        log = Log(store, project)
        span = stages.span_of(log, Scope(old=log.records[0].id if log.records else 0))
        now = stages.snapshot_now(log)
        content = _content(store, now, path)
    with explaining_damage(log, *log.records):
        writers = _Tracer(log, span, now).writers(path)
    lines = [BlamedLine(text, writers.of(number)) for number, text in enumerate(lines_of(content), 1)]
    return Blame(path, span.old.id, lines)


def _content(store: Store, now: Snapshot, path: str) -> bytes:
    name = os.fsencode(path)
    reason = trees.reason_for(name, now.left_out.reasons())
    if reason:
        raise HudError(f"checkpoints leave out {path} ({reason}), so they can't tell who wrote it")
    listed = store.git("ls-tree", "-z", trees.git_tree(now.tree), "--", name).split()
    if listed[1:2] != [b"blob"]:
        raise HudError(f"{path} is no file of this project; name one that exists")
    (found,) = objects.read(store, [listed[2].decode()])
    if found.content is None:
        raise Damaged(f"the saved copy of {path} can't be read; `hud doctor` checks the store")
    if b"\0" in found.content[:_BINARY_WITHIN_BYTES]:
        raise HudError(f"{path} is binary, so it has no lines; `hud changes` tells who changed it")
    return found.content


class _Tracer:
    def __init__(self, log: Log, span: stages.Span, now: Snapshot) -> None:
        self._log = log
        self._stages = stages.stages(log, span, now)
        self._start = span.old
        self._records = {record.id: record for record in log.records}

    def writers(self, path: str) -> Writers:
        """Follows the file back through its renames."""
        whole = Trail(self._log.store, self._start.tree, [])
        touches: list[Touch] = []
        remaining = self._stages
        while remaining:
            trail = Trail(self._log.store, self._start.tree, remaining, [path])
            trail.read_lines([path])
            whole.learn_from(trail)
            own = trail.touches.get(path, [])
            touches = own + touches
            if not own or own[0].old_blob != NO_BLOB:
                break
            place = [stage.origin.checkpoint for stage in remaining].index(own[0].origin.checkpoint)
            if self._was_left_out_before(place, path):
                del touches[0]
                break
            renamed = self._renamed_from(place, path)
            if renamed is None:
                break
            path, old_blob = renamed
            touches[0] = touches[0]._replace(old_blob=old_blob)
            whole.read_lines_of(touches[0])
            remaining = remaining[:place]
        return whole.writers(touches)

    def _before(self, place: int) -> Stage | None:
        return self._stages[place - 1] if place else None

    def _was_left_out_before(self, place: int, path: str) -> bool:
        """Then it was there already, though no checkpoint held it."""
        before = self._before(place)
        record = self._records[before.origin.checkpoint or 0] if before else self._start
        reasons = trees.left_out(self._log.store, record.left_out).reasons()
        return trees.reason_for(os.fsencode(path), reasons) is not None

    def _renamed_from(self, place: int, path: str) -> tuple[str, bytes] | None:
        """The file's name and blob before that stage."""
        old = trees.git_tree((self._before(place) or self._start).tree)
        new = trees.git_tree(self._stages[place].tree)
        fields = git.names(self._log.store.git("diff-tree", "-r", "-z", "-M", "--diff-filter=R", old, new))
        for raw, old_name, new_name in zip(fields[::3], fields[1::3], fields[2::3], strict=True):
            if new_name == os.fsencode(path):
                _, _, old_blob, _, _ = raw.split()
                return os.fsdecode(old_name), old_blob
        return None
