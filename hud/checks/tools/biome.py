"""Biome's linter. Its GitHub reporter is the one that gives lines and columns alike in every release."""

import re
from collections.abc import Iterator
from functools import partial

from hud.checks import javascript, node_modules, parsing
from hud.checks.model import CONFIGURED, Found, Job, RawOutput, Setup, Tool, ToolOutput, operands
from hud.checks.place import Place

_CONFIGS = ("biome.json", "biome.jsonc", ".biome.json", ".biome.jsonc")
_SUFFIXES = (*javascript.SUFFIXES, *javascript.COMPONENTS, ".json", ".jsonc", ".css")
_OPTIONS = ("lint", "--reporter=github", "--colors=off", "--max-diagnostics=9999")
_FINDING = (
    r"(?m)^::(error|warning) title=(.*?),file=(.*?),line=(\d+),endLine=\d+,col=(\d+),endColumn=\d+::(.*)"
)


def find(place: Place) -> Found | None:
    root = place.nearest(_CONFIGS)
    if root is None:
        return None
    return Found(root, CONFIGURED)


def for_files(setup: Setup, files: tuple[str, ...]) -> Iterator[Job]:
    arguments = (*setup.command, *_OPTIONS, *operands(files, setup.root))
    yield node_modules.prepared(Job("biome", setup.root, arguments, parse, files), setup)


def parse(raw: RawOutput) -> ToolOutput:
    if "No files were processed" in raw.text:
        return ToolOutput("skipped", note="Biome's config leaves the file out")
    findings = []
    for level, rule, path, line, column, text in re.findall(_FINDING, raw.stdout):
        message = f"{_unescape(text)} [{rule}]"
        is_warning = level != "error"
        findings.append(parsing.finding_at(raw, _unescape(path), f"{line}:{column}", message, is_warning))
    return parsing.by_findings(raw, findings)


def _unescape(text: str) -> str:
    return re.sub("%(25|0A|0D|2C|3A)", lambda code: chr(int(code[1], 16)), text)


TOOL = Tool(
    "lint", _SUFFIXES, find, for_files, locate=partial(node_modules.locate, "biome", "@biomejs/biome")
)
