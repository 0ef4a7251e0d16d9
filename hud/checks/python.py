"""What the Python tools share: where a project names them, and its interpreter."""

import os
import re
from typing import Any

from hud.checks.model import CONFIGURED, DECLARED, Found, Setup
from hud.checks.place import Place, folders_up, table

SUFFIXES = (".py", ".pyi")
_MANIFESTS = ("pyproject.toml", "setup.py", "setup.cfg", "Pipfile")
_DEPENDENCIES = (
    *_MANIFESTS,
    *("requirements.txt", "requirements-dev.txt", "requirements-test.txt", "dev-requirements.txt"),
    *("requirements/dev.txt", "requirements/test.txt", "tox.ini", ".pre-commit-config.yaml"),
)


def pyproject(place: Place, folder: str) -> dict[str, Any]:
    """The `tool` table."""
    if not place.has(folder, "pyproject.toml"):
        return {}
    import tomllib  # only a detection that is not cached pays for it

    return table(place.parsed(folder, "pyproject.toml", tomllib.loads), "tool")


def find(place: Place, name: str, configs: tuple[str, ...], otherwise: int, section: str = "") -> Found:
    """`section` matches its header in setup.cfg or tox.ini. `otherwise` stands if nothing names the tool."""
    for folder in place.folders:
        shared = place.text(folder, "setup.cfg") + "\n" + place.text(folder, "tox.ini") if section else ""
        in_shared = section and re.search(rf"(?m)^\[{section}\]", shared)
        if place.has(folder, *configs) or name in pyproject(place, folder) or in_shared:
            return Found(folder, CONFIGURED)
    root = place.nearest(_MANIFESTS)
    for folder in place.folders:
        if any(_mentions(place.text(folder, file), name) for file in _DEPENDENCIES):
            return Found(max(folder, root or "", key=len), DECLARED)
    return Found(root or place.folders[-1], otherwise)


def is_project(place: Place) -> bool:
    return place.nearest((*_MANIFESTS, "requirements.txt")) is not None


def interpreter_option(setup: Setup, option: str) -> tuple[str, ...]:
    """Points a tool from elsewhere at the project's own packages."""
    for folder in folders_up(setup.root, setup.project):
        for name in (".venv", "venv"):
            programs = os.path.join(folder, name, "bin")
            if os.path.isfile(python := os.path.join(programs, "python")):
                return () if os.path.dirname(setup.program) == programs else (option, python)
    return ()


def _mentions(text: str, name: str) -> bool:
    lines = (line.partition("#")[0] for line in text.lower().splitlines() if name in line)
    return any(re.search(rf"(?<![\w.-]){name}(?![\w.])", line) for line in lines)
