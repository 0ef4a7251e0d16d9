"""The TypeScript compiler, which can only check a whole project."""

import os
import re
from collections.abc import Iterator

from hud.base.files import open_private
from hud.checks import javascript, memory, reading
from hud.checks.model import CONFIGURED, Finding, Found, Job, Output, Reading, Setup, Tool
from hud.checks.place import Place, table

_CONFIG = "tsconfig.json"
_CHECKS_JS = "+js"
_FINDING = r"(?m)^(\S.*?)\((\d+),(\d+)\): error (TS\d+: .*(?:\n .*)*)"
_NOT_BUILT = "TS6305"  # a referenced project has no output yet, so its types are unknown


def find(place: Place) -> Found | None:
    if not (root := place.nearest([_CONFIG])):
        return None
    configs = _parts(place, root) or [_CONFIG]
    checks_js = any(
        re.search(r'(?m)^[^/\n]*"checkJs"\s*:\s*true', place.text(root, name)) for name in configs
    )
    return Found(root, CONFIGURED, (_CHECKS_JS if checks_js else "", *configs))


def _parts(place: Place, root: str) -> list[str]:
    """The configs that a "solution" refers to. With no files of its own, it would always pass."""
    if '"references"' not in place.text(root, _CONFIG):
        return []
    import json5  # tsconfig.json may have comments; slow to load, but the detection is cached

    config = place.parsed(root, _CONFIG, json5.loads)
    references = config.get("references")
    if config.get("files") or config.get("include") or not isinstance(references, list):
        return []
    if "files" not in config and "include" not in config:
        return []
    names = [path for entry in references if isinstance(path := table(entry).get("path"), str)]
    return [name if name.endswith(".json") else os.path.join(name, _CONFIG) for name in names]


def for_files(setup: Setup, files: tuple[str, ...]) -> Iterator[Job]:
    checks_js, *configs = setup.details
    if not (files := tuple(path for path in files if checks_js or path.endswith(javascript.TYPESCRIPT))):
        return
    for config in configs:
        state = memory.path(setup.project, "tsbuildinfo", setup.root, config)
        os.close(open_private(state, os.O_CREAT))  # tsc would make it readable by all
        options = (
            "--noEmit",
            "--pretty",
            "false",
            "--listFiles",
            "--incremental",
            "--tsBuildInfoFile",
            state,
        )
        arguments = (setup.program, "--project", os.path.normpath(config), *options)
        yield Job("tsc", setup.root, arguments, read, files, whole=True)


def read(output: Output) -> Reading:
    lines = output.stdout.splitlines()
    listed = [line for line in lines if line.startswith("/") and "): error TS" not in line]
    output = output._replace(stdout="\n".join(lines[: len(lines) - len(listed)] if listed else lines))
    findings: list[Finding] = []
    for path, line, column, text in re.findall(_FINDING, output.stdout):
        if text.startswith(_NOT_BUILT):
            return reading.crashed(output)
        if not re.fullmatch(r"tsconfig.*\.json", os.path.basename(path)):
            findings.append(reading.located(output, path, f"{line}:{column}", text))
    if not findings and "error TS" in output.stdout:  # only the config is at fault
        return reading.crashed(output)
    covered = tuple(path for path in listed if "/node_modules/" not in path) if listed else None
    return reading.verdict(output, findings)._replace(covered=covered)


TOOL = Tool("types", javascript.SUFFIXES, find, for_files)
