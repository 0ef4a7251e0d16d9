"""Carries out a restore: a safety checkpoint, then one file at a time, each replaced whole."""

import os
import stat
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from hud.base import git
from hud.base.errors import HudError
from hud.checkpoints import disk, snapshot, timeline, trees, wording
from hud.checkpoints.compare import selects
from hud.checkpoints.log import Log, Restore
from hud.checkpoints.model import Left, Plan, Restored, Step
from hud.checkpoints.plan import DRAFT, Work, matches
from hud.checkpoints.rules import Rules
from hud.checkpoints.store import Store

_FOLDER = os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW


def apply_restore(plan: Plan) -> Restored:
    """The steps are worked out afresh from the safety checkpoint. Any that the plan lacks is not taken."""
    rules, store = Rules(plan.project, rescue=True), Store.of(plan.project)
    with store.locked():
        log = Log(store, plan.project)
        target = log.find(plan.target.id)
        if target.checkpoint.tree != plan.target.tree:
            raise HudError(f"checkpoint {plan.target.id} is no longer the one previewed; start again")
        now = snapshot.take(store, rules)
        work = Work(log, target, now, plan.paths)
        previewed = {step.path for step in plan.steps}
        steps = [step for step in work.steps if step.path in previewed]
        failed = [Left(s.path, "changed after the preview") for s in work.steps if s.path not in previewed]
        failed += [left for left in work.left if left.path in previewed]

        resumed = _resumed(log, plan)
        safety = timeline.add(log, now, timeline.Occasion("safety", at=time.time())).checkpoint.id
        in_the_way = [step.path for step in steps if not selects(plan.paths, step.path)]
        begun = resumed or Restore(plan.target.id, safety, [*plan.paths], [*plan.paths], False)
        log.restore = begun._replace(undo_paths=[*begun.undo_paths, *in_the_way])
        log.save()

        with store.running("cat-file", "--batch") as blobs:
            writer = _Writer(plan.project, work, blobs)
            writer.run(steps)
        undo = wording.restore_command(plan.project, begun.safety, log.restore.undo_paths)
        log.restore = log.restore._replace(finished=True)
        with suppress(HudError, OSError):  # a full disk must not hide what was done, or how to undo it
            log.save()
            # So that the next checkpoint doesn't take these changes for the user's.
            timeline.add(log, snapshot.take(store, rules), timeline.Occasion("restored", at=time.time()))
            log.save()
    done = tuple(step for step in steps if step.path not in writer.failures)
    failed += [Left(path, reason) for path, reason in writer.failures.items()]
    return Restored(plan.target.id, begun.safety, done, tuple(sorted(failed)), len(plan.left), undo)


def _resumed(log: Log, plan: Plan) -> Restore | None:
    """The interrupted restore that this one finishes. To undo it is to go back to before both."""
    earlier = log.restore
    if not earlier or earlier.finished or (earlier.target, earlier.paths) != (plan.target.id, [*plan.paths]):
        return None
    since = (record.checkpoint for record in log.records if record.checkpoint.id > earlier.safety)
    return earlier if all(checkpoint.moment == "safety" for checkpoint in since) else None


class _Writer:
    """Reaches each folder by descriptor, one level at a time, so no link can lead it out of the project."""

    def __init__(self, project: str, work: Work, blobs: git.Process) -> None:
        self.project, self.work, self.blobs = project, work, blobs
        self.failures: dict[str, str] = {}
        self.unmoded: set[bytes] = set()  # folders that get their mode last, as it may forbid writing

    def run(self, steps: list[Step]) -> None:
        folders = [os.fsencode(step.path[:-1]) for step in steps if step.path.endswith("/")]
        files = [(os.fsencode(step.path), step.action) for step in steps if not step.path.endswith("/")]
        removals = [name for name, action in files if action == "remove"]
        self.unmoded.update(folders)
        for name in folders:
            with suppress(OSError):
                self._chmod(name, extra=0o700)
        for name in removals:
            self._attempt(self._remove, name)
        for name in sorted(disk.folders_of(removals) - self.work.folders, reverse=True):
            with suppress(OSError):
                self._remove_if_empty(name)
        for name, action in files:
            if action != "remove":
                self._attempt(self._write, name)
        for name in sorted(self.unmoded, reverse=True):
            self._attempt(self._chmod, name, "/")

    def _attempt(self, action: Callable[[bytes], None], name: bytes, ending: str = "") -> None:
        try:
            action(name)
        except OSError as error:
            self.failures[os.fsdecode(name) + ending] = error.strerror or str(error)

    @contextmanager
    def _parent(self, name: bytes, create: bool = False) -> Iterator[tuple[int, bytes]]:
        *parts, leaf = name.split(b"/")
        folder = os.open(self.project, _FOLDER)
        try:
            for depth, part in enumerate(parts, 1):
                if create and not _status(part, folder):
                    os.mkdir(part, 0o700, dir_fd=folder)
                    self.unmoded.add(b"/".join(parts[:depth]))
                    _give_to(os.fstat(folder), part, folder)
                outer, folder = folder, os.open(part, _FOLDER, dir_fd=folder)
                os.close(outer)
            yield folder, leaf
        finally:
            os.close(folder)

    def _chmod(self, name: bytes, extra: int = 0) -> None:
        with self._parent(name) as (folder, leaf):
            if not stat.S_ISDIR(os.lstat(leaf, dir_fd=folder).st_mode):
                raise OSError("is no longer a folder")
            os.chmod(leaf, self.work.modes.of_folder(name) | extra, dir_fd=folder)

    def _check_saved(self, name: bytes, leaf: bytes, folder: int) -> None:
        """The last look before content goes: the bytes themselves must be in a checkpoint."""
        held = (self.work.saved.get(name), self.work.wanted.get(name))
        if not any(entry and matches(leaf, entry, folder) for entry in held):
            raise OSError("changed after the safety checkpoint")

    def _remove(self, name: bytes) -> None:
        with suppress(FileNotFoundError), self._parent(name) as (folder, leaf):
            self._check_saved(name, leaf, folder)
            os.unlink(leaf, dir_fd=folder)

    def _remove_if_empty(self, name: bytes) -> None:
        with self._parent(name) as (folder, leaf):
            if not os.path.samestat(os.lstat(leaf, dir_fd=folder), os.stat(".")):  # the user's shell is there
                os.rmdir(leaf, dir_fd=folder)

    def _write(self, name: bytes) -> None:
        entry = self.work.wanted[name]
        content = self._content(entry.blob)
        with self._parent(name, create=True) as (folder, leaf):
            try:
                _draft(folder, content, entry.mode, owner=_status(leaf, folder) or os.fstat(folder))
                if (status := _status(leaf, folder)) and stat.S_ISDIR(status.st_mode):
                    for inner, _, _ in os.walk(os.path.join(os.fsencode(self.project), name), topdown=False):
                        os.rmdir(inner)
                elif status:
                    self._check_saved(name, leaf, folder)
                os.rename(DRAFT, leaf, src_dir_fd=folder, dst_dir_fd=folder)
            finally:
                with suppress(FileNotFoundError):
                    os.unlink(DRAFT, dir_fd=folder)

    def _content(self, blob: str) -> bytes:
        assert self.blobs.stdin
        assert self.blobs.stdout
        self.blobs.stdin.write(f"{blob}\n".encode())
        self.blobs.stdin.flush()
        header = self.blobs.stdout.readline().split()
        if len(header) == 3:
            content = self.blobs.stdout.read(int(header[2]) + 1)[:-1]
            if len(content) == int(header[2]):
                return content
        raise OSError("its content is missing from the store")


def _status(leaf: bytes, folder: int) -> os.stat_result | None:
    try:
        return os.lstat(leaf, dir_fd=folder)
    except FileNotFoundError:
        return None


def _draft(folder: int, content: bytes, mode: int, owner: os.stat_result) -> None:
    with suppress(FileNotFoundError):
        os.unlink(DRAFT, dir_fd=folder)
    if mode == trees.LINK:
        os.symlink(content, DRAFT, dir_fd=folder)
        _give_to(owner, DRAFT, folder)
        return
    with open(os.open(DRAFT, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600, dir_fd=folder), "wb") as file:
        file.write(content)
        file.flush()
        _give_to(owner, DRAFT, folder)
        os.fchmod(file.fileno(), mode)


def _give_to(owner: os.stat_result, leaf: bytes, folder: int) -> None:
    """Run as root, as in many containers, a restore must not take the files from their owner."""
    with suppress(OSError):
        os.chown(leaf, owner.st_uid, owner.st_gid, dir_fd=folder, follow_symlinks=False)
