"""A store's pack files. A pack's name is that of its files, without their endings."""

import os
from collections.abc import Iterable

from hud.base import git
from hud.checkpoints.store import Store, remove

_SETTINGS = ("-c", "core.bigFileThreshold=2m", "-c", "pack.threads=1", "-c", "pack.compression=1")
_PACK_OBJECTS = ("pack-objects", "-q", "--delta-base-offset", "--window=4")


def names(store: Store) -> set[str]:
    return {os.path.splitext(entry.name)[0] for entry in store.packs()}


def write(store: Store, lines: Iterable[str]) -> str:
    """Pack the objects on those lines of `rev-list --objects`. Returns the pack's name."""
    store.remove_leftovers()
    try:
        checksum = store.git(*_SETTINGS, *_PACK_OBJECTS, store.pack_path("pack"), lines=list(lines))
    finally:
        store.remove_leftovers()
    return f"pack-{checksum.decode().strip()}"


def delete(store: Store, pack: str) -> None:
    for ending in (".idx", ".rev", ".pack"):  # git ignores a pack without its index
        remove(store.pack_path(pack + ending))


def object_ids(store: Store, pack: str) -> set[str]:
    with (
        open(store.pack_path(f"{pack}.idx"), "rb") as index,
        store.running("show-index", stdin=index.fileno()) as process,
    ):
        output, _ = git.finish(process)
    ids = set()
    for line in output.decode().splitlines():
        _offset, id, *_ = line.split()
        ids.add(id)
    return ids


def size(store: Store, pack: str) -> int:
    return sum(entry.stat().st_size for entry in store.packs() if entry.name.startswith(f"{pack}."))
