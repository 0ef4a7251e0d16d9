"""A review's parts. Paths are relative to the project. They, the prompts and the lines are foreign text."""

from typing import Literal, NamedTuple

from hud.checkpoints.model import Change, ChangeStatus
from hud.checkpoints.trees import LINK, Entry

# "agents": both the agent and a subagent edited the file between two checkpoints.
Writer = Literal["agent", "subagent", "agents", "user", "restore", "unknown"]


class Origin(NamedTuple):
    """Where a change comes from."""

    checkpoint: int | None  # None if it was made since the latest
    author: Writer
    prompt: str = ""
    session: str = ""


class Hunk(NamedTuple):
    old_start: int  # the first line's number; with no lines, that of the line which follows
    old_count: int
    new_start: int
    new_count: int
    body: bytes  # the lines of a unified diff, with no line end after the last
    heading: bytes = b""  # the function that it lies in, as git guesses
    origins: tuple[Origin, ...] = ()  # oldest first

    @property
    def header(self) -> str:
        old = _range(self.old_start, self.old_count)
        new = _range(self.new_start, self.new_count)
        return f"@@ -{old} +{new} @@"


def _range(start: int, count: int) -> str:
    if count == 0:  # a patch names the line before
        return f"{start - 1},0"
    return f"{start},{count}"


class FileChange(NamedTuple):
    path: str
    status: ChangeStatus
    added: int | None  # None for a binary file
    removed: int | None
    before: Entry | None
    after: Entry | None
    hunks: list[Hunk]
    origins: tuple[Origin, ...] = ()
    reviewed: bool = False

    @property
    def change(self) -> Change:
        return Change(self.path, self.status, self.added, self.removed)

    @property
    def has_parts(self) -> bool:
        """Whether taking back one of its hunks is less than taking back the file."""
        entries = [entry for entry in (self.before, self.after) if entry]
        if not self.hunks or self.after is None or any(entry.mode == LINK for entry in entries):
            return False
        return self.before is not None or len(self.hunks) > 1


class Scope(NamedTuple):
    """What to review: from `old` to `new` or the files now, or without an `old` a session."""

    session: str = ""  # its id or the start of it; empty for the latest
    or_latest: bool = False  # the latest will do if no checkpoint knows of that session
    old: int | str | None = None
    new: int | str | None = None
    unreviewed: bool = False  # each file only from the version that was marked as reviewed
    paths: tuple[str, ...] = ()


class Review(NamedTuple):
    project: str
    session: str  # empty for a range
    old: int
    new: int | None  # None for the files now
    at: float  # the time of its end
    files: list[FileChange]

    @property
    def added(self) -> int:
        return sum(file.added or 0 for file in self.files)

    @property
    def removed(self) -> int:
        return sum(file.removed or 0 for file in self.files)


class BlamedLine(NamedTuple):
    text: bytes
    origin: Origin | None  # None if it is older than the checkpoints


class Blame(NamedTuple):
    path: str
    oldest: int  # the checkpoint that a line with no origin was already in
    lines: list[BlamedLine]
