"""A store's list of checkpoints: one JSON file, replaced whole under the lock and read without it."""

import json
from typing import Any, NamedTuple

from hud.base import files, news
from hud.base.errors import HudError
from hud.checkpoints.model import Checkpoint, Skipped
from hud.checkpoints.store import Store

VERSION = 1
FILE = "log.json"
LAST_GOOD = "last-good"
TESTS = "tests"


class Record(NamedTuple):
    checkpoint: Checkpoint
    left_out: str  # the note that lists what it skipped and ignored
    editors: list[str]  # the sessions whose turns were running while its changes were made
    seen: float  # when the working tree last matched it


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


class Log:
    def __init__(self, store: Store, project: str = "") -> None:
        self.store = store
        try:
            with open(store.path(FILE), "rb") as file:
                self._load(json.load(file))
        except FileNotFoundError:
            self._load({"version": VERSION, "project": project})
        except (ValueError, TypeError, KeyError):
            raise HudError(f"{store.path(FILE)} is damaged; move its folder away to start afresh") from None

    @classmethod
    def of(cls, project: str) -> "Log":
        return cls(Store.of(project), project)

    def _load(self, data: dict[str, Any]) -> None:
        if data["version"] > VERSION:
            raise HudError(f"{self.store.folder} was written by a newer hud; upgrade hud to use it")
        self.project: str = data["project"]
        self.mount: str = data.get("mount", "")
        self.next_id: int = data.get("next_id", 1)
        self.records = [_record(**fields) for fields in data.get("checkpoints", ())]
        self.turns = {session: Turn(**fields) for session, fields in data.get("turns", {}).items()}
        self.restore = Restore(**data["restore"]) if data.get("restore") else None
        # By tree, oldest news first.
        self.verdicts: dict[str, dict[str, bool]] = data.get("verdicts", {})
        # Trees that checks are running on, each with what it needs to become a checkpoint.
        self.pinned: dict[str, dict[str, Any]] = data.get("pinned", {})
        # For each file that could not be saved, the session that is told so.
        self.noticed: dict[str, str] = data.get("noticed", {})
        # Checkpoints dropped since the last repacking, and the store's size if that left it past its quota.
        self.dropped: int = data.get("dropped", 0)
        self.floor: int = data.get("floor", 0)

    def save(self) -> None:
        data = {key: value for key, value in vars(self).items() if key not in ("store", "records")} | {
            "version": VERSION,
            "checkpoints": [_fields(record) for record in self.records],
            "turns": {session: turn._asdict() for session, turn in self.turns.items()},
            "restore": self.restore and self.restore._asdict(),
        }
        files.replace_file(self.store.path(FILE), json.dumps(data).encode())
        news.announce(news.CHECKPOINTS)

    def shown(self, record: Record) -> Checkpoint:
        return record.checkpoint._replace(checks=self.verdicts.get(record.checkpoint.tree, {}))

    def put(self, record: Record) -> None:
        """Add a record, or replace the one with its id."""
        number = record.checkpoint.id
        others = [other for other in self.records if other.checkpoint.id != number]
        self.records = sorted([*others, record], key=lambda each: each.checkpoint.id)
        self.next_id = max(self.next_id, number + 1)

    def latest(self) -> Record | None:
        """What the next checkpoint is compared with. A tested tree must not split the turn it lies in."""
        return next((r for r in reversed(self.records) if r.checkpoint.moment != "tested"), None)

    def last_good(self) -> Record | None:
        by_tree = {record.checkpoint.tree: record for record in self.records}
        passed = (tree for tree in reversed(self.verdicts) if self.verdicts[tree].get(TESTS))
        return next((by_tree[tree] for tree in passed if tree in by_tree), None)

    def find(self, name: int | str) -> Record:
        """By id or `last-good`, as a person types it."""
        word = str(name).strip().lower().removeprefix("#")
        if not self.records:
            raise HudError(f"{self.project} has no checkpoints; take one with `hud checkpoint create`")
        if word == LAST_GOOD:
            if record := self.last_good():
                return record
            raise HudError("no checkpoint has passed its tests yet; `hud install --with checks` runs them")
        for record in self.records:
            if str(record.checkpoint.id) == word.lstrip("0"):
                return record
        raise HudError(f"there is no checkpoint {name}; `hud checkpoint list` shows those that are kept")


def _record(left_out: str, editors: list[str], seen: float, skipped: list[Any], **fields: Any) -> Record:
    checkpoint = Checkpoint(skipped=tuple(Skipped(*pair) for pair in skipped), checks={}, **fields)
    return Record(checkpoint, left_out, editors, seen)


def _fields(record: Record) -> dict[str, Any]:
    fields = record.checkpoint._asdict() | record._asdict()
    del fields["checkpoint"], fields["checks"]
    return fields
