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


class FileRecord(msgspec.Struct):
    """What it takes to give one settings file back as it was."""

    agent: str
    scope: str
    created: bool = False
    blank_file: str | None = None  # the file's text, if it had no settings in it
    blanks: dict[str, str] = {}  # the text of each empty table or list that we filled


class InstallRecord(msgspec.Struct):
    """The content of installs.json."""

    version: int = VERSION
    files: dict[str, FileRecord] = {}  # by path
    folders: list[str] = []  # that we created

    def note_missing(self, folders: Iterable[Path]) -> None:
        """Remember which of these folders and their parents we are about to create."""
        created = set(self.folders)
        for folder in folders:
            created.update(str(each) for each in (folder, *folder.parents) if not each.exists())
        self.folders = sorted(created)

    def save(self) -> None:
        files.private_dir(str(_path().parent))
        # Not msgspec's JSON, which refuses a folder name that isn't UTF-8.
        text = json.dumps(msgspec.to_builtins(self), indent=2)
        files.replace_file(str(_path()), f"{text}\n".encode())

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
def open_record() -> Iterator[InstallRecord]:
    """The record, with other installers kept waiting."""
    # Locking the home folder itself leaves no file behind, not even after a dry run.
    home = os.open(_home_or_nearest_parent(), os.O_RDONLY)
    try:
        with suppress(OSError):  # NFS can't lock a folder; a write still checks that its file is unchanged
            fcntl.flock(home, fcntl.LOCK_EX)
        yield _load()
    finally:
        os.close(home)


def _home_or_nearest_parent() -> Path:
    home = Path.home()
    return next(folder for folder in (home, *home.parents) if folder.is_dir())


def _load() -> InstallRecord:
    try:
        stored = msgspec.convert(json.loads(_path().read_bytes()), dict)
        version = stored.get("version")
        if isinstance(version, int) and version > VERSION:
            raise HudError(f"{_path()} was written by a newer hud; upgrade hud")
        return msgspec.convert(stored, InstallRecord)
    except FileNotFoundError:
        return InstallRecord()
    except (ValueError, msgspec.ValidationError) as error:
        raise HudError(f"{_path()} is damaged ({error}); remove it and run this again") from None


def _path() -> Path:
    return Path(paths.installed_hooks()).with_name("installs.json")
