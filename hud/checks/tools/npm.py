"""The `test` script of package.json, run by npm, yarn, pnpm or bun."""

import os
import re
import shlex

from hud.checks import javascript
from hud.checks.model import CONFIGURED, Found, Job, Setup, Tool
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
_PNPM_OFFLINE = (  # it would fetch the release of itself that the project names, and missing packages
    ("npm_config_manage_package_manager_versions", "false"),
    ("npm_config_verify_deps_before_run", "false"),
    ("pnpm_config_pm_on_fail", "ignore"),
    ("pnpm_config_verify_deps_before_run", "false"),
)
_CALLS = r"\b(?:npm|yarn|pnpm|bun) (?:run(?:-script)? )?([\w:.-]+)"


def find(place: Place) -> Found | None:
    """The details are the package manager, and then the options that keep the script from watching."""
    root = next((folder for folder in place.folders if javascript.test_script(place, folder)), None)
    if not root:
        return None
    scripts = javascript.scripts(place, root)
    # A script that watches is not run. The runner that it names is found for itself, and runs once.
    if any(re.search(_WATCHES, script) for script in _reached(scripts)):
        return None
    return Found(root, CONFIGURED, (_manager(place, root), *_once(scripts["test"])))


def _reached(scripts: dict[str, str]) -> list[str]:
    """The test script and those that it calls."""
    names = ["pretest", "test", "posttest"]
    for name in names:  # which grows meanwhile
        for called in re.findall(_CALLS, scripts.get(name, "")):
            if called not in names:
                names.append(called)
    return [scripts.get(name, "") for name in names]


def _once(script: str) -> tuple[str, ...]:
    """What to add for a runner that watches by default, or that its config may tell to."""
    last_command = re.split(r"[&|;]", script)[-1]
    try:
        words = shlex.split(last_command)
    except ValueError:
        return ()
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
        package = place.parsed(folder, javascript.PACKAGE)
        named, _, _version = str(package.get("packageManager")).partition("@")
        if named in _LOCK_FILES:
            return named
        for manager, names in _LOCK_FILES.items():
            if place.has(folder, *names):
                return manager
    return "npm"


def for_suite(setup: Setup) -> Job:
    manager = os.path.basename(setup.program)
    _preferred_manager, *options = setup.details
    if options and manager == "npm":
        options.insert(0, "--")
    arguments = (setup.program, "run", "test", *options)
    env = _PNPM_OFFLINE if manager == "pnpm" else ()
    parse = javascript.parse_test_script
    return Job(f"{manager} test", setup.root, arguments, parse, whole_project=True, env=env)


def programs(found: Found) -> tuple[str, ...]:
    manager, *_ = found.details
    return manager, "npm"  # npm can run a script whichever of them installed the packages


TOOL = Tool("tests", javascript.SUFFIXES, find, for_suite=for_suite, programs=programs, rank=0)
