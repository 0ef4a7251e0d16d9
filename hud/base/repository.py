"""What a `.git` entry stands for, by git's rules (gitrepository-layout(5)) but without starting git."""

import os

_MAX_BYTES = 65536
_HEX_DIGITS = b"0123456789abcdefABCDEF"
_SHORTEST_ID = 40
_BARE = (b"bare", b"bare=true", b"bare=yes", b"bare=on", b"bare=1")


def is_top(folder: str) -> bool:
    """Whether `folder` is the top of a git working tree."""
    found = git_dir(folder)
    if found is None or not _is_valid(found):
        return False
    return _shares_a_repository(found) or not _is_bare(found)


def is_linked_worktree(folder: str) -> bool:
    """Whether `git worktree add` made `folder`, also if its repository has since moved or forgotten it."""
    found = git_dir(folder)
    if found is None:
        return False
    if _is_valid(found):
        return _shares_a_repository(found)
    is_pointer = found != os.path.join(folder, ".git")
    parent = os.path.dirname(found.rstrip("/"))
    return is_pointer and os.path.basename(parent) == "worktrees"


def in_worktree_below(path: str, top: str) -> bool:
    """Whether `path`, which lies in `top`, is or lies in a linked worktree other than `top`."""
    while len(path) > len(top):
        if is_linked_worktree(path):
            return True
        path = os.path.dirname(path)
    return False


def has_false_git(folder: str) -> bool:
    """Whether `folder` has a `.git` that doesn't make it a working tree."""
    return os.path.lexists(os.path.join(folder, ".git")) and not is_top(folder)


def git_dir(folder: str) -> str | None:
    """The folder that `.git` is or points to. It may be missing or invalid."""
    entry = os.path.join(folder, ".git")
    if not os.access(entry, os.F_OK):  # the usual answer, and the cheapest way to it
        return None
    if os.path.isdir(entry):
        return entry
    pointer = _read(entry)
    if not pointer.startswith(b"gitdir: "):
        return None
    return _resolve(folder, pointer.removeprefix(b"gitdir: "))


def registered_worktrees(top: str) -> list[str]:
    """The linked worktrees that the repository has on record. Their folders may be gone."""
    found = git_dir(top)
    if found is None:
        return []
    records = os.path.join(_common_dir(found), "worktrees")
    try:
        folders = [os.path.join(records, name) for name in os.listdir(records)]
    except OSError:
        return []
    pointers = [_resolve(folder, _read(os.path.join(folder, "gitdir"))) for folder in folders]
    return [os.path.dirname(os.path.normpath(path)) for path in pointers if path.endswith("/.git")]


def _is_valid(found: str) -> bool:
    if not _is_head(os.path.join(found, "HEAD")):
        return False
    common = _common_dir(found)
    return all(os.access(os.path.join(common, name), os.X_OK) for name in ("objects", "refs"))


def _is_head(path: str) -> bool:
    if os.path.islink(path):
        return os.readlink(path).startswith("refs/")
    head = _read(path)
    if head.startswith(b"ref:"):
        return head.removeprefix(b"ref:").lstrip().startswith(b"refs/")
    is_hex = not head[:_SHORTEST_ID].strip(_HEX_DIGITS)
    return is_hex and len(head) >= _SHORTEST_ID


def _shares_a_repository(found: str) -> bool:
    return os.path.exists(os.path.join(found, "commondir"))


def _common_dir(found: str) -> str:
    return _resolve(found, _read(os.path.join(found, "commondir")))


def _is_bare(found: str) -> bool:
    in_core = False
    bare = False
    config = _read(os.path.join(found, "config"))
    without_blanks = config.lower().translate(None, b" \t")
    for line in without_blanks.splitlines():
        if line.startswith(b"["):
            in_core = line.startswith(b"[core]")
        elif in_core and line.partition(b"=")[0] == b"bare":
            bare = line in _BARE
    return bare


def _resolve(folder: str, line: bytes) -> str:
    """The path that a file in `folder` points to."""
    path = line.partition(b"\0")[0].rstrip(b"\r\n")
    return os.path.join(folder, os.fsdecode(path))


def _read(path: str) -> bytes:
    if not os.path.isfile(path):  # also keeps us from waiting on a FIFO of that name
        return b""
    try:
        with open(path, "rb", buffering=0) as file:
            return file.read(_MAX_BYTES)
    except OSError:
        return b""
