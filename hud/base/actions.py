"""What a client's own files say that an agent did, in no client's terms. Checkpoints credit changes by it."""

from typing import NamedTuple, Protocol


class SubagentFile(NamedTuple):
    id: str
    path: str  # of its transcript
    written_at: float
    running: bool = False  # the file shows that it is; some clients tell that to hooks instead
    parent: str = ""  # the subagent that launched it


class Action(NamedTuple):
    """A call that may have changed files."""

    started_at: float
    ended_at: float | None
    cwd: str
    writes: tuple[str, ...] = ()  # an edit changes these files and no other
    text: str = ""  # the command or the arguments of any other call


class Transcripts(Protocol):
    def subagents(self, agent: str, session: str, transcript: str, since: float) -> list[SubagentFile]:
        """Those of the session whose files were written since then. It reads little."""

    def actions(self, agent: str, transcript: str) -> list[Action] | None:
        """None if the file can't be read."""
