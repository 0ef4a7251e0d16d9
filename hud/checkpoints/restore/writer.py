"""Changes the working tree: one file at a time, each replaced whole."""

import hashlib
import os
import stat
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from hud.checkpoints import disk, objects, trees
from hud.checkpoints.restore.model import Step
from hud.checkpoints.restore.sides import Sides
from hud.checkpoints.store import Store

DRAFT = b".hud-restore-draft"  # a file's name while a restore writes it

_FOLDER_FLAGS = os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW
_NAME_CACHE_SECONDS = 2  # FUSE remembers a name for one, by default
_POLL_SECONDS = 0.05


class Writer:
    """Reaches each folder by descriptor, one level at a time, so no link can lead it out of the project."""

    def __init__(self, store: Store, sides: Sides) -> None:
        self._store = store
        self._sides = sides
        self._project = sides.project
        self._awaiting_mode: set[bytes] = set()  # folders get their mode last, as it may forbid writing
        self.failures: dict[str, str] = {}  # the reasons, by path

    def run(self, steps: list[Step]) -> None:
        folders = [os.fsencode(step.path.removesuffix("/")) for step in steps if step.is_folder]
        removals = _files_to(steps, "remove")
        creations = _files_to(steps, "create")
        writes = _files_to(steps, "create", "overwrite", "chmod")

        self._make_writable(folders)
        removed = self._remove_files(removals)
        removed += self._remove_emptied_folders(removals)
        folders_of_creations = disk.folders_of(creations)
        self._wait_until_forgotten(removed, [*creations, *folders_of_creations])
        self._respell_folders(folders_of_creations)
        self._write_files(writes)
        self._set_folder_modes()

    def _make_writable(self, folders: list[bytes]) -> None:
        self._awaiting_mode.update(folders)
        for name in folders:
            with suppress(OSError):
                self._chmod_folder(name, extra_bits=stat.S_IRWXU)

    def _remove_files(self, names: list[bytes]) -> list[bytes]:
        """Returns those that are gone."""
        for name in names:
            with self._noting_failure(name):
                self._remove(name)
        return [name for name in names if os.fsdecode(name) not in self.failures]

    def _remove_emptied_folders(self, removals: list[bytes]) -> list[bytes]:
        """Returns those that are gone."""
        unwanted = disk.folders_of(removals) - self._sides.wanted_folders
        removed = []
        for name in sorted(unwanted, reverse=True):  # the deepest first
            with suppress(OSError):
                self._remove_if_empty(name)
                removed.append(name)
        return removed

    def _wait_until_forgotten(self, removed: list[bytes], coming: list[bytes]) -> None:
        """A FUSE or network disk that ignores case goes on finding a removed name by its other spellings."""
        folded = {disk.fold(name) for name in removed}
        root = os.fsencode(self._project)
        alike = [os.path.join(root, name) for name in coming if disk.fold(name) in folded]
        deadline = time.monotonic() + _NAME_CACHE_SECONDS
        while any(map(os.path.lexists, alike)) and time.monotonic() < deadline:
            time.sleep(_POLL_SECONDS)

    def _respell_folders(self, folders: set[bytes]) -> None:
        """Where case is ignored, a folder that had to stay has kept the wrong one."""
        on_disk = disk.Disk(self._project)
        for name in sorted(folders):
            present_leaf = os.path.basename(on_disk.spelling(name))
            if present_leaf != os.path.basename(name):
                with self._noting_failure(name + b"/"):
                    self._respell(name, present_leaf)

    def _write_files(self, names: list[bytes]) -> None:
        blobs = objects.read(self._store, [self._sides.wanted[name].blob for name in names])
        for name, blob in zip(names, blobs, strict=True):
            with self._noting_failure(name):
                self._write(name, blob.content)

    def _set_folder_modes(self) -> None:
        for name in sorted(self._awaiting_mode, reverse=True):  # the deepest first
            with self._noting_failure(name + b"/"):
                self._chmod_folder(name)

    @contextmanager
    def _noting_failure(self, name: bytes) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            self.failures[os.fsdecode(name)] = error.strerror or str(error)

    @contextmanager
    def _open_parent(self, name: bytes, create: bool = False) -> Iterator[tuple[int, bytes]]:
        """The descriptor of the folder that holds `name`, and the last part of `name`."""
        *parts, leaf = name.split(b"/")
        folder = os.open(self._project, _FOLDER_FLAGS)
        try:
            for depth, part in enumerate(parts, 1):
                if create and not _status(part, folder):
                    os.mkdir(part, stat.S_IRWXU, dir_fd=folder)
                    self._awaiting_mode.add(b"/".join(parts[:depth]))
                    _copy_owner(os.fstat(folder), part, folder)
                outer = folder
                folder = os.open(part, _FOLDER_FLAGS, dir_fd=outer)
                os.close(outer)
            yield folder, leaf
        finally:
            os.close(folder)

    def _chmod_folder(self, name: bytes, extra_bits: int = 0) -> None:
        mode = self._sides.wanted_modes.of_folder(name) | extra_bits
        with self._open_parent(name) as (folder, leaf):
            if not stat.S_ISDIR(os.lstat(leaf, dir_fd=folder).st_mode):
                raise OSError("is no longer a folder")
            os.chmod(leaf, mode, dir_fd=folder)

    def _check_saved(self, name: bytes, leaf: bytes, folder: int) -> None:
        """The last look before content goes: the bytes themselves must be in a checkpoint."""
        for entry in (self._sides.saved.get(name), self._sides.wanted.get(name)):
            if entry and has_content(leaf, entry, folder):
                return
        raise OSError("changed after the safety checkpoint")

    def _remove(self, name: bytes) -> None:
        with suppress(FileNotFoundError), self._open_parent(name) as (folder, leaf):
            self._check_saved(name, leaf, folder)
            os.unlink(leaf, dir_fd=folder)

    def _remove_if_empty(self, name: bytes) -> None:
        with self._open_parent(name) as (folder, leaf):
            holds_the_users_shell = os.path.samestat(os.lstat(leaf, dir_fd=folder), os.stat("."))
            if not holds_the_users_shell:
                os.rmdir(leaf, dir_fd=folder)

    def _respell(self, name: bytes, present_leaf: bytes) -> None:
        with self._open_parent(name) as (folder, leaf):
            # Some systems take a rename between two spellings for done, so it goes by way of a third name.
            between = leaf + b".hud-restore"
            if _status(between, folder):
                raise OSError(f"{os.fsdecode(between)} is in the way")
            os.rename(present_leaf, between, src_dir_fd=folder, dst_dir_fd=folder)
            os.rename(between, leaf, src_dir_fd=folder, dst_dir_fd=folder)

    def _write(self, name: bytes, content: bytes | None) -> None:
        if content is None:
            raise OSError("its content can't be read from the store")
        mode = self._sides.wanted[name].mode
        with self._open_parent(name, create=True) as (folder, leaf):
            try:
                owner = _status(leaf, folder) or os.fstat(folder)
                _write_draft(folder, content, mode, owner)
                self._make_way(name, leaf, folder)
                os.rename(DRAFT, leaf, src_dir_fd=folder, dst_dir_fd=folder)
            finally:
                with suppress(FileNotFoundError):
                    os.unlink(DRAFT, dir_fd=folder)

    def _make_way(self, name: bytes, leaf: bytes, folder: int) -> None:
        """Raises OSError unless all that is there is a saved file, or empty folders, which it removes."""
        status = _status(leaf, folder)
        if status is None:
            return
        if not stat.S_ISDIR(status.st_mode):
            self._check_saved(name, leaf, folder)
            return
        path = os.path.join(os.fsencode(self._project), name)
        for inner, _, _ in os.walk(path, topdown=False):
            os.rmdir(inner)


def has_content(path: bytes, entry: trees.Entry, folder: int | None = None) -> bool:
    """Whether what is on disk has that entry's content."""
    status = os.lstat(path, dir_fd=folder)
    digest = hashlib.sha1(b"blob %d\0" % status.st_size, usedforsecurity=False)
    if entry.mode == trees.LINK:
        if not stat.S_ISLNK(status.st_mode):
            return False
        digest.update(os.readlink(path, dir_fd=folder))
    else:
        if not stat.S_ISREG(status.st_mode):
            return False
        with open(os.open(path, disk.READ_FLAGS, dir_fd=folder), "rb") as file:
            hashlib.file_digest(file, lambda: digest)
    return digest.hexdigest() == entry.blob


def _files_to(steps: list[Step], *actions: str) -> list[bytes]:
    return [os.fsencode(step.path) for step in steps if step.action in actions and not step.is_folder]


def _status(leaf: bytes, folder: int) -> os.stat_result | None:
    try:
        return os.lstat(leaf, dir_fd=folder)
    except FileNotFoundError:
        return None


def _write_draft(folder: int, content: bytes, mode: int, owner: os.stat_result) -> None:
    with suppress(FileNotFoundError):
        os.unlink(DRAFT, dir_fd=folder)
    if mode == trees.LINK:
        os.symlink(content, DRAFT, dir_fd=folder)
        _copy_owner(owner, DRAFT, folder)
        return
    descriptor = os.open(DRAFT, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600, dir_fd=folder)
    with open(descriptor, "wb") as file:
        file.write(content)
        file.flush()
        _copy_owner(owner, DRAFT, folder)
        os.fchmod(file.fileno(), mode)


def _copy_owner(source: os.stat_result, leaf: bytes, folder: int) -> None:
    """Run as root, as in many containers, a restore must not take the files from their owner."""
    with suppress(OSError):
        os.chown(leaf, source.st_uid, source.st_gid, dir_fd=folder, follow_symlinks=False)
