"""The `test` script of package.json, run by npm, yarn, pnpm or bun."""

import os
import re

from hud.checks import detect, javascript, node_modules, package_json
from hud.checks.model import CONFIGURED, Found, Job, Setup, Tool, UnavailableError
from hud.checks.place import Place

_LOCK_FILES = {
    "pnpm": ("pnpm-lock.yaml", "pnpm-workspace.yaml"),
    "yarn": ("yarn.lock",),
    "bun": ("bun.lock", "bun.lockb"),
    "npm": ("package-lock.json", "npm-shrinkwrap.json"),
}
_WATCHES = (
    r"(?<!\S)--(watch|watchAll|watch-all|ui)(?![\w-]|[= ]false)|\bvitest (watch|dev)\b|\bnodemon\b"
    r"|\b(vitest|mocha|ava|tsc)\b[^&|;]* -w\b"
)
_INSTALLS = (
    r"\b(npm|pnpm|yarn|bun) (install|i|ci|add|dlx)(?![\w:.-])|(^|[&|;]) *yarn *($|[&|;]|--frozen|--immutable)"
    r"|\bpnpx\b|\bnpx (-y|--yes)\b|\bcorepack\b|\bplaywright install\b"
)
_RUN_BY_BUNX = r"\bbun ?x (?:-\S+ )*(\S+)"
_OPTIONS = {  # unlike variables, these outrank the project's own settings
    "pnpm": ("--config.verify-deps-before-run=false",),
    "bun": ("--no-install",),
}
# pnpm 10 hands its scripts every false setting as an empty one, so that a pnpm which they start would fetch
# the release that the project names after all. It leaves that to corepack where this is set.
_AS_UNDER_COREPACK = (("COREPACK_ROOT", "/"),)


def find(place: Place) -> Found | None:
    """The details are the package manager, and then the options that keep the script from watching."""
    root = next((folder for folder in place.folders if package_json.test_script(place, folder)), None)
    if not root:
        return None
    # A script that watches is not run. The runner that it names is found for itself, and runs once.
    if any(re.search(_WATCHES, script) for script in package_json.reached_by_test(place, root)):
        return None
    return Found(root, CONFIGURED, (_manager(place, root), *_once(package_json.test_script(place, root))))


def _once(script: str) -> tuple[str, ...]:
    """What to add for a runner that watches by default, or that its config may tell to."""
    *_, words = [[], *package_json.commands(script)]
    if "vitest" in words and "run" not in words and "--run" not in words:
        return ("--run",)
    if "watch" in script:  # it turns watching off by itself
        return ()
    if "jest" in words:
        return ("--watch=false", "--watchAll=false")
    if words[:2] == ["ng", "test"]:
        return ("--watch=false",)
    return ()


def _manager(place: Place, root: str) -> str:
    for folder in place.folders_from(root):
        package = place.parsed(folder, package_json.NAME)
        named, _, _version = str(package.get("packageManager")).partition("@")
        if named in _LOCK_FILES:
            return named
        for manager, names in _LOCK_FILES.items():
            if place.has(folder, *names):
                return manager
    return "npm"


def locate(found: Found, folder: str, project: str) -> Setup | None:
    place = Place(folder, project)
    node_modules.require_installed(place, found.root)
    own_folders = detect.own_folders(folder, project)
    if any(_installs(script, own_folders) for script in package_json.reached_by_test(place, found.root)):
        raise UnavailableError("the test script installs packages, so it is not run")
    preferred, *options = found.details
    setup = Setup("", found.root, project, found.details, own=False, asked_for=True)
    if workspace := place.nearest([package_json.PLUG_AND_PLAY]):
        *launcher, program = node_modules.yarn(place, workspace)
        return setup._replace(program=program, launcher=tuple(launcher), details=("yarn", *options))
    for manager in (preferred, "npm"):  # npm can run a script whichever of them installed the packages
        if path := detect.locate(manager, own_folders + os.get_exec_path()):
            return setup._replace(program=path, details=(manager, *options))
    raise UnavailableError(f"{preferred} is set up here, but is not installed")


def _installs(script: str, own_folders: list[str]) -> bool:
    """bunx fetches a program that isn't there, and unlike npx can't be told not to."""
    fetched = [name for name in re.findall(_RUN_BY_BUNX, script) if not detect.locate(name, own_folders)]
    return bool(fetched or re.search(_INSTALLS, script))


def for_suite(setup: Setup) -> Job:
    manager, *options = setup.details
    if options and manager == "npm":
        options.insert(0, "--")
    arguments = (*setup.command, *_OPTIONS.get(manager, ()), "run", "test", *options)
    env = _AS_UNDER_COREPACK if manager == "pnpm" else ()
    parse = javascript.parse_test_script
    job = Job(f"{manager} test", setup.root, arguments, parse, whole_project=True, env=env)
    return node_modules.prepared(job, setup)


TOOL = Tool("tests", javascript.SUFFIXES, find, for_suite=for_suite, rank=0, locate=locate)
