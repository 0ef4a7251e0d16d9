"""Read-only git calls on the user's repository: no locks, hooks, monitors, network or inherited GIT_*."""

import os
import subprocess
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress

from hud.base import repository
from hud.base.errors import HudError

# These say where git and the user's settings are. The others would redirect it to another repository.
_INHERITED = ("GIT_EXEC_PATH", "GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM", "GIT_CONFIG_NOSYSTEM")
_NO_HOOKS = ("-c", "core.fsmonitor=", "-c", f"core.hooksPath={os.devnull}")
_NO_ROOM = (b"No space left on device", b"Out of diskspace", b"quota exceeded")

Process = subprocess.Popen[bytes]


class GitError(HudError):
    """git is missing, failed or took too long."""


class DiskFull(GitError):
    """git could not write for lack of space."""


@contextmanager
def running(
    directory: str | bytes,
    arguments: Sequence[str | bytes],
    variables: Mapping[str, str] | None = None,
    stdin: int = subprocess.PIPE,
    stderr: int = subprocess.PIPE,
) -> Iterator[Process]:
    """Start git, by default with all three streams piped. It does not outlive the block."""
    env = _environment()
    env.update(variables or {})
    command: list[str | bytes] = ["git", "-C", directory, *_NO_HOOKS, *arguments]
    try:
        process = subprocess.Popen(
            command, stdin=stdin, stdout=subprocess.PIPE, stderr=stderr, env=env, umask=0o077
        )
    except FileNotFoundError:
        raise GitError("git was not found; install it, or add it to PATH") from None
    with suppress(BrokenPipeError), process:
        try:
            yield process
        finally:
            process.kill()


def _environment() -> dict[str, str]:
    env = {key: value for key, value in os.environ.items() if not key.startswith("GIT_") or key in _INHERITED}
    env.update(GIT_OPTIONAL_LOCKS="0", GIT_NO_LAZY_FETCH="1", GIT_ALLOW_PROTOCOL="none", LC_ALL="C")
    return env


def finish(process: Process, input: bytes = b"", timeout: float | None = None) -> tuple[bytes, bytes]:
    """What a running git wrote to stdout and stderr. Raises GitError unless it succeeds."""
    try:
        output, errors = process.communicate(input, timeout)
    except subprocess.TimeoutExpired:
        raise GitError(f"git took more than {timeout:g} s; try again") from None
    if process.returncode:
        raise _failure(process.returncode, errors)
    return output, errors


def _failure(status: int, errors: bytes) -> GitError:
    if any(words in errors for words in _NO_ROOM):
        return DiskFull("the disk is full; free some space, as `hud checkpoint prune` does")
    for line in errors.decode(errors="replace").splitlines():
        if line.startswith(("fatal:", "error:")):
            return GitError(f"git failed: {line.partition(': ')[2]}")
    return GitError(f"git failed: status {status}")


def read(directory: str, *arguments: str, timeout: float | None = 30) -> bytes:
    """The output of a git command that only reads.

    `status`, `diff` and `ls-files --modified` run the user's clean filters; plain `ls-files` does not.
    """
    with running(directory, arguments) as process:
        output, _ = finish(process, timeout=timeout)
        return output


def names(output: bytes) -> list[bytes]:
    """The entries that a command printed under `-z`."""
    return output.split(b"\0")[:-1]


def quote(path: bytes) -> bytes:
    """As git reads a path that may hold anything."""
    escaped = path.replace(b"\\", b"\\\\").replace(b'"', b'\\"').replace(b"\n", b"\\n")
    return b'"' + escaped + b'"'


def branch(project: str) -> str | None:
    """The branch that is checked out; None on a detached HEAD and outside a repository."""
    if not repository.is_top(project):
        return None
    try:
        head = _head(project)
    except (OSError, GitError):
        return None
    if not head.startswith(b"refs/heads/"):
        return None
    return head.removeprefix(b"refs/heads/").decode(errors="replace")


def _head(project: str) -> bytes:
    path = os.path.join(project, ".git", "HEAD")
    head = b""
    if os.path.isfile(path):  # saves a process in the usual case
        with open(path, "rb") as file:
            head = file.readline(4096).strip().removeprefix(b"ref: ")
    if head in (b"", b"refs/heads/.invalid"):  # a linked worktree, or refs kept in a reftable
        return read(project, "symbolic-ref", "--quiet", "HEAD", timeout=2).strip()
    return head
