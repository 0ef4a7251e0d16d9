"""Which tools apply to a folder: one detection for all four hooks."""

import os
import sys
from collections.abc import Callable
from typing import Any, NamedTuple

from hud import __version__
from hud.base.errors import HudError
from hud.checks import memory
from hud.checks.model import FALLBACK, Found, Setup, Tool, UnavailableError
from hud.checks.place import Place, folders_up, signature

_OWN_PROGRAMS = ("node_modules/.bin", ".venv/bin", "venv/bin")


class Detection(NamedTuple):
    found: dict[str, Found]
    faults: dict[str, str]  # for each tool that it kept from being looked for: a config file's fault


class Choice(NamedTuple):
    tools: dict[str, Setup]
    missing: str  # says so if the project asks for a tool that is not installed


def tool_names() -> list[str]:
    files = os.listdir(os.path.join(os.path.dirname(__file__), "tools"))
    modules = [name.removesuffix(".py").replace("_", "-") for name in files if name.endswith(".py")]
    return sorted(name for name in modules if not name.startswith("-"))


def tool(name: str) -> Tool:
    module = "hud.checks.tools." + name.replace("-", "_")
    __import__(module)  # importlib is slow to load
    described: Tool = sys.modules[module].TOOL
    return described


def detect(folder: str, project: str) -> Detection:
    """Cached until a file that was consulted appears, changes or goes."""
    key = (project, "detection", folder, __version__)
    cached = memory.recall(*key)
    if cached and _are_unchanged(cached["consulted"]):
        return _from_cache(cached["found"])
    memory.tidy(project)
    place = Place(folder, project)
    detection = _look_for_tools(place)
    if not detection.faults:
        memory.keep({"consulted": place.consulted, "found": detection.found}, *key)
    return detection


def _are_unchanged(signatures: dict[str, object]) -> bool:
    return all(signature(path) == seen for path, seen in signatures.items())


def _from_cache(stored: dict[str, Any]) -> Detection:
    found = {}
    for name, (root, evidence, details) in stored.items():
        found[name] = Found(root, evidence, tuple(details))
    return Detection(found, faults={})


def _look_for_tools(place: Place) -> Detection:
    detection = Detection(found={}, faults={})
    for name in tool_names():
        try:
            if found := tool(name).find(place):
                detection.found[name] = found
        except (HudError, OSError) as fault:
            detection.faults[name] = str(fault)
    return detection


def choose(folder: str, project: str, wanted: Callable[[str], bool]) -> Choice:
    """The installed tools to use, of those wanted.

    The nearest root wins. Linters add up there; of type checkers and test runners, one serves.
    """
    found, faults = detect(folder, project)
    for name, fault in faults.items():
        if wanted(name):
            raise HudError(fault)

    def standing(name: str) -> tuple[bool, int]:
        """Those that the project asks for come first, and then the nearest."""
        return not found[name].asked_for, -len(found[name].root)

    def preference(name: str) -> tuple[object, ...]:
        return standing(name), found[name].evidence, tool(name).rank

    def adds_to(name: str, first: str) -> bool:
        return tool(name).check == "lint" and standing(name) == standing(first)

    chosen: dict[str, Setup] = {}
    missing = ""
    for name in sorted(filter(wanted, found), key=preference):
        if chosen and not adds_to(name, first=next(iter(chosen))):
            break
        try:
            setup = _installed(name, found[name], folder, project)
        except UnavailableError as reason:
            missing = missing or str(reason)
            continue
        if setup:
            chosen[name] = setup._replace(name=name)
        elif found[name].asked_for and not missing:
            program = _programs(name, found[name])[0]
            missing = f"{program} is set up here, but is not installed"
    return Choice(chosen, missing)


def own_folders(folder: str, project: str) -> list[str]:
    """Where the project keeps its own programs, nearest first."""
    paths = [os.path.join(above, name) for above in folders_up(folder, project) for name in _OWN_PROGRAMS]
    return [path for path in paths if os.path.isdir(path)]


def locate(program: str, folders: list[str]) -> str | None:
    for folder in folders:
        path = os.path.join(folder, program)
        if os.path.isabs(folder) and os.path.isfile(path) and os.access(path, os.X_OK):
            return path
    return None


def _programs(name: str, found: Found) -> tuple[str, ...]:
    programs = tool(name).programs
    if programs is None:
        return (name,)
    return programs(found)


def _installed(name: str, found: Found, folder: str, project: str) -> Setup | None:
    """Looked up on every run, which is cheap, and keeps PATH out of the cache."""
    if locate_itself := tool(name).locate:
        return locate_itself(found, folder, project)
    may_come_from_path = found.asked_for or found.evidence == FALLBACK
    for program in _programs(name, found):
        path = locate(program, own_folders(folder, project))
        is_own = path is not None
        if not is_own and may_come_from_path:
            path = locate(program, os.get_exec_path())
        if path:
            return Setup(path, found.root, project, found.details, is_own, found.asked_for)
    return None
