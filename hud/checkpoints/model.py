"""What callers pass and get back. Paths are relative to the project and, like prompts, are foreign text."""

from typing import Literal, NamedTuple

from hud.base.request import TurnFacts

# "safety" and "restored" stand on either side of a restore; "tested" is a mid-turn tree whose tests passed.
Moment = Literal["start", "prompt", "stop", "manual", "safety", "restored", "tested"]
Author = Literal["agent", "user", "restore", "unknown"]
SkipReason = Literal["secret", "oversized", "unreadable", "unsupported"]
ChangeStatus = Literal["added", "modified", "deleted", "mode"]

MAX_LISTED_SKIPS = 100  # in the log, which is read whole for every listing


class Occasion(NamedTuple):
    """Why a checkpoint is taken."""

    moment: Moment
    agent: str = ""
    session: str = ""
    prompt: str = ""
    name: str = ""
    at: float = 0
    deadline: float = float("inf")  # when the agent stops waiting
    facts: TurnFacts = TurnFacts()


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
    prompt: str  # of the turn that it begins, or whose work it holds
    name: str
    agent: str
    session: str
    branch: str | None
    late: bool  # the agent was let go before it was complete, so it may have missed the moment
    skipped: tuple[Skipped, ...]  # the first MAX_LISTED_SKIPS
    skipped_count: int
    checks: dict[str, bool]  # what passed and failed on this tree
    damage: str = ""  # what it has lost, as the last repair found
    undo: int | None = None  # the checkpoint before it and the earlier ones of its turn that adjoin it
    reverts: tuple[int, ...] | None = None  # on either side of a revert, whose changes it took back, if known

    @property
    def verdict(self) -> bool | None:
        """Whether all checks passed; None if none ran."""
        if not self.checks:
            return None
        return all(self.checks.values())

    @property
    def title(self) -> str:
        """One line for a list."""
        if self.name:
            return self.name
        if self.prompt and self.moment == "prompt":
            return f"before: {self.prompt}"
        if self.prompt and self.moment == "stop":
            return self.prompt
        if self.reverts is not None:
            when = "before" if self.moment == "safety" else "after"
            what = ", ".join(f"#{id}" for id in self.reverts) or "a change"
            return f"{when} reverting {what}"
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


class CheckpointResult(NamedTuple):
    checkpoint: Checkpoint
    new: bool  # False: nothing had changed, and this earlier checkpoint stands for the moment
    late: bool
    skipped: tuple[Skipped, ...]
    repair: str = ""  # what was found damaged and what was lost, if nobody has been told yet


class Change(NamedTuple):
    path: str
    status: ChangeStatus
    added: int | None  # None for a binary file
    removed: int | None


class PrunePlan(NamedTuple):
    """What pruning takes from one project's store."""

    project: str
    ids: tuple[int, ...]
    named: int  # how many of them have names
    gone: bool  # the project's folder has been deleted
