"""Brings the store up to date with the working tree, reading only the files that may have changed."""

import os
import stat
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from hud.base import files, git
from hud.checkpoints import cache, disk, stat_index, trees
from hud.checkpoints.cache import Cache
from hud.checkpoints.rules import SnapshotRules
from hud.checkpoints.scan import Scan
from hud.checkpoints.settings import Refused
from hud.checkpoints.store import Store, remove

MAX_WATCHED = 1000  # past this many files, rewriting the index is cheaper than watching them from Python
REFUSAL_SECONDS = 600  # for which a slow refusal is repeated without looking again
_SLOW_REFUSAL_SECONDS = 1
_REFUSAL_FILE = "refused"  # a line with the limits, and then the message


class Snapshot(NamedTuple):
    tree: str
    left_out: trees.LeftOut
    total_files: int
    at: float  # when the last file had been read
    worktrees: tuple[str, ...] = ()  # those that no ignore rule hides


def take(store: Store, rules: SnapshotRules, automatic: bool = False) -> Snapshot:
    """Call with the lock held. For a while, automatic snapshots repeat a refusal that was slow to reach."""
    store.prepare()
    _repeat_or_clear_refusal(store, rules, automatic)
    started = time.monotonic()
    try:
        old = cache.load(store)
        if old.rules == rules.fingerprint:
            with suppress(git.GitError):  # the index or the last tree may be damaged: start afresh
                return update(store, rules, old, automatic)
        cache.delete(store)
        return update(store, rules, cache.empty())
    except Refused as refusal:
        if time.monotonic() - started > _SLOW_REFUSAL_SECONDS:
            files.replace_file(store.path(_REFUSAL_FILE), _limits_line(rules) + os.fsencode(str(refusal)))
        raise


def update(store: Store, rules: SnapshotRules, old: Cache, automatic: bool = False) -> Snapshot:
    """Store what has changed since `old`."""
    scan = Scan(store, rules, old, automatic)
    size = _size_within_limit(scan, rules, old)
    removed = scan.removed()
    tree = old.tree
    if removed or scan.to_read or not old.tree:
        tree = trees.write(store, old.tree, _edits(scan, removed, rules.max_file_bytes))
    at = time.time()

    usual_mode = old.usual_mode if old.tree else _commonest_mode(scan)
    file_modes = _unusual_file_modes(scan, old, usual_mode)
    modes_note = store.write_note(_with_folder_modes(scan, usual_mode, file_modes))

    new_index = None
    if not old.tree or _count_indexable(scan) > MAX_WATCHED:
        new_index = _move_watched_to_index(scan)
    new = Cache(
        rules=rules.fingerprint,
        tree=tree,
        names=scan.listing.names,
        nested=scan.nested,
        folders=scan.folders,
        watched=scan.watched,
        unsaved=scan.unsaved,
        modes=file_modes,
        usual_mode=usual_mode,
        size=size,
    )
    if new != old or new_index is not None:
        cache.save(store, new, new_index)
    return Snapshot(
        tree=trees.tree_id(tree, modes_note),
        left_out=scan.left_out(),
        total_files=len(scan.names) - len(scan.unsaved),
        at=at,
        worktrees=tuple(map(os.fsdecode, scan.worktrees)),
    )


def _repeat_or_clear_refusal(store: Store, rules: SnapshotRules, automatic: bool) -> None:
    path = store.path(_REFUSAL_FILE)
    with suppress(FileNotFoundError), open(path, "rb") as file:
        age = abs(time.time() - os.fstat(file.fileno()).st_mtime)
        if automatic and age < REFUSAL_SECONDS and file.readline() == _limits_line(rules):
            raise Refused(os.fsdecode(file.read()))
        remove(path)


def _limits_line(rules: SnapshotRules) -> bytes:
    return f"{rules.max_files} {rules.max_tree_bytes}\n".encode()


def _size_within_limit(scan: Scan, rules: SnapshotRules, old: Cache) -> int:
    size = old.size + sum(status.st_size for status in scan.to_read.values())
    if size > rules.max_tree_bytes and old.tree:  # that counted old versions too
        size = sum(status.st_size for _, status in scan.statuses(scan.saved()))
    if size > rules.max_tree_bytes:
        raise rules.too_many_bytes()
    return size


def _edits(scan: Scan, removed: set[bytes], max_file_bytes: int) -> Iterator[trees.Edit]:
    """Removals go first: a file may be giving way to a folder of the same name."""
    for name in removed:
        yield trees.Edit(name, content=None)
    for name, status in sorted(scan.to_read.items()):
        content = _read_or_mark_unsaved(scan, name, status, max_file_bytes)
        yield trees.Edit(name, content, trees.git_mode(status.st_mode))


def _read_or_mark_unsaved(scan: Scan, name: bytes, status: os.stat_result, max_bytes: int) -> bytes | None:
    try:
        content = disk.read(scan.disk.root + name, status, max_bytes)
    except FileNotFoundError:
        scan.mark_unsaved(name, None)
        return None
    except OSError:
        scan.mark_unsaved(name, "unreadable")
        return None
    if len(content) > max_bytes:
        scan.mark_unsaved(name, "oversized")
        return None
    return content


def _commonest_mode(scan: Scan) -> int:
    """Of the plain files that can't be run. Of two that are as common, the lower."""
    modes = (status.st_mode for status in scan.to_read.values())
    counts = Counter(stat.S_IMODE(mode) for mode in modes if stat.S_ISREG(mode) and not mode & stat.S_IXUSR)
    return max(sorted(counts), key=lambda mode: counts[mode], default=trees.DEFAULT_MODE)


def _unusual_file_modes(scan: Scan, old: Cache, usual_mode: int) -> dict[bytes, int]:
    modes = {}
    for name, mode in old.modes.items():
        is_unchanged = name in scan.names and name not in scan.unsaved and name not in scan.to_read
        if is_unchanged:
            modes[name] = mode
    for name, status in scan.to_read.items():
        mode = stat.S_IMODE(status.st_mode)
        if stat.S_ISREG(status.st_mode) and mode != trees.expected_mode(usual_mode, mode):
            modes[name] = mode
    return modes


def _with_folder_modes(scan: Scan, usual_mode: int, file_modes: dict[bytes, int]) -> trees.Modes:
    unusual = {os.fsdecode(name): mode for name, mode in file_modes.items()}
    expected = trees.expected_folder_mode(usual_mode)
    for folder in scan.folders:
        try:
            mode = scan.disk.folder_mode(folder)
        except OSError:
            continue
        if mode is not None and mode != expected:
            unusual[os.fsdecode(folder) + "/"] = mode
    return trees.Modes(usual_mode, unusual)


def _count_indexable(scan: Scan) -> int:
    return len([signature for signature in scan.watched.values() if signature is not None])


def _move_watched_to_index(scan: Scan) -> dict[bytes, bytes]:
    """The signatures for a new index. Only files that are too fresh to have one stay watched."""
    # git found these unchanged. Any change since has made them too fresh for a signature.
    unchanged = scan.saved() - scan.watched.keys()
    signatures = dict.fromkeys(unchanged) | scan.watched
    for name, status in scan.statuses(unchanged):
        signatures[name] = stat_index.signature(status, scan.started_ns)
    scan.watched = {name: None for name, signature in signatures.items() if signature is None}
    return {name: signature for name, signature in signatures.items() if signature is not None}
