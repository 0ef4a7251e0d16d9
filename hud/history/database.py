"""Opening the database: private, migrated, and set aside if damaged."""

import os
import sqlite3
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

from hud.base import files, paths
from hud.base.errors import HudError
from hud.history import relocation, schema

BUSY_SECONDS = 30
JOURNAL_BYTES = 4 * 2**20

_DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
_NO_ROOM = (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_CANTOPEN)
_BAD_VALUE = ("malformed JSON", "Could not decode to UTF-8", "JSON cannot hold BLOB")  # these have no code
SET_ASIDE = "set_aside"  # the note that tells the user of it

# Else sqlite3 searches for a way to store each boolean, which was a quarter of the time to write a request.
sqlite3.register_adapter(bool, int)


class Damaged(HudError):
    """The database was damaged and has been set aside. A fresh one is open: try again."""


class Database:
    """One connection. Raises HudError for a database of a newer release, which stays untouched."""

    steps: Sequence[str] = schema.STEPS
    title = "history"
    tuning: Sequence[str] = ()  # pragmas

    def __init__(self, path: str | None = None) -> None:
        self.path = path or paths.state("history.db")
        self.damage = ""  # what to tell the user, if this connection had to set a database aside
        self._in_transaction = False
        self._open()

    @property
    def changes(self) -> int:
        """Counts this connection's writes."""
        return self.connection.total_changes

    @property
    def foreign_changes(self) -> int:
        """Differs after another connection has written."""
        return int(self.value("PRAGMA data_version"))

    def rows(self, query: str, parameters: Sequence[object] = ()) -> list[Any]:
        try:
            return self._execute(query, parameters)
        except Damaged:
            if self._in_transaction:
                raise
            return self._execute(query, parameters)

    def value(self, query: str, parameters: Sequence[object] = ()) -> Any:
        found = self.rows(query, parameters)
        return found[0][0] if found else None

    def script(self, statements: str) -> None:
        try:
            self.connection.executescript(statements)
        except sqlite3.DatabaseError as error:
            raise self._explain(error) from error

    def note(self, name: str) -> str | None:
        note: str | None = self.value("SELECT value FROM notes WHERE name = ?", [name])
        return note

    def set_note(self, name: str, value: str) -> None:
        self.rows("INSERT OR REPLACE INTO notes VALUES (?, ?)", [name, value])

    @contextmanager
    def transaction(self) -> Iterator[None]:
        connection = self.connection
        self._execute("BEGIN IMMEDIATE")
        self._in_transaction = True
        try:
            self._version()  # a newer hud may have migrated it since we connected
            yield
            connection.commit()
        except BaseException as error:
            with suppress(sqlite3.Error):  # it may have been closed as damaged
                connection.rollback()
            if isinstance(error, sqlite3.DatabaseError):
                raise self._explain(error) from error
            raise
        finally:
            self._in_transaction = False

    def reopen_if_replaced(self) -> None:
        """Follow a purge or a set-aside by another process."""
        if not self._is_current():
            self.connection.close()
            self._open()

    def close(self) -> None:
        self.connection.close()

    def _execute(self, query: str, parameters: Sequence[object] = ()) -> list[Any]:
        try:
            return self.connection.execute(query, parameters).fetchall()
        except sqlite3.DatabaseError as error:
            raise self._explain(error) from error

    def _explain(self, error: sqlite3.DatabaseError) -> Exception:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if code in _DAMAGE:
            return Damaged(self._set_aside())
        if str(error).startswith(_BAD_VALUE):
            from hud.state.changes import DamagedRow  # `hud usage` loads no state

            return DamagedRow("a value can't be read")
        message = f"{self.path}: {error}; check the disk's free space and the file's owner"
        return relocation.NoRoom(message) if code in _NO_ROOM else HudError(message)

    def _open(self) -> None:
        files.private_dir(os.path.dirname(self.path))
        try:
            self._connect()
        except sqlite3.DatabaseError as error:
            explained = self._explain(error)
            if not isinstance(explained, Damaged):
                self._give_up()
                raise explained from error
        except HudError:
            self._give_up()
            raise

    def _give_up(self) -> None:
        if hasattr(self, "connection"):  # its locks must not outlast the attempt
            self.connection.close()

    def _connect(self) -> None:
        relocation.finish(self.path)
        # Closing any descriptor of the file would drop this process's SQLite locks, so open it only if new.
        with suppress(FileExistsError):
            os.close(files.open_private(self.path, os.O_CREAT | os.O_EXCL))  # its journal gets the same mode
        self._identity = os.stat(self.path)
        self.connection = sqlite3.connect(
            self.path, timeout=BUSY_SECONDS, isolation_level=None, check_same_thread=False
        )
        is_up_to_date = self._version() == len(self.steps)
        self.connection.execute("PRAGMA secure_delete = ON")
        for pragma in self.tuning:
            self.connection.execute(f"PRAGMA {pragma}")
        if not is_up_to_date:
            with files.locked(f"{self.path}.lock"):
                self._migrate()
        self.connection.execute("PRAGMA synchronous = NORMAL")
        self.connection.execute(f"PRAGMA journal_size_limit = {JOURNAL_BYTES}")

    def _version(self) -> int:
        version: int = self.connection.execute("PRAGMA user_version").fetchone()[0]
        if version > len(self.steps):
            raise HudError(
                f"{self.path} was written by a newer hud (format {version}); upgrade hud to open it"
            )
        return version

    def _migrate(self) -> None:
        version = self._version()
        if version == 0:
            self.connection.execute("PRAGMA auto_vacuum = INCREMENTAL")
            self.connection.execute("PRAGMA journal_mode = WAL")
        for number, step in enumerate(self.steps[version:], version + 1):
            with self.connection:  # commits the step, or rolls it back
                self.connection.executescript(f"BEGIN IMMEDIATE; {step}; PRAGMA user_version = {number}")

    def _is_current(self) -> bool:
        try:
            return os.path.samestat(self._identity, os.stat(self.path))
        except FileNotFoundError:
            return False

    def _set_aside(self) -> str:
        aside = f"{self.path}.damaged-{time.strftime('%Y%m%d-%H%M%S')}-{time.time_ns() % 10**6}"
        message = f"The {self.title} was damaged, so a new one was begun. The old one is kept as {aside}"
        with files.locked(f"{self.path}.lock"):
            first_to_notice = self._is_current()
            if first_to_notice:
                for suffix in ("-wal", "-shm", ""):
                    with suppress(FileNotFoundError):
                        os.rename(self.path + suffix, aside + suffix)
        self.connection.close()  # after the move, so that SQLite writes nothing into it
        self._connect()
        if first_to_notice:
            self.damage = message
            self.set_note(SET_ASIDE, message)
        return message
