"""ruff's linter."""

from collections.abc import Iterator
from typing import Any

from hud.checks import detect, parsing, python
from hud.checks.model import (
    FALLBACK,
    POSSIBLE,
    Finding,
    Found,
    Job,
    RawOutput,
    Setup,
    Tool,
    ToolOutput,
    operands,
)
from hud.checks.place import Place


def find(place: Place) -> Found:
    otherwise = FALLBACK if python.is_project(place) else POSSIBLE
    return python.find(place, "ruff", ("ruff.toml", ".ruff.toml"), otherwise)


def locate(found: Found, folder: str, project: str) -> Setup | None:
    """It imports nothing, so a copy in the project will do, and saves reading a manager's files."""
    if own := detect.locate("ruff", detect.own_folders(folder, project)):
        return Setup(own, found.root, project, found.details, own=True, asked_for=found.asked_for)
    return python.locator("ruff")(found, folder, project)


def for_files(setup: Setup, files: tuple[str, ...]) -> Iterator[Job]:
    options = ["check", "--no-fix", "--no-fix-only", "--no-cache", "--force-exclude", "--output-format=json"]
    if not (setup.asked_for or setup.own):  # such a project wants to hear of mistakes, not of style
        options.append("--select=F")
    arguments = (setup.program, *options, *operands(files, setup.root))
    yield Job("ruff", setup.root, arguments, parse, files)


def parse(raw: RawOutput) -> ToolOutput:
    if "No Python files found" in raw.stderr:
        return ToolOutput("skipped", note="ruff's config leaves the file out")

    def convert(results: Any) -> Iterator[Finding]:
        for item in results:
            position = f"{item['location']['row']}:{item['location']['column']}"
            message = parsing.with_rule(item["message"], item["code"])
            is_warning = item.get("severity") == "warning"
            yield parsing.finding_at(raw, item["filename"], position, message, is_warning)

    return parsing.by_findings(raw, parsing.from_json(raw, convert))


TOOL = Tool("lint", (*python.SUFFIXES, ".ipynb"), find, for_files, locate=locate)
