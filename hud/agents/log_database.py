"""For a client that keeps its sessions as rows in a database, and not as lines in files.

Each session's rows are one log. Its path begins with the database's, whose folder the feed then watches.
"""

from collections.abc import Iterator
from typing import NamedTuple, Protocol


class Row(NamedTuple):
    content: bytes  # one record of JSON, as for a line of a file
    position: int  # stands for an offset: it is above 0, and higher for each later row of the log


class LogDatabase(Protocol):
    """It gives only rows that are finished, and holds nothing open between calls. All may raise OSError."""

    def end(self, path: str) -> int | None:
        """The position of a log's last row; 0 if it has none, and None if there is no such log."""

    def rows(self, path: str, after: int) -> list[Row]:
        """The next few. Empty at the end."""

    def size(self, path: str, after: int) -> int:
        """About how many bytes are left."""

    def every_row(self, path: str, after: int = 0) -> Iterator[Row]:
        while rows := self.rows(path, after):
            yield from rows
            after = rows[-1].position
