"""Spares a large repository git's two walks of its folders, while all that they depend on is unchanged.

That is each folder's entries, the ignore files, the index and git's settings. Whatever is in doubt is listed
afresh, and losing the file costs only time.
"""

import hashlib
import marshal
import os
import stat
import time
from contextlib import suppress
from typing import NamedTuple

from hud.base import files, git, repository
from hud.checkpoints import cache, stat_index
from hud.checkpoints.listing import Listing
from hud.checkpoints.store import Store, remove

FILE = "listing"
_LAYOUT = 1
_SETTINGS_FILES = (b".git/index", b".git/info/exclude")

_Stamp = tuple[int, int, int]  # only ever compared; marshal takes no named tuple


class _Folder(NamedTuple):
    stamp: _Stamp
    mode: int
    entries: bytes  # a digest of their names and kinds
    subfolders: list[bytes]
    ignore_files: list[bytes]


class _Unsure(Exception):
    """The tree has something that a kept listing could miss."""


class KeptListing:
    """For one snapshot, with the lock held."""

    def __init__(self, store: Store, project: str) -> None:
        self._store = store
        self._project = project
        self._root = os.fsencode(project) + b"/"
        self._started_ns = time.time_ns()
        self._folders: dict[bytes, _Folder] = {}
        self._settings: bytes | None = None
        self._stamps_before: dict[bytes, _Stamp | None] = {}

    def if_unchanged(self) -> Listing | None:
        with suppress(OSError, ValueError, EOFError, TypeError, git.GitError, _Unsure):
            layout, names, ignored, settings, stamps, folders = cache.read_checked(self._store.path(FILE))
            if layout != _LAYOUT:
                return None
            self._folders = dict(zip(folders, map(_Folder._make, folders.values()), strict=True))
            if (
                self._has_same_folders()
                and self._stamps(stamps) == stamps
                and self._read_settings() == settings
            ):
                return Listing(names, ignored, [])
        return None

    def folder_modes(self) -> dict[bytes, int]:
        """Of a tree that was found unchanged."""
        return {name: stat.S_IMODE(folder.mode) for name, folder in self._folders.items() if name}

    def prepare(self) -> None:
        """Call before git lists the tree, as a setting or a removed file leaves no time of change."""
        with suppress(OSError, git.GitError, _Unsure):
            self._stamps_before = self._stamps([*_SETTINGS_FILES, _global_ignore_file(self._read_settings())])

    def keep(self, listing: Listing) -> None:
        """Only if nothing that it depends on has changed since well before git began it."""
        count = listing.names.count(b"\0")
        if not listing.is_by_index or listing.unreadable or not self._stamps_before:
            return
        with suppress(OSError, _Unsure):
            folders = self._walk(set(listing.ignored), most=count)
            ignore_files = [name for folder in folders.values() for name in folder.ignore_files]
            stamps = self._stamps_before | self._stamps(ignore_files)
            plain = {name: tuple(folder) for name, folder in folders.items()}
            fields = (_LAYOUT, listing.names, listing.ignored, self._settings, stamps, plain)
            self._save(marshal.dumps(fields))

    def _save(self, body: bytes) -> None:
        """It also tries out the disk: some don't renew a folder's time when a file is made in it."""
        before = _stamp(os.stat(self._store.path()))
        files.replace_file(self._store.path(FILE), cache.with_checksum(body))
        if _stamp(os.stat(self._store.path())) == before:
            remove(self._store.path(FILE))

    def _has_same_folders(self) -> bool:
        for name, folder in self._folders.items():
            status = os.lstat(self._root + name)
            if _stamp(status) != folder.stamp:  # also when a file was only saved, by way of a rename
                now = self._read_folder(name, status)
                if (now.mode, now.entries) != (folder.mode, folder.entries):
                    return False
        return True

    def _walk(self, ignored: set[bytes], most: int) -> dict[bytes, _Folder]:
        """The folders that git looks into, empty ones too."""
        device = os.stat(self._store.path()).st_dev
        folders: dict[bytes, _Folder] = {}
        pending = [b""]
        while pending:
            name = pending.pop()
            status = os.lstat(self._root + name)
            folder = self._folders.get(name)
            if folder is None or folder.stamp != _stamp(status):
                folder = self._read_folder(name, status)
                status = os.lstat(self._root + name)
            if status.st_dev != device or not self._is_settled(status) or len(folders) > most:
                raise _Unsure
            folders[name] = folder
            pending += [inner for inner in folder.subfolders if inner + b"/" not in ignored]
        return folders

    def _read_folder(self, name: bytes, status: os.stat_result) -> _Folder:
        prefix = name + b"/" if name else b""
        entries = []
        subfolders = []
        ignore_files = []
        for entry in list(os.scandir(self._root + name)):
            folded = entry.name.lower()
            is_folder = entry.is_dir(follow_symlinks=False)
            entries.append((entry.name, is_folder, entry.is_file(follow_symlinks=False), entry.is_symlink()))
            if folded == b".git":
                if name or not is_folder:  # another repository, with an index and settings of its own
                    raise _Unsure
            elif is_folder:
                subfolders.append(prefix + entry.name)
            elif folded == b".gitignore":
                ignore_files.append(prefix + entry.name)
        digest = hashlib.sha256(repr(sorted(entries)).encode()).digest()
        return _Folder(_stamp(status), status.st_mode, digest, subfolders, ignore_files)

    def _stamps(self, names: list[bytes]) -> dict[bytes, _Stamp | None]:
        stamps: dict[bytes, _Stamp | None] = dict.fromkeys(names)
        for name in stamps:
            path = os.path.join(self._root, name)
            with suppress(FileNotFoundError, NotADirectoryError):
                status = os.stat(path)
                if not self._is_settled(status):
                    raise _Unsure
                stamps[name] = _stamp(status)
        return stamps

    def _is_settled(self, status: os.stat_result) -> bool:
        return stat_index.signature(status, self._started_ns) is not None

    def _read_settings(self) -> bytes:
        if self._settings is None:
            is_sparse = os.path.exists(self._root + b".git/info/sparse-checkout")
            if is_sparse or not repository.is_top(self._project):
                raise _Unsure
            with git.running(self._project, ("config", "--list", "-z"), {"GIT_DIR": ".git"}) as process:
                listed, _ = git.finish(process)
            # Other sections may hold credentials, and none bears on a listing.
            core = [line for line in git.names(listed) if line.startswith(b"core.")]
            ignore_file = _named_ignore_file(core)
            self._settings = hashlib.sha256(repr(core).encode()).hexdigest().encode() + b" " + ignore_file
        return self._settings


def _stamp(status: os.stat_result) -> _Stamp:
    return status.st_ino, status.st_mtime_ns, status.st_ctime_ns


def _named_ignore_file(core: list[bytes]) -> bytes:
    named = [line.partition(b"\n")[2] for line in core if line.startswith(b"core.excludesfile\n")]
    if not named:
        folder = os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config")
        return os.fsencode(os.path.join(folder, "git", "ignore"))
    if named[-1].startswith((b"%(", b":(")) or not named[-1]:  # only git knows where that leads
        raise _Unsure
    return os.path.expanduser(named[-1])


def _global_ignore_file(settings: bytes) -> bytes:
    return settings.partition(b" ")[2]
