"""Where hud is installed, and what was there before. It holds none of the user's settings."""

import fcntl
import json
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import msgspec

from hud.base import files, paths
from hud.base.errors import HudError

VERSION = 1


class Record(msgspec.Struct):
    agent: str
    scope: str
    created: bool = False
    # The file's text, if it had no settings in it, and the text of each empty table or list that we filled.
    blank_file: str | None = None
    blanks: dict[str, str] = {}


class Ledger(msgspec.Struct):
    version: int = VERSION
    files: dict[str, Record] = {}
    folders: list[str] = []

    def note_missing(self, folders: Iterable[Path]) -> None:
        """Remember which of these folders and their parents we are about to create."""
        missing = {str(each) for folder in folders for each in (folder, *folder.parents) if not each.exists()}
        self.folders = sorted(missing.union(self.folders))

    def save(self) -> None:
        files.private_dir(str(_path().parent))
        # Not msgspec's JSON, which refuses a folder name that isn't UTF-8.
        files.replace_file(str(_path()), json.dumps(msgspec.to_builtins(self), indent=2).encode() + b"\n")

    def tidy(self) -> None:
        """Remove the folders we made that are empty again, and with the last install this file too."""
        if not self.files:
            _path().unlink(missing_ok=True)
        for folder in sorted(self.folders, reverse=True):
            with suppress(OSError):
                os.rmdir(folder)
        self.folders = [folder for folder in self.folders if os.path.isdir(folder)]
        if self.files:
            self.save()


@contextmanager
def opened() -> Iterator[Ledger]:
    """The ledger, with other installers kept waiting."""
    # Locking the home folder itself leaves no file behind, not even after a dry run.
    home = os.open(next(filter(Path.is_dir, (Path.home(), *Path.home().parents))), os.O_RDONLY)
    try:
        with suppress(OSError):  # NFS can't lock a folder; a write still checks that its file is unchanged
            fcntl.flock(home, fcntl.LOCK_EX)
        yield _load()
    finally:
        os.close(home)


def _load() -> Ledger:
    try:
        stored = msgspec.convert(json.loads(_path().read_bytes()), dict)
        if isinstance(version := stored.get("version"), int) and version > VERSION:
            raise HudError(f"{_path()} was written by a newer hud; upgrade hud")
        return msgspec.convert(stored, Ledger)
    except FileNotFoundError:
        return Ledger()
    except (ValueError, msgspec.ValidationError) as error:
        raise HudError(f"{_path()} is damaged ({error}); remove it and run this again") from None


def _path() -> Path:
    return Path(paths.installed_hooks()).with_name("installs.json")
