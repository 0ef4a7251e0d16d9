"""Which tools apply to a folder: one detection for all four hooks."""

import os
import sys
from collections.abc import Callable
from typing import NamedTuple

from hud import __version__
from hud.base.errors import HudError
from hud.checks import memory
from hud.checks.model import FALLBACK, POSSIBLE, Found, Setup, Tool
from hud.checks.place import Place, folders_up, signature

_OWN_PROGRAMS = ("node_modules/.bin", ".venv/bin", "venv/bin")


class Detection(NamedTuple):
    found: dict[str, Found]
    faults: dict[str, str]  # for each tool that it kept from being looked for: a config file's fault


def tool_names() -> list[str]:
    modules = os.listdir(os.path.join(os.path.dirname(__file__), "tools"))
    return sorted(name[:-3] for name in modules if name.endswith(".py") and name[0] != "_")


def tool(name: str) -> Tool:
    __import__(module := f"hud.checks.tools.{name}")
    described: Tool = sys.modules[module].TOOL
    return described


def detect(folder: str, project: str) -> Detection:
    """Cached until a file that was consulted appears, changes or goes."""
    key = (project, "detection", folder, __version__)
    known = memory.recall(*key)
    if known and all(signature(path) == seen for path, seen in known["consulted"].items()):
        return Detection(
            {
                name: Found(root, evidence, tuple(more))
                for name, (root, evidence, more) in known["found"].items()
            },
            {},
        )
    memory.tidy(project)
    place, detection = Place(folder, project), Detection({}, {})
    for name in tool_names():
        try:
            if found := tool(name).find(place):
                detection.found[name] = found
        except (HudError, OSError) as fault:
            detection.faults[name] = str(fault)
    if not detection.faults:
        memory.keep({"consulted": place.consulted, "found": detection.found}, *key)
    return detection


def choose(folder: str, project: str, wanted: Callable[[str], bool]) -> tuple[dict[str, Setup], str]:
    """The installed tools to use, of those wanted; or else what is known about why there is none.

    The nearest root wins. Linters add up there; of type checkers and test runners, one serves.
    """
    found, faults = detect(folder, project)
    if fault := next((text for name, text in faults.items() if wanted(name)), None):
        raise HudError(fault)

    def order(name: str) -> tuple[int, ...]:
        root, evidence, _ = found[name]
        return evidence >= POSSIBLE, -len(root), evidence, tool(name).rank

    chosen: dict[str, Setup] = {}
    missing = ""
    for name in sorted(filter(wanted, found), key=order):
        asked_for = found[name].evidence < POSSIBLE
        first = next(iter(chosen), None)
        if first and (tool(name).check != "lint" or order(name)[:2] != order(first)[:2]):
            break
        if setup := _installed(name, found[name], folder, project):
            chosen[name] = setup
        elif asked_for:
            missing = missing or f"{_programs(name, found[name])[0]} is set up here, but is not installed"
    return chosen, missing


def own_folders(folder: str, project: str) -> list[str]:
    """Where the project keeps its own programs, nearest first."""
    folders = (os.path.join(above, name) for above in folders_up(folder, project) for name in _OWN_PROGRAMS)
    return [path for path in folders if os.path.isdir(path)]


def locate(program: str, folders: list[str]) -> str | None:
    paths = (os.path.join(folder, program) for folder in folders if os.path.isabs(folder))
    return next((path for path in paths if os.path.isfile(path) and os.access(path, os.X_OK)), None)


def _programs(name: str, found: Found) -> tuple[str, ...]:
    programs = tool(name).programs
    return programs(found) if programs else (name,)


def _installed(name: str, found: Found, folder: str, project: str) -> Setup | None:
    """Looked up on every run, which is cheap, and keeps PATH out of the cache."""
    for program in _programs(name, found):
        own = locate(program, own_folders(folder, project))
        may_borrow = found.evidence < POSSIBLE or found.evidence == FALLBACK
        if path := own or (may_borrow and locate(program, os.get_exec_path())):
            return Setup(path, found.root, project, found.details, bool(own), found.evidence < POSSIBLE)
    return None
