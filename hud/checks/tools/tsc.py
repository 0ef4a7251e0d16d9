"""The TypeScript compiler, which can only check a whole project."""

import os
import re
from collections.abc import Iterator

from hud.base.files import open_private
from hud.checks import javascript, memory, parsing
from hud.checks.model import CONFIGURED, Finding, Found, Job, RawOutput, Setup, Tool, ToolOutput
from hud.checks.place import Place, table

_CONFIG = "tsconfig.json"
_CHECKS_JS = "+js"
_CHECK_JS_SETTING = r'(?m)^[^/\n]*"checkJs"\s*:\s*true'
_OPTIONS = ("--noEmit", "--pretty", "false", "--listFiles", "--incremental")
_FINDING = r"(?m)^(\S.*?)\((\d+),(\d+)\): error (TS\d+: .*(?:\n .*)*)"
_NOT_BUILT = "TS6305"  # a referenced project has no output yet, so its types are unknown


def find(place: Place) -> Found | None:
    """The first detail is empty unless JavaScript is checked too. The others are the configs to run."""
    root = place.nearest([_CONFIG])
    if root is None:
        return None
    configs = _referenced_configs(place, root) or [_CONFIG]
    checks_js = any(re.search(_CHECK_JS_SETTING, place.text(root, name)) for name in configs)
    marker = _CHECKS_JS if checks_js else ""
    return Found(root, CONFIGURED, (marker, *configs))


def _referenced_configs(place: Place, root: str) -> list[str]:
    """The configs that a "solution" refers to. With no files of its own, it would always pass."""
    if '"references"' not in place.text(root, _CONFIG):
        return []
    import json5  # tsconfig.json may have comments; slow to load, but the detection is cached

    config = place.parsed(root, _CONFIG, json5.loads)
    references = config.get("references")
    if not _has_no_files(config) or not isinstance(references, list):
        return []
    configs = []
    for reference in references:
        path = table(reference).get("path")
        if not isinstance(path, str):
            continue
        if not path.endswith(".json"):
            path = os.path.join(path, _CONFIG)
        configs.append(path)
    return configs


def _has_no_files(config: dict[str, object]) -> bool:
    if "files" not in config and "include" not in config:  # then it takes its whole folder
        return False
    return not config.get("files") and not config.get("include")


def for_files(setup: Setup, files: tuple[str, ...]) -> Iterator[Job]:
    checks_js, *configs = setup.details
    if not checks_js:
        files = tuple(path for path in files if path.endswith(javascript.TYPESCRIPT))
    if not files:
        return
    for config in configs:
        state = memory.path(setup.project, "tsbuildinfo", setup.root, config)
        os.close(open_private(state, os.O_CREAT))  # tsc would make it readable by all
        options = ("--project", os.path.normpath(config), *_OPTIONS, "--tsBuildInfoFile", state)
        yield Job("tsc", setup.root, (setup.program, *options), parse, files, whole_project=True)


def parse(raw: RawOutput) -> ToolOutput:
    # The files that it looked at are listed after the errors.
    lines = raw.stdout.splitlines()
    listed = [line for line in lines if line.startswith("/") and "): error TS" not in line]
    before_the_list = lines[: len(lines) - len(listed)]
    raw = raw._replace(stdout="\n".join(before_the_list))
    findings = _findings(raw)
    if findings is None:
        return parsing.crashed(raw)
    output = parsing.by_findings(raw, findings)
    if not listed:
        return output
    return output._replace(covered=tuple(path for path in listed if "/node_modules/" not in path))


def _findings(raw: RawOutput) -> list[Finding] | None:
    """None if the errors say nothing of the code."""
    findings = []
    for path, line, column, text in re.findall(_FINDING, raw.stdout):
        if text.startswith(_NOT_BUILT):
            return None
        if not re.fullmatch(r"tsconfig.*\.json", os.path.basename(path)):
            findings.append(parsing.finding_at(raw, path, f"{line}:{column}", text))
    if not findings and "error TS" in raw.stdout:  # only the config is at fault
        return None
    return findings


TOOL = Tool("types", javascript.SUFFIXES, find, for_files)
