"""Failures of JavaScript tools that come from what is not installed, not built or not generated."""

import os
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from typing import Any, NamedTuple

from hud.base.errors import HudError
from hud.base.json_values import strings_in
from hud.checks import listing, package_json, parsing
from hud.checks.model import Job, Result, ToolOutput
from hud.checks.place import Place, folders_up

_MANAGER_REFUSES = (
    r'(?m)^.*(Network access disabled|defines "packageManager"|This project is configured to use'
    r"|present in your lockfile|Couldn't find the node_modules state file|package missing from disk"
    r"|ERR_PNPM_(UNSUPPORTED_ENGINE|VERIFY_DEPS|BAD_PM_VERSION)|EBADDEVENGINES|^Usage Error: "
    r'|The engine "\w+" is incompatible|\b(bun|bunx|pnpm|yarn): (command )?not found).*'
)
_UNRESOLVED = (
    r"(?i)(cannot|could not|can't) (find|resolve|locate)|(failed|unable) to (resolve|load)|not found"
    r"|resolution failed|implicitly has an 'any' type"
)
_TYPESCRIPT_SOURCE = r"(?<!\.d)\.([cm]?ts|tsx|vue|svelte)$"
_DECLARATIONS = (".d.ts", ".d.mts", ".d.cts")


class Absent(NamedTuple):
    """Something that the code may rightly import, and that is not there."""

    mention: str  # a pattern for how an error names it
    reason: str


def supervise(project: str, job: Job, run: Callable[[], Result]) -> Result:
    result = run()
    if result.output.status not in ("failed", "crashed"):
        return result
    return result._replace(output=_codes_own_part(result.output, job, project))


def _codes_own_part(output: ToolOutput, job: Job, project: str) -> ToolOutput:
    text = "\n".join([output.note, *(finding.text for finding in output.findings)])
    if refusal := re.search(_MANAGER_REFUSES, text):
        return parsing.skipped(f"the package manager can't run it: {refusal[0].strip()}")
    if "yarn run v1." in text and _mapped_by_yarn(job.root, project):
        return parsing.skipped("the packages are behind Plug'n'Play, and the yarn on PATH is Yarn 1")
    if outdated := _outdated_build(output, job, project):
        return parsing.skipped(f"what was built of {outdated} is older than its sources; build it again")
    if not re.search(_UNRESOLVED, text):
        return output
    absent = [each for each in _absent_packages(project) if _is_about(text, each)]
    if not absent:
        return output
    # Each test stands alone. But types that are missing bring errors that don't name them.
    tests = [] if output.is_plain_lines else [finding for finding in output.findings if not finding.path]
    others = [test for test in tests if not any(_is_about(test.text, each) for each in absent)]
    if others:
        return output._replace(findings=tuple(others))
    return parsing.skipped(absent[0].reason)


def _is_about(text: str, absent: Absent) -> bool:
    lines = [line for line in text.splitlines() if re.search(absent.mention, line)]
    return any(re.search(_UNRESOLVED, line) or line.startswith("Source path:") for line in lines)


def _absent_packages(project: str) -> Iterator[Absent]:
    for folder, package in _packages(project):
        if entry := _missing_entry(folder, package):
            name = str(package.get("name") or os.path.basename(folder))
            yield Absent(f"{_mention(name)}|{re.escape(entry)}", f"{name} has not been built")
        for name in package_json.dependencies(package):
            if not _is_in_node_modules(name, folder) and name not in _mapped_by_yarn(folder, project):
                yield Absent(_mention(name), f"{name} is a dependency, but is not installed")


def _packages(project: str) -> Iterator[tuple[str, dict[str, Any]]]:
    for name in listing.sources(project):
        folder, basename = os.path.split(os.path.join(project, name))
        if basename == package_json.NAME:
            with suppress(HudError, OSError):  # such as a test's fixture
                yield folder, Place(folder, project).parsed(folder, basename)


def _mention(name: str) -> str:
    """As a module, as a part of a path, or as a command. A package of types stands for its subject too."""
    names = "|".join(map(re.escape, {name, name.removeprefix("@types/")}))
    return rf"""(['"]|node_modules/|load url |-dev )({names})['"/ `]| ({names}): (command )?not found"""


def _is_in_node_modules(name: str, folder: str) -> bool:
    return any(os.path.exists(os.path.join(above, "node_modules", name)) for above in folders_up(folder, "/"))


def _mapped_by_yarn(folder: str, project: str) -> set[str]:
    """The packages that Plug'n'Play knows."""
    workspace = Place(folder, project).nearest([package_json.PLUG_AND_PLAY])
    return _names_in_map(workspace) if workspace else set()


@cache
def _names_in_map(workspace: str) -> set[str]:
    names = set()
    for name in (package_json.PLUG_AND_PLAY, ".pnp.data.json"):
        with suppress(OSError), open(os.path.join(workspace, name), errors="replace") as file:
            names.update(re.findall(r'\["([^"\n]+)", \[', file.read()))
    return names


def _missing_entry(folder: str, package: dict[str, Any]) -> str | None:
    """A file that the package offers to others, and that is not there."""
    offered = [package.get(key) for key in ("types", "typings", "main", "module", "exports")]
    for entry in strings_in(offered):
        before_pattern, star, _ = entry.partition("*")
        path = os.path.normpath(os.path.join(folder, os.path.dirname(before_pattern) if star else entry))
        if not any(os.path.exists(path + ending) for ending in ("", ".js", ".ts", ".d.ts")):
            return path
    return None


def _outdated_build(output: ToolOutput, job: Job, project: str) -> str | None:
    """Another package whose built declarations the type checker read, though its sources changed since."""
    declarations = [path for path in output.covered or () if path.endswith(_DECLARATIONS)]
    by_package: dict[str, list[str]] = {}
    for path in declarations:
        if path.startswith(os.path.join(project, "")):
            package = Place(os.path.dirname(path), project).nearest(["tsconfig.json", package_json.NAME])
            by_package.setdefault(package or project, []).append(path)
    for package, its_declarations in by_package.items():
        if package not in folders_up(job.root, project) and _is_outdated(package, its_declarations):
            return os.path.relpath(package, project)
    return None


def _is_outdated(package: str, declarations: list[str]) -> bool:
    sources = {os.path.join(package, name) for name in listing.sources(package)}
    built = [path for path in declarations if path not in sources]
    if not built:
        return False
    # An incremental build rewrites only the files that come out different, and its own record.
    for folder in {package, *map(os.path.dirname, built)}:
        built += [entry.path for entry in os.scandir(folder) if entry.name.endswith((".js", ".tsbuildinfo"))]
    built_at = max(os.path.getmtime(path) for path in built if path not in sources)
    inputs = [path for path in sources if re.search(_TYPESCRIPT_SOURCE, path) and os.path.isfile(path)]
    return any(
        os.path.getmtime(path) > built_at for path in inputs if not re.search(r"\.(test|spec)\.", path)
    )
