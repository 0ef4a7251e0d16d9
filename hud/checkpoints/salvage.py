"""Finds a store's damaged files by their checksums, and replaces them with what they still hold.

A damaged pack must go altogether: git would not store again an object that its index still lists.
"""

import errno
import hashlib
import os
import zlib
from contextlib import suppress

from hud.base import files, git
from hud.checkpoints import cache, objects
from hud.checkpoints.store import Damaged, Store, entries, remove

_QUARANTINE = "salvage"  # in the store: a second, temporary store for the damaged packs
_CHECKSUM_BYTES = 20
_PIECE_BYTES = 1 << 20


def is_sound(store: Store) -> bool:
    """Whether every object file matches its checksum. One that is gone altogether doesn't show here."""
    for pack in _pack_paths(store):
        if not _pack_is_sound(pack) or not _index_is_sound(pack):
            return False
    return not _damaged_loose_objects(store)


def replace_damaged_files(store: Store) -> bool:
    """Leave only sound files in the store, and say whether any wasn't. Call with the lock held."""
    cache.delete(store)
    for name in ("config", "packed-refs", "refs"):  # hud writes none, and git stops at a damaged one
        remove(store.path(name))
    store.prepare()
    store.remove_leftovers()
    damaged_files = _damaged_loose_objects(store) + _damaged_notes(store)
    for path in damaged_files:
        remove(path)
    had_damaged_packs = _replace_damaged_packs(store)
    return bool(damaged_files) or had_damaged_packs


def _replace_damaged_packs(store: Store) -> bool:
    """Whether any pack or index was damaged."""
    quarantine = store.temporary(_QUARANTINE)
    unindexed = []
    for pack in _pack_paths(store):
        if not _pack_is_sound(pack):
            quarantine.prepare()
            _move_pack(pack, quarantine.pack_path(os.path.basename(pack)))
        elif not _index_is_sound(pack):
            remove(f"{pack}.idx")
            unindexed.append(pack)
    for pack in unindexed:
        remove(f"{pack}.rev")
        store.git("index-pack", f"{pack}.pack")
    if os.path.isdir(quarantine.folder):  # also that of a run that was killed
        _recover_objects(store, quarantine)
        remove(quarantine.folder)
        return True
    return bool(unindexed)


def _pack_paths(store: Store) -> list[str]:
    """Without the ending."""
    paths = (entry.path for entry in store.packs() if entry.name.endswith((".pack", ".idx")))
    return sorted({os.path.splitext(path)[0] for path in paths})


def _pack_is_sound(pack: str) -> bool:
    return _ends_in_its_checksum(f"{pack}.pack")


def _index_is_sound(pack: str) -> bool:
    if not _ends_in_its_checksum(f"{pack}.idx"):
        return False
    both_checksums = _tail(f"{pack}.idx", 2 * _CHECKSUM_BYTES)  # its pack's, and then its own
    pack_checksum = _tail(f"{pack}.pack", _CHECKSUM_BYTES)
    return both_checksums.startswith(pack_checksum)


def _ends_in_its_checksum(path: str) -> bool:
    digest = hashlib.sha1(usedforsecurity=False)
    try:
        with open(path, "rb") as file:
            remaining = os.fstat(file.fileno()).st_size - _CHECKSUM_BYTES
            while remaining > 0:
                piece = file.read(min(remaining, _PIECE_BYTES))
                if not piece:
                    break
                digest.update(piece)
                remaining -= len(piece)
            return file.read() == digest.digest()
    except OSError as error:
        if error.errno in (errno.ENOENT, errno.EIO):
            return False
        raise


def _tail(path: str, length: int) -> bytes:
    with open(path, "rb") as file:
        size = os.fstat(file.fileno()).st_size
        file.seek(max(0, size - length))
        return file.read()


def _damaged_loose_objects(store: Store) -> list[str]:
    return [path for id, path in store.loose_objects().items() if _id_of_loose(path) != id]


def _id_of_loose(path: str) -> str | None:
    with suppress(zlib.error), open(path, "rb") as file:
        content = zlib.decompress(file.read())
        return hashlib.sha1(content, usedforsecurity=False).hexdigest()
    return None


def _damaged_notes(store: Store) -> list[str]:
    damaged = []
    for entry in entries(store.path("notes")):
        try:
            store.read_note(entry.name)
        except Damaged:
            damaged.append(entry.path)
    return damaged


def _move_pack(pack: str, destination: str) -> None:
    remove(f"{pack}.rev")
    for ending in (".idx", ".pack"):
        with suppress(FileNotFoundError):
            os.replace(pack + ending, destination + ending)


def _recover_objects(store: Store, quarantine: Store) -> None:
    """An index leads past a flipped bit. Reading from the start needs no index, and ends at a cut."""
    quarantine.prepare()
    packs = _pack_paths(quarantine)
    for pack in packs:
        if not _ends_in_its_checksum(f"{pack}.idx"):
            remove(f"{pack}.idx")
    listed = objects.present(quarantine)
    readable = list(listed - objects.unreadable(quarantine, listed))
    if readable:
        files.private_dir(store.path("objects", "pack"))
        destination = store.pack_path("pack")
        quarantine.git("pack-objects", "-q", "--window=0", "--no-reuse-object", destination, lines=readable)
    for pack in packs:
        with suppress(FileNotFoundError), open(f"{pack}.pack", "rb") as file:
            _unpack(store, file.fileno())


def _unpack(store: Store, pack: int) -> None:
    """git fails when it comes to the damage, and keeps what it has read until then."""
    try:
        with store.running("unpack-objects", "-q", stdin=pack) as process:
            git.finish(process)
    except git.DiskFull:
        raise
    except git.GitError:
        return
