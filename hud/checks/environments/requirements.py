"""What a Python project says that it depends on, and the versions that it has locked."""

import os
import re
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from hud.checks.environments import conda, pixi, reading
from hud.checks.place import table

_LINE = r"\s*(?:[\w-]+::)?([A-Za-z0-9][\w.-]*)\s*(?:\[[^\]]*\])?\s*((?:[<>=!~^*(@ ][^;#]*)?)(;?).*"
_REQUIREMENTS_FILE = r"(?:[\w-]+[-_])?requirements(?:[-_.][\w-]+)?\.txt"
_QUOTED = r"""["']([^"'\n]+)["']"""
_CONDA_VERSION = r"(?<![<>=!~])=([\d.]*\d)[^=]*(=.*)?$"  # `=1.2`, perhaps with a build, stands for 1.2.*
_USUAL_GROUPS = ("main", "dev", "test", "tests")  # which whoever runs the tests has installed
_LOCK_FILES = ("uv.lock", "poetry.lock", "pdm.lock")
_LOCKED = r'(?m)^\[\[package\]\]\s+name = "(.+)"\s+version = "(.+)"'
_MAX_LOCK_CHARS = 64 << 20


class Requirement(NamedTuple):
    name: str  # normalized
    versions: str = ""  # such as ">=2,<3"
    is_optional: bool = False  # an extra, a group or a platform decides


def declared(folder: str) -> Iterator[Requirement]:
    yield from _in_pyproject(reading.toml(folder, "pyproject.toml"))
    yield from _in_poetry_tables(reading.tool_table(folder, "poetry"))
    yield from _in_requirements_files(folder)
    yield from _in_setup_files(folder)
    yield from _in_pixi_manifest(pixi.manifest(folder))
    for section in ("packages", "dev-packages"):
        yield from _by_name(table(reading.toml(folder, "Pipfile"), section), is_optional=False)
    for manifest in conda.manifests(folder):
        yield from _in_conda_manifest(manifest)


def locked(folder: str) -> dict[str, set[str]]:
    """By package. A lock file may have several versions of one, for different Pythons."""
    versions: dict[str, set[str]] = {}
    for name in _LOCK_FILES:
        if not reading.has(folder, name):
            continue
        # The three have one layout, and a TOML parser takes seconds over a big one.
        with open(os.path.join(folder, name), encoding="utf-8-sig", errors="replace") as file:
            for package, version in re.findall(_LOCKED, file.read(_MAX_LOCK_CHARS)):
                versions.setdefault(reading.normalized(package), set()).add(version)
        break
    return versions


def _parsed(lines: Iterable[str], is_optional: bool) -> Iterator[Requirement]:
    for line in lines:
        if match := re.fullmatch(_LINE, line):
            name, versions, has_marker = match.groups()
            yield Requirement(
                reading.normalized(name), versions.strip(" ()\\"), is_optional or bool(has_marker)
            )


def _by_name(entries: dict[str, Any], is_optional: bool) -> Iterator[Requirement]:
    """From a table of names, each with its versions or with a table that may hold conditions."""
    for name, value in entries.items():
        if name == "python":
            continue
        if isinstance(value, str):
            yield Requirement(reading.normalized(name), value, is_optional)
        else:
            is_unconditional = isinstance(value, dict) and value.keys() <= {
                "version",
                "extras",
                "path",
                "develop",
            }
            yield Requirement(reading.normalized(name), is_optional=is_optional or not is_unconditional)


def _in_pyproject(pyproject: dict[str, Any]) -> Iterator[Requirement]:
    project = table(pyproject, "project")
    tools = table(pyproject, "tool")
    yield from _parsed(reading.strings(project.get("dependencies")), is_optional=False)
    yield from _parsed(reading.strings(table(tools, "uv").get("dev-dependencies")), is_optional=False)
    for groups in (table(pyproject, "dependency-groups"), table(tools, "pdm", "dev-dependencies")):
        for group, lines in groups.items():
            yield from _parsed(reading.strings(lines), is_optional=group not in _USUAL_GROUPS)
    for lines in table(project, "optional-dependencies").values():
        yield from _parsed(reading.strings(lines), is_optional=True)
    for options in table(tools, "hatch", "envs").values():
        for key in ("dependencies", "extra-dependencies"):
            yield from _parsed(reading.strings(table(options).get(key)), is_optional=True)


def _in_poetry_tables(poetry: dict[str, Any]) -> Iterator[Requirement]:
    groups = {name: table(group, "dependencies") for name, group in table(poetry, "group").items()}
    groups["main"] = table(poetry, "dependencies")
    groups.setdefault("dev", table(poetry, "dev-dependencies"))
    for group, entries in groups.items():
        yield from _by_name(entries, is_optional=group not in _USUAL_GROUPS)


def _in_requirements_files(folder: str) -> Iterator[Requirement]:
    names = [os.path.basename(path) for path in reading.children(folder)]
    names = [name for name in names if re.fullmatch(_REQUIREMENTS_FILE, name)]
    names += [
        path for path in reading.children(os.path.join(folder, "requirements")) if path.endswith(".txt")
    ]
    for name in names:
        yield from _parsed(reading.lines(folder, name), is_optional=name != "requirements.txt")


def _in_setup_files(folder: str) -> Iterator[Requirement]:
    """Only running setup.py would tell for sure, so whatever looks like a requirement may be one."""
    yield from _parsed(re.findall(_QUOTED, reading.text(folder, "setup.py")), is_optional=True)
    indented = [line for line in reading.text(folder, "setup.cfg").splitlines() if line[:1].isspace()]
    yield from _parsed(indented, is_optional=True)


def _in_pixi_manifest(manifest: dict[str, Any]) -> Iterator[Requirement]:
    for feature in (manifest, *table(manifest, "feature").values()):
        for key in ("dependencies", "pypi-dependencies"):
            yield from _by_name(table(feature, key), is_optional=feature is not manifest)


def _in_conda_manifest(manifest: dict[str, Any]) -> Iterator[Requirement]:
    entries = manifest.get("dependencies")
    if not isinstance(entries, list):
        return
    for entry in entries:
        for line in reading.strings([entry]) + reading.strings(table(entry).get("pip")):
            if re.fullmatch(r"(python|pip)([ <>=].*)?", line):  # no project imports these
                continue
            as_for_pip = re.sub(_CONDA_VERSION, r"==\1.*", line)
            yield from _parsed([as_for_pip], is_optional=False)
