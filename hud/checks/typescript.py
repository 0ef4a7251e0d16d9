"""What the checkers of TypeScript share: which of them a project uses, its configs, and tsc's output."""

import os
import re
from collections.abc import Iterator
from typing import NamedTuple

from hud.base.files import open_private
from hud.checks import javascript, memory, node_modules, package_json, parsing
from hud.checks.model import CONFIGURED, POSSIBLE, Finding, Found, Job, RawOutput, Setup, ToolOutput
from hud.checks.place import Place, table

CONFIG = "tsconfig.json"

_CHECKS_JS = "+js"
_CHECK_JS_SETTING = r'(?m)^[^/\n]*"checkJs"\s*:\s*true'
_OPTIONS = ("--noEmit", "--pretty", "false", "--listFiles", "--incremental")
_FINDING = r"(?m)^(\S.*?)\((\d+),(\d+)\): error (TS\d+: .*(?:\n .*)*)"
_NOT_THE_CODES_FAULT = {  # after any of these, the other errors can't be trusted either
    r"TS6305: .*": "a referenced project has not been built",
    r"TS(5058|5083|6053|2688): .*": "a file that the config needs is not installed or not generated",
    r"TS2307: .*'(\./\$types|\$app/|\$env/|astro:|#imports|#app).*": "generated types are missing",
}
_COMPONENT_IMPORT = r"""TS(2307|2614): .*['"]([^'"]*\.(vue|svelte|astro))['"].*"""


class Framework(NamedTuple):
    """One whose components plain tsc can't read."""

    checker: str  # the npm package
    in_scripts: str  # a pattern for how a script runs that
    packages: tuple[str, ...]  # of which a project depends on one


VUE = Framework("vue-tsc", "vue-tsc|nux[it] typecheck", ("vue", "nuxt", "vitepress"))
SVELTE = Framework("svelte-check", "svelte-check", ("svelte", "@sveltejs/kit"))
ASTRO = Framework("@astrojs/check", "astro[ -]check", ("astro",))


def find(place: Place, names: tuple[str, ...] = (CONFIG,)) -> Found | None:
    """The first detail is empty unless JavaScript is checked too. The others are the configs to run."""
    root = place.nearest(names)
    if root is None:
        return None
    config = next(name for name in names if place.has(root, name))
    configs = _referenced_configs(place, root, config) or [config]
    checks_js = any(re.search(_CHECK_JS_SETTING, place.text(root, name)) for name in configs)
    marker = _CHECKS_JS if checks_js else ""
    return Found(root, CONFIGURED, (marker, *configs))


def find_for(framework: Framework, place: Place) -> Found | None:
    """A checker that is merely installed is left for the components."""
    found = find(place, (CONFIG, "jsconfig.json"))
    if found is None or uses(framework, place, found.root):
        return found
    return found._replace(evidence=POSSIBLE)


def uses(framework: Framework, place: Place, root: str) -> bool:
    """Whether the changed file's package does, or the one that holds the config."""
    packages = {package_json.around(place, folder) for folder in (place.folders[0], root)}
    return any(_package_uses(framework, place, package) for package in packages)


def _package_uses(framework: Framework, place: Place, package: str) -> bool:
    """A checker that a workspace's top depends on is meant for the packages that use its framework."""
    if package_json.any_script_runs(place, package, f"({framework.in_scripts})"):
        return True
    declaring = package_json.declaring(place, package, framework.checker)
    dependencies = package_json.dependencies(place.parsed(package, package_json.NAME))
    has_framework = any(name in dependencies for name in framework.packages)
    return declaring == package or (declaring is not None and has_framework)


def _referenced_configs(place: Place, root: str, name: str) -> list[str]:
    """The configs that a "solution" refers to. With no files of its own, it would always pass."""
    if '"references"' not in place.text(root, name):
        return []
    import json5  # tsconfig.json may have comments; slow to load, but the detection is cached

    config = place.parsed(root, name, json5.loads)
    references = config.get("references")
    if not _has_no_files(config) or not isinstance(references, list):
        return []
    configs = []
    for reference in references:
        path = table(reference).get("path")
        if not isinstance(path, str):
            continue
        if not path.endswith(".json"):
            path = os.path.join(path, CONFIG)
        configs.append(path)
    return configs


def _has_no_files(config: dict[str, object]) -> bool:
    if "files" not in config and "include" not in config:  # then it takes its whole folder
        return False
    return not config.get("files") and not config.get("include")


def checked_files(setup: Setup, files: tuple[str, ...]) -> tuple[str, ...]:
    checks_js, *_configs = setup.details
    if checks_js:
        return files
    return tuple(path for path in files if path.endswith(javascript.TYPESCRIPT + javascript.COMPONENTS))


def configs(setup: Setup) -> list[str]:
    _checks_js, *names = setup.details
    return [os.path.normpath(name) for name in names]


def compiler_jobs(tool: str, setup: Setup, files: tuple[str, ...]) -> Iterator[Job]:
    """For tsc, and for the programs that take its options. They can only check a whole project."""
    files = checked_files(setup, files)
    for config in configs(setup) if files else ():
        state = memory.path(setup.project, "tsbuildinfo", tool, setup.root, config)
        os.close(open_private(state, os.O_CREAT))  # tsc would make it readable by all
        arguments = (*setup.command, "--project", config, *_OPTIONS, "--tsBuildInfoFile", state)
        yield node_modules.prepared(
            Job(tool, setup.root, arguments, _parse, files, whole_project=True), setup
        )


def _parse(raw: RawOutput) -> ToolOutput:
    # The files that it looked at are listed after the errors.
    lines = raw.stdout.splitlines()
    listed = [line for line in lines if line.startswith("/") and "): error TS" not in line]
    before_the_list = lines[: len(lines) - len(listed)]
    raw = raw._replace(stdout="\n".join(before_the_list))
    errors = re.findall(_FINDING, raw.stdout)
    findings = [
        parsing.finding_at(raw, path, f"{line}:{column}", text) for path, line, column, text in errors
    ]
    output = verdict(raw, findings, raw.stdout)
    if not listed or output.status == "skipped":
        return output
    if reason := _unreadable_component(findings, listed):
        return parsing.skipped(reason)
    return output._replace(covered=tuple(path for path in listed if "/node_modules/" not in path))


def verdict(raw: RawOutput, findings: list[Finding], errors: str) -> ToolOutput:
    """`errors` is the text of them all, each as "TS1234: message", and also of those that lie in no file."""
    for pattern, reason in _NOT_THE_CODES_FAULT.items():
        if error := re.search(pattern, errors):
            return parsing.skipped(f"{reason} ({error[0]})")
    in_code = [
        each for each in findings if not re.fullmatch(r"[tj]sconfig.*\.json", os.path.basename(each.path))
    ]
    if not in_code and re.search(r"TS\d+: ", errors):  # only the config is at fault
        return parsing.crashed(raw)
    return parsing.by_findings(raw, in_code)


def _unreadable_component(findings: list[Finding], listed: list[str]) -> str:
    """Says so if an error is about a kind of file of which the checker has read none."""
    for finding in findings:
        error = re.search(_COMPONENT_IMPORT, finding.text)
        if error and not any(path.endswith(f".{error[3]}") for path in listed):
            return f"it can't read {error[2]}, and the framework's own checker is not among the dependencies"
    return ""
