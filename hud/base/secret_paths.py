"""Which files hold secrets, by name alone. The guard keeps agents from them; checkpoints leave them out."""

import os
import re
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from hud.base import guard_settings
from hud.base.errors import ConfigError
from hud.base.guard_settings import SettingsByTrust
from hud.secrets import file_names

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec


class SecretPaths:
    """The built-in list with the user's `[guard]` additions and exemptions. Raises ConfigError."""

    def __init__(self, project: str | None = None, settings: SettingsByTrust | None = None) -> None:
        settings = settings or guard_settings.load(project)
        self.settings = settings.trusted
        self.untrusted = settings.untrusted
        self.project = project or ""
        self._project = self.project.lower().rstrip("/")
        # Apart, so that a "!" in an untrusted file can't undo a pattern of the user's.
        self._added = [_Patterns(each.secret_paths) for each in settings if each.secret_paths]
        self._exempt = _Patterns(self.settings.exempt_paths) if self.settings.exempt_paths else None

    def holds(self, path: str) -> bool:
        """`path` is normalised, and absolute or relative to the project. No link is followed."""
        path = path.lower()
        if not path.startswith("/"):
            path = f"{self._project}/{path}"
        in_project = ""
        if path.startswith(self._project + "/"):
            in_project = path.removeprefix(self._project)
        if self._exempt and self._exempt.match(path, in_project):
            return False
        if file_names.is_secret(path, in_project):
            return True
        return any(patterns.match(path, in_project) for patterns in self._added)

    def holds_all_in(self, folder: str) -> bool:
        """Whether even a source file would be secret there, as in ~/.ssh."""
        return self.holds(f"{folder}/any.py")

    def among(self, names: Sequence[str]) -> set[str]:
        """Those of many project-relative names that are secret."""
        if not self._added:
            names = file_names.candidates(names)
        return set(filter(self.holds, names))


def in_force(project: str) -> SecretPaths:
    """A project's broken file neither voids the user's settings nor holds anything up. Raises for theirs."""
    try:
        return SecretPaths(project)
    except ConfigError:
        users = guard_settings.load(None)
    try:
        return SecretPaths(project, users._replace(untrusted=guard_settings.salvage(project)))
    except ConfigError:
        return SecretPaths(project, users)


def is_secret(path: str, project: str | None = None) -> bool:
    """For one path. It reads the settings each time: keep a SecretPaths for more."""
    return SecretPaths(project).holds(os.path.normpath(os.path.expanduser(path)))


class _Patterns:
    """A list in gitignore form, where `~/` is the home folder and letter case is ignored."""

    def __init__(self, patterns: Sequence[str]) -> None:
        self._lines = [_with_home(pattern.strip()).lower() for pattern in patterns]
        self._literals = [_literal_parts(line) for line in self._lines]
        if not all(self._literals):
            _ = self._specs  # only such a pattern can be malformed, and that must be said at once

    def match(self, path: str, in_project: str) -> bool:
        if not any(all(part in path for part in parts) for parts in self._literals):
            return False
        every, anchored = self._specs
        # The folders above the project must not match a pattern such as "private/".
        return every.match_file(in_project or path) or anchored.match_file(path)

    @cached_property
    def _specs(self) -> "tuple[GitIgnoreSpec, GitIgnoreSpec]":
        from pathspec import GitIgnoreSpec  # it takes half as long to load as all the rest of the guard

        try:
            every = GitIgnoreSpec.from_lines([re.sub(r"^(!?)\./", r"\1/", line) for line in self._lines])
        except (ValueError, re.error) as error:
            raise ConfigError(f"[guard] has a path pattern that is not in gitignore form: {error}") from None
        anchored = [line for line in self._lines if line.lstrip("!").startswith("/")]
        return every, GitIgnoreSpec.from_lines(anchored)


def _literal_parts(pattern: str) -> list[str]:
    """Text that is in every path that the pattern matches. Nothing, if it has escapes or classes."""
    if "\\" in pattern or "[" in pattern:
        return []
    parts = pattern.removeprefix("!").replace("*", "/").replace("?", "/").split("/")
    return [part for part in parts if part.strip(". ")]


def _with_home(pattern: str) -> str:
    if pattern.startswith(("~/", "!~/")):
        return pattern.replace("~", os.path.expanduser("~").rstrip("/"), 1)
    return pattern
