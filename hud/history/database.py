"""Opening the database: private, migrated, and set aside if damaged."""

import os
import sqlite3
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

from hud.base import files, paths
from hud.base.errors import HudError
from hud.history import schema

_DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
SET_ASIDE = "set_aside"  # the note that tells the user of it


class Damaged(HudError):
    """The database was damaged and has been set aside. A fresh one is open: try again."""


class Database:
    """One connection. Raises HudError for a database of a newer release, which stays untouched."""

    def __init__(self, path: str | None = None) -> None:
        self.path = path or paths.state("history.db")
        self.damage = ""  # what to tell the user, if this connection had to set a database aside
        self._in_transaction = False
        files.private_dir(os.path.dirname(self.path))
        self._open()

    def rows(self, query: str, parameters: Sequence[object] = ()) -> list[Any]:
        try:
            with self._guarded():
                return self.connection.execute(query, parameters).fetchall()
        except Damaged:
            if self._in_transaction:
                raise
            return self.connection.execute(query, parameters).fetchall()

    def value(self, query: str, parameters: Sequence[object] = ()) -> Any:
        found = self.rows(query, parameters)
        return found[0][0] if found else None

    def note(self, name: str) -> str | None:
        note: str | None = self.value("SELECT value FROM notes WHERE name = ?", [name])
        return note

    def set_note(self, name: str, value: str) -> None:
        self.rows("INSERT OR REPLACE INTO notes VALUES (?, ?)", [name, value])

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        with self._guarded():
            connection = self.connection
            connection.execute("BEGIN IMMEDIATE")
            self._in_transaction = True
            try:
                yield connection
                connection.commit()
            except BaseException:
                with suppress(sqlite3.Error):  # it may have been closed as damaged
                    connection.rollback()
                raise
            finally:
                self._in_transaction = False

    def reopen_if_replaced(self) -> None:
        """Follow a purge or a set-aside by another process."""
        if not self._is_current():
            self.connection.close()
            files.private_dir(os.path.dirname(self.path))
            self._open()

    def close(self) -> None:
        self.connection.close()

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            if getattr(error, "sqlite_errorcode", 0) & 0xFF not in _DAMAGE:
                raise HudError(
                    f"{self.path}: {error}; check the disk's free space and the file's owner"
                ) from error
            raise Damaged(self._set_aside()) from error

    def _open(self) -> None:
        with suppress(Damaged), self._guarded():
            self._connect()

    def _connect(self) -> None:
        # Closing any descriptor of the file would drop this process's SQLite locks, so open it only if new.
        with suppress(FileExistsError):
            os.close(files.open_private(self.path, os.O_CREAT | os.O_EXCL))  # its journal gets the same mode
        self._identity = os.stat(self.path)
        self.connection = sqlite3.connect(
            self.path, timeout=30, isolation_level=None, check_same_thread=False
        )
        if self._version() != len(schema.STEPS):
            with files.locked(f"{self.path}.lock"):
                self._migrate()
        self.connection.execute("PRAGMA synchronous = NORMAL")
        self.connection.execute("PRAGMA secure_delete = ON")
        self.connection.execute("PRAGMA journal_size_limit = 4194304")

    def _version(self) -> int:
        version: int = self.connection.execute("PRAGMA user_version").fetchone()[0]
        if version > len(schema.STEPS):
            self.connection.close()
            raise HudError(
                f"{self.path} was written by a newer hud (format {version}); upgrade hud to open it"
            )
        return version

    def _migrate(self) -> None:
        if (version := self._version()) == 0:
            self.connection.execute("PRAGMA auto_vacuum = INCREMENTAL")
            self.connection.execute("PRAGMA journal_mode = WAL")
        for number, step in enumerate(schema.STEPS[version:], version + 1):
            with self.connection:  # commits the step, or rolls it back
                self.connection.executescript(f"BEGIN IMMEDIATE; {step}; PRAGMA user_version = {number}")

    def _is_current(self) -> bool:
        try:
            return os.path.samestat(self._identity, os.stat(self.path))
        except FileNotFoundError:
            return False

    def _set_aside(self) -> str:
        aside = f"{self.path}.damaged-{time.strftime('%Y%m%d-%H%M%S')}-{time.time_ns() % 10**6}"
        message = f"The history was damaged, so a new one was begun. The old one is kept as {aside}"
        with files.locked(f"{self.path}.lock"):
            first_to_notice = self._is_current()
            for suffix in ("-wal", "-shm", "") if first_to_notice else ():
                with suppress(FileNotFoundError):
                    os.rename(self.path + suffix, aside + suffix)
        self.connection.close()  # after the move, so that SQLite writes nothing into it
        self._connect()
        if first_to_notice:
            self.damage = message
            self.set_note(SET_ASIDE, message)
        return message
