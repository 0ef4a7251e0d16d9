"""Works out what a restore would do, and what it must leave alone."""

import hashlib
import os
import stat
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

from hud.base import git
from hud.base.errors import HudError
from hud.checkpoints import disk, snapshot, timeline, trees, wording
from hud.checkpoints.compare import selects
from hud.checkpoints.log import Log, Record
from hud.checkpoints.model import Left, Plan, Step
from hud.checkpoints.rules import Rules
from hud.checkpoints.store import Store
from hud.checkpoints.trees import Entry

DRAFT = b".hud-restore-draft"  # a file's name while a restore writes it


def plan_restore(
    project: str, target: int | str, paths: Sequence[str] = (), working: Sequence[str] = (), session: str = ""
) -> Plan:
    """`target` is an id or "last-good". `working` names the agents at work in the tree; `session` asks."""
    rules, store = Rules(project, rescue=True), Store.of(project)
    with store.locked():
        log = Log(store, project)
        record = log.find(target)
        now = snapshot.take(store, rules)
        work = Work(log, record, now, paths)
        for path in paths:
            if not work.knows(path):
                raise HudError(f"{path} is in neither checkpoint {record.checkpoint.id} nor the working tree")
        steps = tuple(work.steps)
        warnings = _warnings(log, record, now.tree, steps, working, session) if steps else []
    return Plan(project, log.shown(record), tuple(paths), steps, work.left, work.not_held, tuple(warnings))


class _Identity(NamedTuple):
    """Two names with the same identity are one file, on a disk that ignores case."""

    folded: str
    inode: int


class Work:
    """The steps from the tree that `now` saved to the target's.

    Only what `now` saved is ever removed or overwritten, and nothing that the target left out is removed.
    """

    def __init__(self, log: Log, target: Record, now: snapshot.Snapshot, paths: Sequence[str]) -> None:
        store = log.store
        self.wanted = trees.entries(store, target.checkpoint.tree)
        self.saved = trees.entries(store, now.tree)
        self.modes = trees.modes(store, target.checkpoint.tree)
        self.folders = disk.folders_of(self.wanted)
        self._disk = disk.Disk(log.project)
        self._paths = paths
        self._spared = trees.left_out(store, target.left_out).reasons()
        self._unsaved = now.left_out.reasons()
        self._left: dict[bytes, str] = {}

        differing = [name for name, entry in self.wanted.items() if entry != self.saved.get(name)]
        writes = [name for name in differing if self._selected(name)]
        self._removals = self._choose_removals(disk.folders_of(writes))
        self._going = {self._identity(name) for name in self._removals} - {None}
        steps = [Step(os.fsdecode(name), "remove") for name in self._removals]
        for name in writes:
            if name in self.saved:
                same = self.saved[name].blob == self.wanted[name].blob
                is_link = trees.LINK in (self.saved[name].mode, self.wanted[name].mode)
                steps.append(Step(os.fsdecode(name), "chmod" if same and not is_link else "overwrite"))
            elif self._has_room(name):
                steps.append(Step(os.fsdecode(name), "create"))
        steps += [Step(os.fsdecode(name) + "/", "chmod") for name in self.folders if self._needs_chmod(name)]

        self.steps = sorted(steps)
        self.left = tuple(Left(os.fsdecode(name), reason) for name, reason in sorted(self._left.items()))
        self.not_held = tuple(
            Left(path, reason)
            for path, reason in sorted((os.fsdecode(name), why) for name, why in self._spared.items())
            if selects(paths, path) or any(selects([path.rstrip("/")], chosen) for chosen in paths)
        )

    def knows(self, path: str) -> bool:
        name, left_out = os.fsencode(path), self._spared | self._unsaved
        if name in self.wanted or name in self.saved or trees.reason_for(name, left_out):
            return True
        return any(other.startswith(name + b"/") for other in (*self.wanted, *self.saved, *left_out))

    def _selected(self, name: bytes) -> bool:
        return selects(self._paths, os.fsdecode(name))

    def _choose_removals(self, needed_folders: set[bytes]) -> set[bytes]:
        extra = self.saved.keys() - self.wanted.keys()
        removals = set()
        staying = {_fold(name): name for name in self.wanted if name in self.saved} if extra else {}
        for name in extra:
            if not (self._selected(name) or name in needed_folders or name.endswith(DRAFT)):
                continue
            twin = staying.get(_fold(name))
            if reason := trees.reason_for(name, self._spared):
                self._left[name] = f"was {reason} then, so it is not removed"
            elif not (twin and self._identity(twin) == self._identity(name)):
                removals.add(name)
        return removals

    def _identity(self, name: bytes) -> _Identity | None:
        status = self._disk.status(name)
        return status and _Identity(_fold(name), status.st_ino)

    def _has_room(self, name: bytes) -> bool:
        """Whether nothing that has to stay is where the file goes. If something is, says so."""
        try:
            obstacle = self._obstacle(name)
            if obstacle == name and matches(self._disk.root + name, self.wanted[name]):
                return False
        except OSError:
            self._left[name] = "is unreadable now, so it can't be saved first; make it readable"
            return False
        if obstacle is None:
            return True
        why = trees.reason_for(obstacle, self._unsaved) or self._unsaved.get(obstacle + b"/")
        if obstacle == name and why:
            self._left[name] = f"is {why} now, so it can't be saved first; move it away and restore again"
        else:
            self._left[name] = f"{os.fsdecode(obstacle)} is in the way; move it away and restore again"
        return False

    def _obstacle(self, name: bytes) -> bytes | None:
        for folder in sorted(disk.folders_of([name])):
            if self._disk.folder_mode(folder) is None:
                return folder if self._stays(folder) else None
        pending = [name]
        while pending:
            inner = pending.pop()
            if self._disk.folder_mode(inner) is not None:
                pending += [b"%s/%s" % (inner, child) for child in os.listdir(self._disk.root + inner)]
            elif self._stays(inner):
                return inner
        return None

    def _stays(self, name: bytes) -> bool:
        identity = self._identity(name)
        return identity is not None and identity not in self._going

    def _needs_chmod(self, folder: bytes) -> bool:
        try:
            return self._selected(folder) and self._disk.folder_mode(folder) not in (
                None,
                self.modes.of_folder(folder),
            )
        except OSError:
            return False


def matches(path: bytes, entry: Entry, folder: int | None = None) -> bool:
    """Whether what is on disk has that entry's content."""
    status = os.lstat(path, dir_fd=folder)
    if not (stat.S_ISLNK if entry.mode == trees.LINK else stat.S_ISREG)(status.st_mode):
        return False
    digest = hashlib.sha1(b"blob %d\0" % status.st_size, usedforsecurity=False)
    if entry.mode == trees.LINK:
        digest.update(os.readlink(path, dir_fd=folder))
    else:
        with open(os.open(path, disk.READING, dir_fd=folder), "rb") as file:
            hashlib.file_digest(file, lambda: digest)
    return digest.hexdigest() == entry.blob


def _fold(name: bytes) -> str:
    return unicodedata.normalize("NFD", os.fsdecode(name)).casefold()


def _warnings(
    log: Log, target: Record, tree: str, steps: Sequence[Step], working: Sequence[str], session: str
) -> list[str]:
    checkpoint = target.checkpoint
    warnings = [f"{who} is still working in this tree, and may undo or clash with this" for who in working]
    for other, paths in _edits_by_session(log, target, tree, session, {step.path for step in steps}).items():
        turn = log.turns.get(other)
        who = f"{turn.agent} {other[:8]}" if turn else other[:8]
        warnings.append(f"edits by another session ({who}) would go: {wording.some(sorted(paths))}")
    if (branch := git.branch(log.project)) != checkpoint.branch:
        then, now = (f"branch {name}" if name else "no branch" for name in (checkpoint.branch, branch))
        warnings.append(f"the branch has changed: it was taken on {then}, and you are on {now}")
    if checkpoint.late:
        warnings.append("it was finished late, so it may hold some of the edits that followed it")
    return warnings


def _edits_by_session(
    log: Log, target: Record, tree: str, own: str, affected: set[str]
) -> dict[str, set[str]]:
    """The affected files that sessions other than the asker's changed after the target."""
    checkpoint = target.checkpoint
    later = [r for r in log.records if r.checkpoint.id > checkpoint.id and r.checkpoint.moment != "tested"]
    spans = [(record.checkpoint.tree, record.editors) for record in later]
    spans.append((tree, timeline.running_sessions(log)))
    if not own:  # from a shell: the asker is the checkpoint's session, unless others have been here since
        active = {session for session, turn in log.turns.items() if turn.at >= checkpoint.at}
        active.update(*(editors for _, editors in spans))
        own = checkpoint.session if active <= {checkpoint.session} else ""
    found: dict[str, set[str]] = {}
    before = checkpoint.tree
    for after, editors in spans:
        if others := [editor for editor in editors if editor != own]:
            pair = (trees.git_tree(before), trees.git_tree(after))
            changed = git.names(log.store.git("diff-tree", "-r", "-z", "--name-only", "--no-renames", *pair))
            if lost := affected.intersection(map(os.fsdecode, changed)):
                for editor in others:
                    found.setdefault(editor, set()).update(lost)
        before = after
    return found
