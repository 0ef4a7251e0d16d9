"""How a client's own logs are found and read for their usage alone, which is far quicker than for events."""

from collections.abc import Iterator
from typing import NamedTuple, Protocol

from msgspec import Struct

from hud.costs.model import CostReport, Request


class LogFile(NamedTuple):
    id: str  # unique among the client's files, and the same after the client has moved it
    path: str  # or that of its rows, for a client that has a `log_database`


class Found(Struct):
    """What one file has told. Only the requests and reports of this reading are listed."""

    session: str = ""  # by the id that its hooks use; a subagent's file gives its root's
    is_main: bool = True  # the file is the main agent's transcript
    cwd: str = ""  # where it began
    started_at: float = 0  # of a fork, when it was made, where the file tells
    active_at: float = 0  # the latest date in the file
    requests: dict[str, Request] = {}  # by key
    copies: set[str] = set()  # the keys among them that the file marks as another session's
    reports: list[CostReport] = []


class LogReader(Protocol):
    found: Found

    def read(self, record: bytes) -> None:
        """A line, a row or a whole document. Raises msgspec.DecodeError where that is not JSON.

        JSON of an unknown shape is ignored. A request that is told again replaces itself in `found`. Across
        readings, the ledger keeps the larger counts.
        """

    def read_together(self, lines: list[bytes]) -> bool:
        """Many lines at once, which is quicker. False if it took none of them: they then come one by one."""
        return False

    def memory(self) -> bytes:
        """What a later reader needs to go on from here. It holds no text of the conversation."""


class PastLogs(Protocol):
    def files(self) -> Iterator[LogFile]:
        """It runs before every `hud usage`, so it reads none of them."""

    def is_document(self, file: LogFile) -> bool:
        """Whether it is one JSON value, to be read whole at each change, and not lines."""
        return False

    def reader(self, file: LogFile, memory: bytes) -> LogReader:
        """`memory` is empty at the start of the file. A `.zst` file arrives unpacked."""
