"""Biome's linter. Its GitHub reporter is the one that gives lines and columns alike in every release."""

import re
from collections.abc import Iterator

from hud.checks import javascript, reading
from hud.checks.model import CONFIGURED, Found, Job, Output, Reading, Setup, Tool
from hud.checks.place import Place

_FINDING = (
    r"(?m)^::(error|warning) title=(.*?),file=(.*?),line=(\d+),endLine=\d+,col=(\d+),endColumn=\d+::(.*)"
)


def find(place: Place) -> Found | None:
    root = place.nearest(("biome.json", "biome.jsonc", ".biome.json", ".biome.jsonc"))
    return Found(root, CONFIGURED) if root else None


def for_files(setup: Setup, files: tuple[str, ...]) -> Iterator[Job]:
    options = ("lint", "--reporter=github", "--colors=off", "--max-diagnostics=9999")
    yield Job(
        "biome", setup.root, (setup.program, *options, *reading.operands(files, setup.root)), read, files
    )


def read(output: Output) -> Reading:
    if "No files were processed" in output.text:
        return Reading("skipped", note="Biome's config leaves the file out")
    findings = [
        reading.located(
            output, _plain(path), f"{line}:{column}", f"{_plain(text)} [{rule}]", level != "error"
        )
        for level, rule, path, line, column, text in re.findall(_FINDING, output.stdout)
    ]
    return reading.verdict(output, findings)


def _plain(escaped: str) -> str:
    return re.sub("%(25|0A|0D|2C|3A)", lambda code: chr(int(code[1], 16)), escaped)


TOOL = Tool(
    "lint", (*javascript.SUFFIXES, *javascript.COMPONENTS, ".json", ".jsonc", ".css"), find, for_files
)
