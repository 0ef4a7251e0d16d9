"""What the Python tools share: where a project names them, and its interpreter."""

import os
import re
from typing import Any

from hud.checks.model import CONFIGURED, DECLARED, Found, Setup
from hud.checks.place import Place, folders_up, table

SUFFIXES = (".py", ".pyi")
_MANIFESTS = ("pyproject.toml", "setup.py", "setup.cfg", "Pipfile")
_DEPENDENCY_FILES = (
    *_MANIFESTS,
    "requirements.txt",
    "requirements-dev.txt",
    "requirements-test.txt",
    "dev-requirements.txt",
    "requirements/dev.txt",
    "requirements/test.txt",
    "tox.ini",
    ".pre-commit-config.yaml",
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
        has_section = _has_shared_section(place, folder, section)
        if place.has(folder, *configs) or name in pyproject(place, folder) or has_section:
            return Found(folder, CONFIGURED)
    package = place.nearest(_MANIFESTS)
    for folder in place.folders:
        if any(_mentions(place.text(folder, file), name) for file in _DEPENDENCY_FILES):
            nearer = max(folder, package or "", key=len)
            return Found(nearer, DECLARED)
    top = place.folders[-1]
    return Found(package or top, otherwise)


def _has_shared_section(place: Place, folder: str, section: str) -> bool:
    if not section:
        return False
    shared = place.text(folder, "setup.cfg") + "\n" + place.text(folder, "tox.ini")
    return re.search(rf"(?m)^\[{section}\]", shared) is not None


def is_project(place: Place) -> bool:
    return place.nearest((*_MANIFESTS, "requirements.txt")) is not None


def interpreter_option(setup: Setup, option: str) -> tuple[str, ...]:
    """Points a tool from elsewhere at the project's own packages."""
    python = _interpreter(setup)
    if python is None or os.path.dirname(python) == os.path.dirname(setup.program):
        return ()
    return (option, python)


def _interpreter(setup: Setup) -> str | None:
    for folder in folders_up(setup.root, setup.project):
        for environment in (".venv", "venv"):
            python = os.path.join(folder, environment, "bin", "python")
            if os.path.isfile(python):
                return python
    return None


def _mentions(text: str, name: str) -> bool:
    for line in text.lower().splitlines():
        code, _, _comment = line.partition("#")
        if name in code and re.search(rf"(?<![\w.-]){name}(?![\w.])", code):
            return True
    return False
