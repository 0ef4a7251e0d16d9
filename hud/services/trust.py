"""Granting and revoking trust in a project's `.hud.toml`."""

import os
from typing import NamedTuple

from hud.base import config, guard_settings, paths, trust
from hud.base.errors import HudError
from hud.base.redaction import redact
from hud.base.text import printable


class ProjectFile(NamedTuple):
    """As it was when read, so that trust goes to exactly what the user was shown."""

    path: str
    content: bytes
    is_trusted: bool

    def text_to_show(self) -> str:
        text = self.content.decode("utf-8-sig", "replace")
        return printable(redact(text)).rstrip()


def read(folder: str) -> ProjectFile:
    """The file of the project that holds `folder`. Raises HudError if it is missing, broken or huge."""
    project = paths.project_root(folder)
    path = _path_in(project)
    if not os.path.isfile(path):
        raise HudError(f"there is no {path} to trust; run this inside a project that has one")
    config.project_values("guard", guard_settings.GuardSettings, project)  # only for its refusals
    with open(path, "rb") as file:
        content = file.read()
    return ProjectFile(path, content, trust.is_trusted(path, content))


def grant(file: ProjectFile) -> None:
    trust.grant(file.path, file.content)


def revoke(folder: str) -> str:
    """Returns the file's path. The file need not exist."""
    path = _path_in(paths.project_root(folder))
    trust.revoke(path)
    return path


def _path_in(project: str) -> str:
    return os.path.join(project, paths.PROJECT_CONFIG)
