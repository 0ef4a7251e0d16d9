"""Plans a revert: a restore whose target is the files now, less some earlier changes."""

import os
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from hud.base.errors import HudError
from hud.checkpoints import messages, trees
from hud.checkpoints.compare import side_of
from hud.checkpoints.diffs import explaining_damage
from hud.checkpoints.log import Log, Record
from hud.checkpoints.restore import preview
from hud.checkpoints.restore.advice import interrupted_restore
from hud.checkpoints.restore.merge import Conflict, Merger
from hud.checkpoints.restore.model import NotRestored, RestorePlan, Revert, Step
from hud.checkpoints.restore.plan import refuse_path_in_worktree, reverted_target, verified_work
from hud.checkpoints.restore.steps import RestoreWork
from hud.checkpoints.restore.warnings import KnownSession, warnings_about_revert
from hud.checkpoints.review.model import FileChange, Hunk
from hud.checkpoints.review.patch import HunkComparison, without_hunk
from hud.checkpoints.rules import SnapshotRules
from hud.checkpoints.snapshot import Snapshot
from hud.checkpoints.store import Store


class OfCheckpoint(NamedTuple):
    """A checkpoint's own changes."""

    id: int | str
    paths: Sequence[str] = ()
    hunk: int | None = None  # counted from 1, in the one file that `paths` choose
    whole_turn: bool = False  # with the other checkpoints of its turn


class AsShown(NamedTuple):
    """Changes as a review showed them."""

    files: Sequence[FileChange]
    hunk: Hunk | None = None  # of the one file


RevertRequest = OfCheckpoint | AsShown


class _Subject(NamedTuple):
    words: str
    records: list[Record]  # whose changes go, newest first; none for what a review showed
    files: Sequence[FileChange]  # in the order in which they are taken out
    hunk: Hunk | None
    paths: tuple[str, ...]


def plan_revert(project: str, request: RevertRequest, sessions: Iterable[KnownSession] = ()) -> RestorePlan:
    """A plan with conflicts has no steps."""
    rules = SnapshotRules(project, lenient=True)
    store = Store.of(project)
    with store.locked():
        log = Log(store, project)
        subject = _shown(request) if isinstance(request, AsShown) else _of_checkpoint(log, request)
        record = subject.records[0] if subject.records else log.latest() or log.find(0)
        planner = _Planner(log, record, subject)
        work = verified_work(log, rules, planner.target, paths=())
        revert = planner.finish(work)
        steps = [] if revert.conflicts else planner.steps(work)
        work = work._replace(steps=steps)
        warnings = warnings_about_revert(log, work, subject.records, sessions)
        if isinstance(request, OfCheckpoint) and not request.paths:
            warnings += _about_the_rest_of_the_turn(log, subject.records)
        patch = preview.patch(log, work)
    return RestorePlan(
        project=project,
        target=log.with_checks_and_damage(record),
        paths=subject.paths,
        steps=tuple(steps),
        left=(),
        not_held=(),
        warnings=tuple(warnings),
        interrupted=interrupted_restore(project),
        patch=patch,
        revert=revert,
    )


def _shown(request: AsShown) -> _Subject:
    paths = tuple(file.path for file in request.files)
    if request.hunk and request.files[0].has_parts:
        words = f"the hunk at {paths[0]}:{request.hunk.new_start}"
        return _Subject(words, [], request.files, request.hunk, paths)
    return _Subject(f"the changes to {messages.first_few(paths)}", [], request.files, None, paths)


def _of_checkpoint(log: Log, request: OfCheckpoint) -> _Subject:
    record = log.find(request.id)
    for path in request.paths:
        refuse_path_in_worktree(log.project, path)
    records = _of_its_turn(log, record) if request.whole_turn else [record]
    files = [file for each in records for file in _changes_of(log, each, request.paths)]
    for path in request.paths:
        if not any(file.path == path or file.path.startswith(path + "/") for file in files):
            raise HudError(f"checkpoint {record.id} did not change {path}; `hud blame` tells which did")
    noun = "checkpoints" if len(records) > 1 else "checkpoint"
    words = f"{noun} {', '.join(str(each.id) for each in reversed(records))} ({record.checkpoint.title})"
    hunk = None
    if request.hunk is not None:
        hunk = _numbered_hunk(files, request.hunk)
        words = f"hunk {request.hunk} of {files[0].path} in {words}"
    elif request.paths:
        words = f"{messages.first_few(request.paths)} in {words}"
    return _Subject(words, records, files, hunk, tuple(request.paths))


def _of_its_turn(log: Log, record: Record) -> list[Record]:
    began = log.turn_of.get(record.id)
    if began is None:
        return [record]
    return [other for other in reversed(log.records) if log.turn_of.get(other.id) == began]


def _about_the_rest_of_the_turn(log: Log, records: list[Record]) -> list[str]:
    others = [str(other.id) for other in reversed(_of_its_turn(log, records[0])) if other not in records]
    if not others:
        return []
    return [f"its turn also made checkpoint {messages.first_few(others)}; --turn takes back all of it"]


def _changes_of(log: Log, record: Record, paths: Sequence[str]) -> list[FileChange]:
    parents = [other for other in log.records if other.id == record.checkpoint.parent]
    if not parents:
        raise HudError(
            f"the checkpoint before {record.id} is not kept, so its changes are unknown; choose a later one"
        )
    with explaining_damage(log, parents[0], record):
        return HunkComparison(log.store, side_of(log, parents[0]), side_of(log, record), paths).files()


def _numbered_hunk(files: Sequence[FileChange], number: int) -> Hunk | None:
    """None for a file that goes whole."""
    if len(files) != 1:
        raise HudError("--hunk counts the hunks of one file in one checkpoint; name that file")
    (file,) = files
    count = len(file.hunks) if file.has_parts else 1
    if not 1 <= number <= count:
        raise HudError(f"{file.path} has no hunk {number} in that checkpoint; choose from 1 to {count}")
    return file.hunks[number - 1] if file.has_parts else None


class _Planner:
    def __init__(self, log: Log, record: Record, subject: _Subject) -> None:
        self._log = log
        self._record = record
        self._subject = subject
        self._conflicts: dict[str, str] = {}
        self._revert = Revert(subject.words)

    def target(self, now: Snapshot) -> Record:
        """Merges each file, and stores the tree that results."""
        saved = trees.entries(self._log.store, now.tree)
        left_out = now.left_out.reasons()
        merger = Merger(self._log.store)
        self._conflicts = {}
        wanted: dict[bytes, trees.Entry | None] = {}
        for file in self._subject.files:
            name = os.fsencode(file.path)
            reason = name not in saved and trees.reason_for(name, left_out)
            if reason and os.path.lexists(os.path.join(self._log.project, file.path)):
                self._conflicts[file.path] = f"is {reason} now, so it can't be saved first"
                continue
            try:
                current = wanted.get(name, saved.get(name))
                wanted[name] = merger.without(self._before(file, merger), file.after, current)
            except Conflict as conflict:
                self._conflicts.setdefault(file.path, f"{conflict}{self._changed_later_by(file.path)}")
        wanted = {name: entry for name, entry in wanted.items() if entry != saved.get(name)}
        self._revert = Revert(
            subject=self._subject.words,
            ids=tuple(record.id for record in self._subject.records),
            is_of_a_hunk=self._subject.hunk is not None,
            found={name: saved.get(name) for name in wanted},
            wanted=wanted,
            contents=merger.contents,
        )
        return reverted_target(self._log, self._record, now, self._revert)

    def steps(self, work: RestoreWork) -> list[Step]:
        return [step for step in work.steps if os.fsencode(step.path) in self._revert.wanted]

    def finish(self, work: RestoreWork) -> Revert:
        """What a restore would leave, or would clear out of the way, is a conflict here."""
        conflicts = {left.path: left.reason.replace("restore again", "repeat") for left in work.left}
        for step in work.steps:
            name = os.fsencode(step.path)
            if name not in self._revert.wanted and name in work.sides.saved and name not in work.sides.wanted:
                conflicts[step.path] = "was made since, and is in the way"
        for name, entry in self._revert.wanted.items():
            if entry != work.sides.wanted.get(name):
                conflicts[os.fsdecode(name)] = "lies in a linked worktree now, or another file is in its way"
        conflicts |= self._conflicts
        return self._revert._replace(
            conflicts=tuple(NotRestored(*each) for each in sorted(conflicts.items()))
        )

    def _before(self, file: FileChange, merger: Merger) -> trees.Entry | None:
        if self._subject.hunk is None or file.after is None:
            return file.before
        content = without_hunk(merger.read(file.after.blob), self._subject.hunk)
        return trees.Entry(merger.add(content), file.after.mode)

    def _changed_later_by(self, path: str) -> str:
        if not self._subject.records or len(self._conflicts) >= preview.MOST_EXPLAINED:
            return ""
        later = preview.later_changes(self._log, self._subject.records[0], {path})
        if not later:
            return ""
        return f" (checkpoint {messages.first_few([str(checkpoint.id) for checkpoint in later])})"
