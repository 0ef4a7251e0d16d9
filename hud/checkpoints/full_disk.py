"""Repacking where there is no room for a second copy of everything."""

import os
import shutil
import tempfile
from collections.abc import Collection, Iterator
from contextlib import contextmanager

from hud.base import git
from hud.base.errors import HudError
from hud.checkpoints import packs
from hud.checkpoints.store import Store, remove

_OTHER_DISKS = ("/var/tmp", "/tmp", "/dev/shm")  # those that outlast a reboot first
_ROOM_MARGIN = 2  # times the old pack's size, as the new one's is not known beforehand


def repack_one_by_one(store: Store, needed: dict[str, str]) -> None:
    """Smallest pack first, each making room for the next. `needed` has `pack-objects` lines by id."""
    for id, path in store.loose_objects().items():
        if id not in needed:
            remove(path)
    contents = {pack: packs.object_ids(store, pack) for pack in packs.names(store)}
    wasteful = [pack for pack, ids in contents.items() if not ids <= needed.keys()]
    for pack in wasteful:
        if contents[pack].isdisjoint(needed):
            packs.delete(store, pack)
    partly_needed = packs.names(store).intersection(wasteful)
    for pack in sorted(partly_needed, key=lambda pack: packs.size(store, pack)):
        lines = [needed[id] for id in sorted(contents[pack]) if id in needed]
        try:
            packs.write(store, lines)
        except git.DiskFull:
            _replace_by_way_of_another_disk(store, pack, lines)
        else:
            packs.delete(store, pack)


def _replace_by_way_of_another_disk(store: Store, old_pack: str, lines: Collection[str]) -> None:
    """Links stand in for the new pack until it is copied back, so the store is whole at every step."""
    with _staging_store(store, packs.size(store, old_pack)) as staging:
        new_pack = packs.write(staging, lines)
        if packs.size(staging, new_pack) >= packs.size(store, old_pack):
            return
        names = [f"{new_pack}.pack", f"{new_pack}.idx"]
        for name in names:
            remove(store.pack_path(name))
            os.symlink(staging.pack_path(name), store.pack_path(name))
        packs.delete(store, old_pack)
        draft = store.pack_path("tmp_returning")
        for name in names:
            shutil.copy(staging.pack_path(name), draft)
            with open(draft, "rb") as file:
                os.fsync(file.fileno())
            os.replace(draft, store.pack_path(name))


@contextmanager
def _staging_store(store: Store, size: int) -> Iterator[Store]:
    """An empty store on a disk with room for that size, which reads the objects of `store`."""
    folder = tempfile.mkdtemp(prefix="hud-repack-", dir=_folder_with_room(size))
    staging = store.temporary(folder)
    try:
        staging.borrow_from(store)
        yield staging
    finally:
        if not _links_into(store, staging.folder):
            remove(staging.folder)


def _folder_with_room(size: int) -> str:
    candidates = (os.environ.get("TMPDIR", ""), *_OTHER_DISKS)
    writable = [folder for folder in candidates if os.access(folder, os.W_OK)]
    for folder in writable:
        if shutil.disk_usage(folder).free > _ROOM_MARGIN * size:
            return os.path.abspath(folder)
    raise HudError(
        "the checkpoints are dropped, but freeing the rest of their space needs room on another disk; "
        "point TMPDIR at one and prune again"
    )


def _links_into(store: Store, folder: str) -> bool:
    targets = [os.readlink(entry.path) for entry in store.packs() if entry.is_symlink()]
    return any(target.startswith(folder) for target in targets)
