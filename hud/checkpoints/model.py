"""What callers get back. Paths are relative to the project and, like prompts, are foreign text."""

from typing import Literal, NamedTuple

# "safety" and "restored" stand on either side of a restore; "tested" is a mid-turn tree whose tests passed.
Moment = Literal["start", "prompt", "stop", "manual", "safety", "restored", "tested"]
Author = Literal["agent", "user", "restore", "unknown"]
SkipReason = Literal["secret", "oversized", "unreadable", "unsupported"]


class Skipped(NamedTuple):
    path: str
    reason: SkipReason


class Checkpoint(NamedTuple):
    id: int
    at: float
    moment: Moment
    tree: str
    parent: int | None  # the checkpoint that `files`, `added`, `removed` and `author` compare it with
    author: Author
    files: int | None  # None for a first checkpoint
    added: int | None
    removed: int | None
    total_files: int
    prompt: str  # of the turn that it begins or ends
    name: str
    agent: str
    session: str
    branch: str | None
    late: bool  # the agent was let go before it was complete, so it may have missed the moment
    skipped: tuple[Skipped, ...]  # the first 100
    skipped_count: int
    checks: dict[str, bool]  # what passed and failed on this tree

    @property
    def verdict(self) -> bool | None:
        return all(self.checks.values()) if self.checks else None

    @property
    def title(self) -> str:
        """One line for a list."""
        if self.name:
            return self.name
        if self.prompt and self.moment in ("prompt", "stop"):
            return self.prompt if self.moment == "stop" else f"before: {self.prompt}"
        return _TITLES[self.moment]


_TITLES = {
    "start": "session start",
    "prompt": "before a prompt",
    "stop": "end of a turn",
    "manual": "taken by hand",
    "safety": "before a restore",
    "restored": "after a restore",
    "tested": "tests passed",
}


class Taken(NamedTuple):
    checkpoint: Checkpoint
    new: bool  # False: nothing had changed, and this earlier checkpoint stands for the moment
    late: bool
    skipped: tuple[Skipped, ...]


class Change(NamedTuple):
    path: str
    status: Literal["added", "modified", "deleted", "mode"]
    added: int | None  # None for a binary file
    removed: int | None


class Step(NamedTuple):
    path: str  # a folder's ends in a slash
    action: Literal["create", "overwrite", "remove", "chmod"]


class Left(NamedTuple):
    """A path that a restore leaves as it is."""

    path: str
    reason: str


class Plan(NamedTuple):
    project: str
    target: Checkpoint
    paths: tuple[str, ...]  # empty for the whole tree
    steps: tuple[Step, ...]  # empty when there is nothing to do
    left: tuple[Left, ...]
    not_held: tuple[Left, ...]  # what the target skipped or ignored, and so can't bring back
    warnings: tuple[str, ...]


class Restored(NamedTuple):
    target: int
    safety: int
    done: tuple[Step, ...]
    failed: tuple[Left, ...]
    left: int  # how many paths the preview said it would leave
    undo: str  # a command


class Pruning(NamedTuple):
    """What pruning takes from one project's store."""

    project: str
    ids: tuple[int, ...]
    named: int  # how many of them have names
    gone: bool
