"""The check of a command that runs on another machine or in a container, where paths are not this disk's."""

import os
import re
from collections.abc import Sequence

from hud.base.errors import TooBig
from hud.guard import places
from hud.guard.inspection import Inspection
from hud.guard.programs.call import Call
from hud.guard.walker import GuardWalker
from hud.shell import globs, marks
from hud.shell.globs import Glob

HOME = "/home/remote-user"

_MAX_HOPS = 8
# These rest on what is on this disk, or guard this machine's own set-up. Deletions are judged below.
_ONLY_HERE = frozenset(
    "secret-use secret-search secret-content guard-settings write-outside not-allowed delete-git "
    "launch-agent".split()
)
_TEMPORARY = ("/tmp/", "/var/tmp/", "/dev/shm/", "/run/", "/var/run/", "/var/lib/apt/lists")
# A folder of such a name anywhere in the path, or a last name that ends so.
_REBUILT = (
    r"(?i)/[._]*(?:te?mp|caches?|pycache__|logs?|node_modules|vendor|venv|build|dist|target|coverage|"
    r"htmlcov|next|nuxt)(?:/|$)"
    r"|[._-](?:te?mp|cache|build|log|pid|pyc|lock|sock)(?:/\*)?$"
)
_SYSTEM_LOGS = ("/var/log", "/var/log/*")
# A deploy writes under /etc and /var, but not to these.
_LOCKS_OUT = r"^/etc/(?:passwd|shadow|group|sudoers|fstab|ssh/)|^/boot/"
_DATA_FILE = r"(?i)\.(?:db|sqlite3?|duckdb|rdb|aof|ibd|dump|sql|sql\.gz)\*?$"


class Elsewhere(Inspection):
    """It hands its findings to the check of the call, each with a word on where."""

    def __init__(self, call: Call, ignored: Sequence[str] = ()) -> None:
        outer = call.check
        super().__init__(f"{HOME}/{marks.UNKNOWN}", outer.secrets, tuple)
        self.places.home = HOME
        self.may_ask_git = False
        self.call = call
        self.hops: int = outer.hops + 1 if isinstance(outer, Elsewhere) else 1
        self._ignored = _ONLY_HERE.union(ignored)
        if self.hops > _MAX_HOPS:
            raise TooBig(f"over {_MAX_HOPS} machines, one behind another")

    def follow(self, script: str, cwd: str, stdin: str) -> None:
        GuardWalker(self, cwd).follow(script.replace(marks.BREAK, " "), stdin)

    def run(self, words: Sequence[str], cwd: str) -> None:
        GuardWalker(self, cwd).run(words, self.call.stdin, cwd)

    def flag(self, rule: str, subject: str) -> None:
        if rule not in self._ignored and not _is_routine(rule, subject):
            self.call.check.flag(rule, f"{subject} (through {self.call.name})")

    def deletes_elsewhere(self, word: str, cwd: str, recursive: bool, moved: bool) -> bool:
        path = globs.normalised(word, cwd)
        if word and not moved and is_loss(path, recursive):
            self.flag_path("remote-delete", path)
        return True


def _is_routine(rule: str, path: str) -> bool:
    """What is alarming on one's own machine, and part of any deploy."""
    if rule == "permissions":
        return not places.is_vital(path)
    return rule == "system-write" and not re.search(_LOCKS_OUT, path)


def is_loss(path: str, recursive: bool) -> bool:
    """Nothing there can be looked at, so only its name tells whether it would be missed."""
    if path in _SYSTEM_LOGS:
        return True
    if f"{path}/".startswith(_TEMPORARY) or re.search(_REBUILT, path):
        return False
    if recursive or re.search(_DATA_FILE, path) or path.startswith("/etc/") or "/.ssh/" in path:
        return True
    return os.path.basename(path) == "*" and Glob(path).is_whole_folder
