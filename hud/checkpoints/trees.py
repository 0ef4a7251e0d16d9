"""Stored trees. A tree's id is git's, a dash, and the name of the note with the modes that git can't hold."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple

from hud.base import git
from hud.checkpoints.listing import quote
from hud.checkpoints.model import Skipped, SkipReason
from hud.checkpoints.store import Store

LINK = 0o120000

Edit = tuple[bytes, int, bytes | None]  # name, git's mode, content (None removes it)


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
        return self.unusual.get(os.fsdecode(name) + "/", expected_mode(self.usual, 0o100))


class LeftOut(NamedTuple):
    """What was on disk and is not in a tree. A folder's name ends in a slash."""

    skipped: dict[str, SkipReason]
    ignored: list[str]

    def reasons(self) -> dict[bytes, str]:
        named = dict.fromkeys(self.ignored, "ignored") | dict(self.skipped)
        return {os.fsencode(path): reason for path, reason in named.items()}

    def skipped_files(self) -> tuple[Skipped, ...]:
        return tuple(Skipped(*pair) for pair in sorted(self.skipped.items()))


def reason_for(name: bytes, reasons: dict[bytes, str]) -> str | None:
    """Why that name, or a folder above it, was left out."""
    reason = reasons.get(name)
    while name and not reason:
        name = name.rpartition(b"/")[0]
        reason = reasons.get(name + b"/")
    return reason


def expected_mode(usual: int, mode: int) -> int:
    """Under one umask, programs and folders may be run by whoever may read a plain file."""
    return usual | (usual & 0o444) >> 2 if mode & 0o100 else usual


def git_tree(tree: str) -> str:
    return tree.partition("-")[0]


def modes_note(tree: str) -> str:
    return tree.partition("-")[2]


def modes(store: Store, tree: str) -> Modes:
    return Modes(*store.read_note(modes_note(tree)))


def left_out(store: Store, note: str) -> LeftOut:
    return LeftOut(*store.read_note(note))


def entries(store: Store, tree: str) -> dict[bytes, Entry]:
    recorded, found = modes(store, tree), {}
    for line in git.names(store.git("ls-tree", "-r", "-z", git_tree(tree))):
        name = line[53:]  # after "100644 blob ", the id and a tab
        found[name] = Entry(line[12:52].decode(), recorded.of_file(name, int(line[:6], 8)))
    return found


def write(store: Store, base: str, edits: Iterable[Edit]) -> str:
    """Make a git tree from `base` and edits to it. The new objects arrive as one pack, or not at all."""
    store.remove_leftovers()
    options = ("-c", "fastimport.unpackLimit=0", "-c", "pack.compression=1")
    try:
        with store.running(*options, "fast-import", "--quiet", "--done", "--depth=0") as process:
            assert process.stdin
            with suppress(BrokenPipeError):  # `finish` has git's reason
                process.stdin.writelines(_commands(base, edits))
                process.stdin.flush()
            return git.finish(process)[0].split()[2].decode()
    finally:
        store.remove_leftovers()


def _commands(base: str, edits: Iterable[Edit]) -> Iterator[bytes]:
    # fast-import builds trees only for a commit. With a fixed date, an unchanged tree adds no object.
    yield b"commit refs/unused\ncommitter hud <> 0 +0000\ndata 0\n"
    if base:
        yield b'M 040000 %s ""\n' % base.encode()
    for name, mode, content in edits:
        if content is None:
            yield b"D %s\n" % quote(name)
        else:
            yield b"M %o inline %s\ndata %d\n%s\n" % (mode, quote(name), len(content), content)
    yield b'ls ""\n\nreset refs/unused\n\ndone\n'
