"""A store's list of checkpoints: one JSON file, replaced whole under the lock and read without it."""

import json
import os
import time
from bisect import bisect_left
from typing import Any, NamedTuple

from hud.base import change_signal
from hud.base.errors import HudError
from hud.checkpoints import clock, log_file, work
from hud.checkpoints.model import Checkpoint, Skipped
from hud.checkpoints.store import Store
from hud.checkpoints.work import SessionNotes, Work

VERSION = 1
FILE = "log.json"
COPY = "log.copy"
LAST_GOOD = "last-good"
ALL_FILES = ""  # in the place of a path
TESTS = "tests"  # the check that `last-good` follows

_MALFORMED = (ValueError, TypeError, KeyError, AttributeError)
# Earlier releases took these, which clients write, for a person's prompts.
_NO_PROMPTS = (
    "<task-notification>",
    "<teammate-message",
    "<agent-message",
    "<cross-session-message",
    "<channel ",
    "<system-reminder>",
    "<tick>",
    "<bash-notification>",
    "<agent-notification>",
    "Another Claude session sent a message",
    "[SYSTEM NOTIFICATION",
    "<subagent_notification>",
    "<goal_context>",
    "<send_user_message_question_reply>",
    "<hook_prompt",
    "<codex_internal_context",
    "<heartbeat>",
)
_WRAPPED_PROMPTS = ("<hook_context>", "User steering update: <user_input>")


class Record(NamedTuple):
    checkpoint: Checkpoint
    left_out: str  # the note that lists what it skipped and ignored
    editors: list[str]  # the sessions whose turns were running while its changes were made
    seen: float  # when the working tree last matched it

    @property
    def id(self) -> int:
        return self.checkpoint.id

    @property
    def tree(self) -> str:
        return self.checkpoint.tree


class Turn(NamedTuple):
    """A session's latest turn."""

    agent: str
    prompt: str
    at: float  # when it began, or ended
    running: bool
    first_tree: str  # empty if unknown


class Restore(NamedTuple):
    """The latest restore."""

    target: int
    safety: int
    paths: list[str]
    undo_paths: list[str]
    finished: bool

    @property
    def is_revert(self) -> bool:
        return self.target == self.safety


class PinnedTree(NamedTuple):
    """A tree that checks are running on, with what it needs to become a checkpoint."""

    left_out: str
    total_files: int
    at: float


class Log:
    project: str
    mount: str  # the mount point of the project's disk
    next_id: int
    records: list[Record]  # oldest first
    turns: dict[str, Turn]  # by session
    # Kept apart from `turns` and `records`, where an earlier release would take another field for damage.
    sessions: dict[str, SessionNotes]
    work: dict[str, Work]  # by its key
    turn_of: dict[int, float]  # for a checkpoint of an agent's changes, when their turn began
    # By checkpoint, the files that subagents wrote, and for each whether the main agent did too.
    delegated: dict[int, dict[str, bool]]
    reverts: dict[int, list[int]]  # by a revert's safety checkpoint, those that it takes back
    restore: Restore | None
    verdicts: dict[str, dict[str, bool]]  # by tree and check; the tree that was tested last comes last
    pinned: dict[str, PinnedTree]  # by tree
    skip_notices: dict[str, str]  # for each file that could not be saved, the session that is told so
    dropped_since_repack: int
    irreducible_bytes: int  # the store's size, if the last repacking left it past its quota; else 0
    damaged: dict[int, str]  # what each damaged checkpoint has lost
    repair_message: str  # what a repair found, until the user has been told
    repair_notified_at: dict[str, float]  # by session
    first_without_worktrees: int  # checkpoints before this one may hold the files of linked worktrees
    worktrees: list[str]  # those seen while any such checkpoint is kept
    is_confirmed: bool  # the folder was taken for a project by git's own rules

    def __init__(self, store: Store, project: str = "") -> None:
        self.store = store
        self.from_copy = False
        self.is_lost = False
        if not self._read(FILE):
            self._recover(project)
        if project:
            self.project = project
        self._adjust_for_clock_step()

    @classmethod
    def of(cls, project: str) -> "Log":
        return cls(Store.of(project), project)

    def save(self) -> None:
        content = json.dumps(self._to_json(), separators=(",", ":")).encode()
        log_file.write(self.store.path(FILE), self.store.path(COPY), content)
        change_signal.announce(change_signal.CHECKPOINTS)

    def put(self, record: Record) -> None:
        """Add a record, or replace the one with its id."""
        others = [other for other in self.records if other.id != record.id]
        self.records = sorted([*others, record], key=lambda each: each.id)
        self.next_id = max(self.next_id, record.id + 1)

    def with_checks_and_damage(self, record: Record) -> Checkpoint:
        checks = self.verdicts.get(record.tree, {})
        damage = self.damaged.get(record.id, "")
        checkpoint = record.checkpoint._replace(checks=checks, damage=damage, undo=self._before_turn(record))
        safety = checkpoint.parent if checkpoint.moment == "restored" else checkpoint.id
        if safety in self.reverts:
            return checkpoint._replace(reverts=tuple(self.reverts[safety]))
        return checkpoint

    def _before_turn(self, record: Record) -> int | None:
        """A turn has several checkpoints if its work went on after the agent had stopped."""
        turn = self.turn_of.get(record.id)
        before = record.checkpoint.parent
        while turn and before and self.turn_of.get(before) == turn:
            earlier = self._kept(before)
            if earlier is None or self._kept(earlier.checkpoint.parent or 0) is None:
                break
            before = earlier.checkpoint.parent
        return before

    def _kept(self, id: int) -> Record | None:
        index = bisect_left(self.records, id, key=lambda record: record.id)
        if index < len(self.records) and self.records[index].id == id:
            return self.records[index]
        return None

    def may_hold_worktrees(self, checkpoint: Checkpoint) -> bool:
        return checkpoint.id < self.first_without_worktrees

    def unfinished_restore(self) -> Restore | None:
        if self.restore and not self.restore.finished:
            return self.restore
        return None

    def latest(self) -> Record | None:
        """What the next checkpoint is compared with. A tested tree must not split the turn it lies in."""
        for record in reversed(self.records):
            if record.checkpoint.moment != "tested":
                return record
        return None

    def last_good(self) -> Record | None:
        by_tree = {record.tree: record for record in self.records}
        for tree, checks in reversed(self.verdicts.items()):
            if checks.get(TESTS) and tree in by_tree:
                return by_tree[tree]
        return None

    def find(self, name: int | str) -> Record:
        """By id or `last-good`, as a person types it."""
        if self.is_lost:
            raise HudError(
                f"the list of checkpoints of {self.project} is damaged; the next one starts afresh"
            )
        if not self.records:
            raise HudError(f"{self.project} has no checkpoints; take one with `hud checkpoint create`")
        word = str(name).strip().lower().removeprefix("#")
        if word == LAST_GOOD:
            if record := self.last_good():
                return record
            raise HudError("no checkpoint has passed its tests yet; `hud install --with checks` runs them")
        for record in self.records:
            if str(record.id) == word.lstrip("0"):
                return record
        raise HudError(f"there is no checkpoint {name}; `hud checkpoint list` shows those that are kept")

    def _read(self, name: str) -> bool:
        try:
            with open(self.store.path(name), "rb") as file:
                self._from_json(json.load(file))
        except (FileNotFoundError, *_MALFORMED):
            return False
        return True

    def _recover(self, project: str) -> None:
        """For a file that is missing or damaged."""
        if self._read(COPY):
            self.from_copy = True
            self.repair_message = "The list of checkpoints was damaged, and has been read from its copy."
            return
        if not os.path.exists(self.store.path(FILE)):
            self._start_empty(project)
            return
        if self._read(FILE):  # another process has just made it
            return
        self._start_empty(project)
        self.is_lost = True
        self.repair_message = "The list of checkpoints was damaged, and the earlier checkpoints are lost."

    def _start_empty(self, project: str) -> None:
        self._from_json({"version": VERSION, "project": project, "is_confirmed": True})

    def _from_json(self, data: dict[str, Any]) -> None:
        if data["version"] > VERSION:
            raise HudError(f"{self.store.folder} was written by a newer hud; upgrade hud to use it")
        self.project = data["project"]
        self.mount = data.get("mount", "")
        self.next_id = data.get("next_id", 1)
        self.records = [_record_from_json(**fields) for fields in data.get("checkpoints", ())]
        self.turns = {session: _turn_from_json(fields) for session, fields in data.get("turns", {}).items()}
        self._credits_from_json(data)
        self.restore = Restore(**data["restore"]) if data.get("restore") else None
        self.verdicts = data.get("verdicts", {})
        self.pinned = _pins_from_json(data.get("pinned", {}))
        self.skip_notices = data.get("noticed", {})
        self.dropped_since_repack = data.get("dropped", 0)
        self.irreducible_bytes = data.get("floor", 0)
        self.damaged = {int(id): str(loss) for id, loss in data.get("damaged", {}).items()}
        self.repair_message = data.get("untold", "")
        self.repair_notified_at = data.get("warned", {})
        self.first_without_worktrees = data.get("first_without_worktrees", self.next_id)
        self.worktrees = data.get("worktrees", [])
        self.is_confirmed = data.get("is_confirmed", False)
        self._boot = clock.Boot(*data.get("clock", ()))

    def _credits_from_json(self, data: dict[str, Any]) -> None:
        """Damage to these must not cost the whole list."""
        try:
            notes = data.get("sessions", {})
            self.sessions = {session: work.notes_from_json(**fields) for session, fields in notes.items()}
            all_work = [work.work_from_json(**fields) for fields in data.get("work", ())]
            self.work = {each.key: each for each in all_work}
            self.turn_of = {int(id): began for id, began in data.get("turn_of", {}).items()}
            self.delegated = {int(id): dict(files) for id, files in data.get("delegated", {}).items()}
            self.reverts = {int(id): list(taken) for id, taken in data.get("reverts", {}).items()}
        except _MALFORMED:
            self.delegated = {}
            self.reverts = {}
            self.sessions = {}
            self.work = {}
            self.turn_of = {}

    def _to_json(self) -> dict[str, object]:
        """What refers to a checkpoint or a turn that has been dropped goes with it."""
        sessions = {session: notes for session, notes in self.sessions.items() if session in self.turns}
        ids = {record.id for record in self.records}
        return {
            "project": self.project,
            "mount": self.mount,
            "next_id": self.next_id,
            "verdicts": self.verdicts,
            "pinned": {tree: pin._asdict() for tree, pin in self.pinned.items()},
            "noticed": self.skip_notices,
            "dropped": self.dropped_since_repack,
            "floor": self.irreducible_bytes,
            "damaged": self.damaged,
            "untold": self.repair_message,
            "warned": self.repair_notified_at,
            "first_without_worktrees": self.first_without_worktrees,
            "worktrees": self.worktrees,
            "is_confirmed": self.is_confirmed,
            "version": VERSION,
            "checkpoints": [_record_to_json(record) for record in self.records],
            "turns": {session: turn._asdict() for session, turn in self.turns.items()},
            "sessions": {session: work.to_json(notes) for session, notes in sessions.items()},
            "work": [work.to_json(each) for each in self.work.values() if each.session in self.turns],
            "turn_of": {id: began for id, began in self.turn_of.items() if id in ids},
            "delegated": {id: files for id, files in self.delegated.items() if id in ids},
            "reverts": {id: taken for id, taken in self.reverts.items() if id in ids},
            "restore": self.restore._asdict() if self.restore else None,
            "clock": self._boot,
        }

    def _adjust_for_clock_step(self) -> None:
        """If the clock has been set, move the times that ages are counted from along with it."""
        saved_boot = self._boot
        self._boot = clock.current_boot()
        step = clock.step_between(saved_boot, self._boot)
        if not step:
            return
        now = time.time()

        def moved(at: float) -> float:
            return min(at + step, now)

        self.records = [record._replace(seen=moved(record.seen)) for record in self.records]
        self.turns = {session: turn._replace(at=moved(turn.at)) for session, turn in self.turns.items()}
        self.work = {key: each._replace(at=moved(each.at)) for key, each in self.work.items()}
        self.pinned = {tree: pin._replace(at=moved(pin.at)) for tree, pin in self.pinned.items()}


def _record_from_json(
    left_out: str, editors: list[str], seen: float, skipped: list[Any], **fields: Any
) -> Record:
    skipped_files = tuple(Skipped(path, reason) for path, reason in skipped)
    checkpoint = Checkpoint(skipped=skipped_files, checks={}, **fields)
    if checkpoint.prompt.startswith(_NO_PROMPTS) and checkpoint.author == "user":
        checkpoint = checkpoint._replace(author="unknown")  # most likely the subagent's that it told of
    checkpoint = checkpoint._replace(prompt=_without_tags(checkpoint.prompt))
    return Record(checkpoint, left_out, editors, seen)


def _turn_from_json(fields: dict[str, Any]) -> Turn:
    turn = Turn(**fields)
    return turn._replace(prompt=_without_tags(turn.prompt))


def _without_tags(prompt: str) -> str:
    if prompt.startswith(_NO_PROMPTS) or prompt.startswith(_WRAPPED_PROMPTS):
        return ""
    return prompt


def _record_to_json(record: Record) -> dict[str, Any]:
    fields = record.checkpoint._asdict()
    del fields["checks"], fields["damage"]  # kept in `verdicts` and `damaged`
    del fields["undo"], fields["reverts"]
    return fields | {"left_out": record.left_out, "editors": record.editors, "seen": record.seen}


def _pins_from_json(pins: dict[str, Any]) -> dict[str, PinnedTree]:
    """A pin only saves work, so damage to one must not cost the whole list."""
    try:
        return {tree: PinnedTree(**fields) for tree, fields in pins.items()}
    except _MALFORMED:
        return {}
