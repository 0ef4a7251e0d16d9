"""Stored trees. A tree's id is git's, a dash, and the name of the note with the modes that git can't hold."""

import os
import stat
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from typing import NamedTuple

from hud.base import git
from hud.checkpoints.model import Skipped, SkipReason
from hud.checkpoints.store import Store

# The three modes that git knows for what is no folder.
LINK = 0o120000
_PROGRAM = 0o100755
_PLAIN_FILE = 0o100644

DEFAULT_MODE = 0o644  # the usual one in a tree with no plain file to tell by
_READ_BITS = 0o444
_IMPORT_SETTINGS = ("-c", "fastimport.unpackLimit=0", "-c", "pack.compression=1")


class Edit(NamedTuple):
    name: bytes
    content: bytes | None  # None removes the file, unless there is a blob
    git_mode: int = 0
    blob: str = ""  # for content that the store has already


class Entry(NamedTuple):
    blob: str
    mode: int  # LINK, or the permission bits


class Modes(NamedTuple):
    usual: int
    unusual: dict[str, int]  # a folder's name ends in a slash

    def of_file(self, name: bytes, git_mode: int) -> int:
        if git_mode == LINK:
            return LINK
        return self.unusual.get(os.fsdecode(name), expected_mode(self.usual, git_mode))

    def of_folder(self, name: bytes) -> int:
        return self.unusual.get(os.fsdecode(name) + "/", expected_folder_mode(self.usual))


class LeftOut(NamedTuple):
    """What was on disk and is not in a tree. A folder's name ends in a slash."""

    skipped: dict[str, SkipReason]
    ignored: list[str]

    def reasons(self) -> dict[bytes, str]:
        named = dict.fromkeys(self.ignored, "ignored") | dict(self.skipped)
        return {os.fsencode(path): reason for path, reason in named.items()}

    def skipped_files(self) -> tuple[Skipped, ...]:
        return tuple(Skipped(path, reason) for path, reason in sorted(self.skipped.items()))

    def merged_with(self, newer: "LeftOut") -> "LeftOut":
        return LeftOut(self.skipped | newer.skipped, sorted({*self.ignored, *newer.ignored}))


def reason_for(name: bytes, reasons: dict[bytes, str]) -> str | None:
    """Why that name, or a folder above it, was left out."""
    reason = reasons.get(name)
    while name and not reason:
        name = name.rpartition(b"/")[0]
        reason = reasons.get(name + b"/")
    return reason


def git_mode(mode: int) -> int:
    """What git keeps of an `st_mode`."""
    if stat.S_ISLNK(mode):
        return LINK
    if mode & stat.S_IXUSR:
        return _PROGRAM
    return _PLAIN_FILE


def expected_mode(usual: int, mode: int) -> int:
    """The permission bits of a file that was made under the same umask as the usual ones."""
    if mode & stat.S_IXUSR:
        return expected_folder_mode(usual)
    return usual


def expected_folder_mode(usual: int) -> int:
    """Under one umask, folders and programs may be run by whoever may read a plain file."""
    execute_bits = (usual & _READ_BITS) >> 2
    return usual | execute_bits


def tree_id(git_tree: str, modes_note: str) -> str:
    return f"{git_tree}-{modes_note}"


def git_tree(tree: str) -> str:
    return tree.partition("-")[0]


def modes_note(tree: str) -> str:
    return tree.partition("-")[2]


def modes(store: Store, tree: str) -> Modes:
    return Modes(*store.read_note(modes_note(tree)))


def left_out(store: Store, note: str) -> LeftOut:
    return LeftOut(*store.read_note(note))


def entries(store: Store, tree: str) -> dict[bytes, Entry]:
    recorded = modes(store, tree)
    found = {}
    for line in git.names(store.git("ls-tree", "-r", "-z", git_tree(tree))):
        description, _, name = line.partition(b"\t")
        mode, _kind, blob = description.split()
        found[name] = Entry(blob.decode(), recorded.of_file(name, int(mode, 8)))
    return found


def differing(store: Store, old: str, new: str) -> list[bytes]:
    """The names that git sees a difference in."""
    options = ("-r", "-z", "--name-only", "--no-renames")
    return git.names(store.git("diff-tree", *options, git_tree(old), git_tree(new)))


def write(store: Store, base: str, edits: Iterable[Edit]) -> str:
    """Make a git tree from `base` and edits to it. The new objects arrive as one pack, or not at all."""
    store.remove_leftovers()
    try:
        with store.running(*_IMPORT_SETTINGS, "fast-import", "--quiet", "--done", "--depth=0") as process:
            assert process.stdin
            with suppress(BrokenPipeError):  # `finish` has git's reason
                process.stdin.writelines(_import_commands(base, edits))
                process.stdin.flush()
            answer_to_ls, _ = git.finish(process)
            _mode, _kind, id, *_ = answer_to_ls.split()
            return id.decode()
    finally:
        store.remove_leftovers()


def with_entries(
    store: Store,
    tree: str,
    changed: Mapping[bytes, Entry | None],
    contents: Mapping[str, bytes] | None = None,
    folder_modes: Mapping[str, int] | None = None,
) -> str:
    """That tree with other versions of some files. `contents` are those that the store lacks, by blob."""
    old = modes(store, tree)
    unusual = old.unusual | dict(folder_modes or {})
    edits: list[Edit] = []
    for name, entry in changed.items():
        unusual.pop(os.fsdecode(name), None)
        if entry is None:
            edits.insert(0, Edit(name, content=None))  # a file may be giving way to a folder
            continue
        if entry.mode not in (LINK, expected_mode(old.usual, entry.mode)):
            unusual[os.fsdecode(name)] = entry.mode
        if contents and entry.blob in contents:
            edits.append(Edit(name, contents[entry.blob], git_mode(entry.mode)))
        else:
            edits.append(Edit(name, None, git_mode(entry.mode), entry.blob))
    return tree_id(write(store, git_tree(tree), edits), store.write_note(Modes(old.usual, unusual)))


def _import_commands(base: str, edits: Iterable[Edit]) -> Iterator[bytes]:
    # fast-import builds trees only for a commit. With a fixed date, an unchanged tree adds no object.
    yield b"commit refs/unused\ncommitter hud <> 0 +0000\ndata 0\n"
    if base:
        yield b'M 040000 %s ""\n' % base.encode()
    for name, content, mode, blob in edits:
        if blob:
            yield b"M %o %s %s\n" % (mode, blob.encode(), git.quote(name))
        elif content is None:
            yield b"D %s\n" % git.quote(name)
        else:
            yield b"M %o inline %s\ndata %d\n%s\n" % (mode, git.quote(name), len(content), content)
    yield b'ls ""\n\nreset refs/unused\n\ndone\n'
