"""uv: one environment for a whole workspace. It takes no notice of an activated one."""

import os
from fnmatch import fnmatchcase

from hud.checks.environments import reading
from hud.checks.environments.reading import Manager
from hud.checks.model import Environment
from hud.checks.place import folders_up

_VARIABLE = "UV_PROJECT_ENVIRONMENT"


def find(folder: str, project: str, _tool: str) -> list[Environment] | None:
    if not reading.has(folder, "pyproject.toml"):
        return None
    root = _workspace_of(folder, project)
    uses_uv = reading.has(root, "uv.lock", "uv.toml") or "uv" in reading.tool_table(root)
    if not uses_uv or reading.tool_table(root, "uv").get("managed") is False:
        return None
    prefix = reading.resolved(os.environ.get(_VARIABLE) or ".venv", root)
    return [Environment(prefix, root, "uv")]


def _workspace_of(package: str, project: str) -> str:
    """The package itself, unless it is a member of one."""
    for folder in folders_up(package, project):
        if "workspace" not in reading.tool_table(folder, "uv"):
            continue
        workspace = reading.tool_table(folder, "uv", "workspace")
        name = os.path.relpath(package, folder)
        if _matches(name, workspace.get("members")) and not _matches(name, workspace.get("exclude")):
            return folder
        break
    return package


def _matches(name: str, patterns: object) -> bool:
    for pattern in map(os.path.normpath, reading.strings(patterns)):
        is_as_deep = "**" in pattern or pattern.count("/") == name.count("/")
        if is_as_deep and fnmatchcase(name, pattern):
            return True
    return False


MANAGER = Manager("uv", "uv sync", find)
