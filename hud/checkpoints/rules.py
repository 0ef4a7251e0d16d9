"""What a snapshot leaves out, and when it refuses a whole tree."""

import os
import stat
import sys
from collections.abc import Collection
from contextlib import suppress

from hud import __version__
from hud.base import checkpoint_settings, paths
from hud.base.checkpoint_settings import MB
from hud.base.errors import ConfigError
from hud.base.secret_paths import SecretPaths
from hud.checkpoints import cache, trees
from hud.checkpoints.log import Log
from hud.checkpoints.model import SkipReason
from hud.checkpoints.settings import Refused
from hud.checkpoints.store import Damaged


class SnapshotRules:
    def __init__(self, project: str, lenient: bool = False) -> None:
        """`lenient` is for restores, which must work on whatever an agent has done to the tree.

        It lifts the limits on the tree's size, and does without project settings that are broken.
        """
        _refuse_home_folder(project)
        self.project = project
        self._known_secrets: set[bytes] = set()
        try:
            self.settings = checkpoint_settings.load(project)
            self._secret_paths = SecretPaths(project)
        except ConfigError:
            if not lenient:
                raise
            self.settings = checkpoint_settings.load(None)
            self._secret_paths = SecretPaths()
            self._known_secrets = _secrets_last_seen(project)
        self.max_file_bytes = self.settings.max_file_bytes
        if lenient:
            self.max_files = sys.maxsize
            self.max_tree_bytes = sys.maxsize
        else:
            self.max_files = self.settings.max_files
            self.max_tree_bytes = int(self.settings.max_tree_mb * MB)
        self.fingerprint = self._fingerprint()

    def state_folder_inside(self) -> bytes | None:
        """hud's state folder, if it lies inside the project."""
        state = os.path.realpath(paths.state()) + "/"
        top = self.project + "/"
        if not state.startswith(top):
            return None
        if state == top:
            raise Refused(f"no checkpoints of {self.project}: hud keeps its own files there; move HUD_DIR")
        return os.fsencode(state.removeprefix(top))

    def secrets_among(self, names: Collection[bytes]) -> set[bytes]:
        secrets = set(self._known_secrets)
        if names:
            decoded = os.fsdecode(b"\0".join(names)).split("\0")  # far faster than one by one
            secrets.update(os.fsencode(path) for path in self._secret_paths.among(decoded))
        return secrets

    def reason_to_skip(self, name: bytes, status: os.stat_result) -> SkipReason | None:
        """For what is neither a folder nor a secret."""
        is_link = stat.S_ISLNK(status.st_mode)
        if not is_link and not stat.S_ISREG(status.st_mode):
            return "unsupported"
        folded = b"/%s/" % name.lower()
        if b"/.git/" in folded or (is_link and b"/.gitmodules/" in folded):  # git won't hold these
            return "unsupported"
        if status.st_size > self.max_file_bytes:
            return "oversized"
        return None

    def too_many_files(self) -> Refused:
        return self._past_limit(f"{self.max_files:,} files", "max_files")

    def too_many_bytes(self) -> Refused:
        return self._past_limit(f"{self.settings.max_tree_mb:g} MB", "max_tree_mb")

    def _past_limit(self, limit: str, setting: str) -> Refused:
        return Refused(
            f"no checkpoints of {self.project}: it holds more than {limit}; "
            f"list what needs none in .gitignore, or raise {setting} under [checkpoints]"
        )

    def _fingerprint(self) -> str:
        """Changes with anything that decides which files are skipped."""
        guard_settings = (self._secret_paths.settings, self._secret_paths.untrusted)
        patterns = [(each.secret_paths, each.exempt_paths) for each in guard_settings]
        return repr((__version__, self.max_file_bytes, patterns))


def _refuse_home_folder(project: str) -> None:
    folder = os.path.realpath(os.path.expanduser("~"))
    while True:
        if os.path.isdir(folder) and os.path.samefile(folder, project):
            raise Refused(
                f"no checkpoints of {project}: it is or holds your home folder; work in a project's folder"
            )
        if folder == "/":
            return
        folder = os.path.dirname(folder)


def _secrets_last_seen(project: str) -> set[bytes]:
    log = Log.of(project)
    reasons = dict(cache.load(log.store).unsaved)
    latest = log.latest()
    if latest:  # the cache may have been dropped
        skipped = dict(latest.checkpoint.skipped)
        with suppress(Damaged):
            skipped |= trees.left_out(log.store, latest.left_out).skipped
        for path, reason in skipped.items():
            reasons[os.fsencode(path)] = reason
    return {name for name, reason in reasons.items() if reason == "secret"}
