"""What the Python tools share: where a project names them, and its interpreter."""

import re
from collections.abc import Callable
from typing import Any

from hud.checks.model import CONFIGURED, DECLARED, Found, Job, Setup
from hud.checks.place import Place, table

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
    "hatch.toml",
    "pixi.toml",
    "environment.yml",
    "environment.yaml",
    "environment-dev.yml",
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
    return place.nearest((*_MANIFESTS, "requirements.txt", "environment.yml", "environment.yaml")) is not None


def locator(name: str) -> Callable[[Found, str, str], Setup | None]:
    def locate(found: Found, folder: str, project: str) -> Setup | None:
        from hud.checks.environments import programs  # every detection loads this module, in any language

        return programs.locate(name, found, folder, project)

    return locate


def in_environment(job: Job, setup: Setup) -> Job:
    from hud.checks.environments import programs

    return programs.in_environment(job, setup)


def interpreter_option(setup: Setup, option: str) -> tuple[str, ...]:
    """Points a tool from elsewhere at the project's own packages."""
    if setup.environment is None or setup.program == setup.environment.program(setup.name):
        return ()
    return (option, setup.environment.program("python"))


def _mentions(text: str, name: str) -> bool:
    for line in text.lower().splitlines():
        code, _, _comment = line.partition("#")
        if name in code and re.search(rf"(?<![\w.-]){name}(?![\w.])", code):
            return True
    return False
