"""What a snapshot leaves out, and when it refuses a whole tree."""

import os
import stat
import sys
from collections.abc import Collection

from hud import __version__
from hud.base import paths
from hud.base.errors import ConfigError
from hud.base.secret_paths import SecretPaths
from hud.checkpoints import cache, settings
from hud.checkpoints.model import SkipReason
from hud.checkpoints.settings import MB, Refused
from hud.checkpoints.store import Store


class Rules:
    def __init__(self, project: str, rescue: bool = False) -> None:
        """`rescue` is for restores, which must work on whatever an agent has done to the tree."""
        settings.check_place(project)
        self.project = project
        self._known_secrets: set[bytes] = set()
        try:
            self.settings, self._secrets = settings.load(project), SecretPaths(project)
        except ConfigError:
            if not rescue:
                raise
            self.settings, self._secrets = settings.load(None), SecretPaths()
            unsaved = cache.load(Store.of(project)).unsaved
            self._known_secrets = {name for name, reason in unsaved.items() if reason == "secret"}
        self.max_file_bytes = int(self.settings.max_file_mb * MB)
        self.max_files = sys.maxsize if rescue else self.settings.max_files
        self.max_tree_bytes = sys.maxsize if rescue else int(self.settings.max_tree_mb * MB)
        guards = [(s.secret_paths, s.exempt_paths) for s in (self._secrets.settings, self._secrets.untrusted)]
        self.fingerprint = repr((__version__, self.max_file_bytes, guards))

    def own_folder(self) -> bytes | None:
        """hud's state folder, if it lies inside the project."""
        state = os.path.realpath(paths.state()) + "/"
        if not state.startswith(self.project + "/"):
            return None
        if state == self.project + "/":
            raise Refused(f"no checkpoints of {self.project}: hud keeps its own files there; move HUD_DIR")
        return os.fsencode(state[len(self.project) + 1 :])

    def secrets_among(self, names: Collection[bytes]) -> set[bytes]:
        found = self._secrets.among(os.fsdecode(b"\0".join(names)).split("\0")) if names else ()
        return set(map(os.fsencode, found)) | self._known_secrets

    def objection(self, name: bytes, status: os.stat_result) -> SkipReason | None:
        is_link = stat.S_ISLNK(status.st_mode)
        folded = b"/%s/" % name.lower()
        if b"/.git/" in folded or (is_link and b"/.gitmodules/" in folded):  # git won't hold these
            return "unsupported"
        if not is_link and not stat.S_ISREG(status.st_mode):
            return "unsupported"
        return "oversized" if status.st_size > self.max_file_bytes else None

    def too_big(self, key: str) -> Refused:
        limit = f"{self.max_files:,} files" if key == "max_files" else f"{self.settings.max_tree_mb:g} MB"
        return Refused(
            f"no checkpoints of {self.project}: it holds more than {limit}; "
            f"list what needs none in .gitignore, or raise {key} under [checkpoints]"
        )
