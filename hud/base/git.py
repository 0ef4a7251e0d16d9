"""Read-only git calls on the user's repository: no locks, hooks, monitors, network or inherited GIT_*."""

import os
import subprocess
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress

from hud.base.errors import HudError

# These say where git and the user's settings are. The others would redirect it to another repository.
_INHERITED = ("GIT_EXEC_PATH", "GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM", "GIT_CONFIG_NOSYSTEM")
_QUIET = ("-c", "core.fsmonitor=", "-c", f"core.hooksPath={os.devnull}")

Process = subprocess.Popen[bytes]


class GitError(HudError):
    """git is missing, failed or took too long."""


@contextmanager
def running(
    directory: str | bytes, arguments: Sequence[str | bytes], variables: Mapping[str, str] | None = None
) -> Iterator[Process]:
    """Start git with all three streams piped. It does not outlive the block."""
    env = {key: value for key, value in os.environ.items() if key[:4] != "GIT_" or key in _INHERITED}
    env.update(GIT_OPTIONAL_LOCKS="0", GIT_NO_LAZY_FETCH="1", GIT_ALLOW_PROTOCOL="none", LC_ALL="C")
    env.update(variables or {})
    command: list[str | bytes] = ["git", "-C", directory, *_QUIET, *arguments]
    pipe = subprocess.PIPE
    try:
        process = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe, env=env, umask=0o077)
    except FileNotFoundError:
        raise GitError("git was not found; install it, or add it to PATH") from None
    with suppress(BrokenPipeError), process:
        try:
            yield process
        finally:
            process.kill()


def finish(process: Process, input: bytes = b"", timeout: float | None = None) -> tuple[bytes, bytes]:
    """What a running git wrote to stdout and stderr. Raises GitError unless it succeeds."""
    try:
        output, errors = process.communicate(input, timeout)
    except subprocess.TimeoutExpired:
        raise GitError(f"git took more than {timeout:g} s; try again") from None
    if process.returncode:
        lines = errors.decode(errors="replace").splitlines()
        cause = next((line for line in lines if line.startswith(("fatal:", "error:"))), None)
        raise GitError(f"git failed: {cause.partition(': ')[2] if cause else f'status {process.returncode}'}")
    return output, errors


def read(directory: str, *arguments: str, timeout: float | None = 30) -> bytes:
    """The output of a git command that only reads.

    `status`, `diff` and `ls-files --modified` run the user's clean filters; plain `ls-files` does not.
    """
    with running(directory, arguments) as process:
        return finish(process, timeout=timeout)[0]


def names(output: bytes) -> list[bytes]:
    """The entries that a command printed under `-z`."""
    return output.split(b"\0")[:-1]


def branch(project: str) -> str | None:
    """The branch that is checked out; None on a detached HEAD and outside a repository."""
    path = os.path.join(project, ".git", "HEAD")
    with suppress(OSError, GitError):
        head = b""
        if os.path.isfile(path):  # saves a process in the usual case
            with open(path, "rb") as file:
                head = file.readline(4096).strip().removeprefix(b"ref: ")
        if head in (b"", b"refs/heads/.invalid"):  # a linked worktree, or refs kept in a reftable
            head = read(project, "symbolic-ref", "--quiet", "HEAD", timeout=2).strip()
        if head.startswith(b"refs/heads/"):
            return head.removeprefix(b"refs/heads/").decode(errors="replace")
    return None
