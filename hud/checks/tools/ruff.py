"""ruff's linter."""

from collections.abc import Iterator
from typing import Any

from hud.checks import python, reading
from hud.checks.model import FALLBACK, POSSIBLE, Finding, Found, Job, Output, Reading, Setup, Tool
from hud.checks.place import Place


def find(place: Place) -> Found:
    otherwise = FALLBACK if python.is_project(place) else POSSIBLE
    return python.find(place, "ruff", ("ruff.toml", ".ruff.toml"), otherwise)


def for_files(setup: Setup, files: tuple[str, ...]) -> Iterator[Job]:
    options = ["check", "--no-fix", "--no-fix-only", "--no-cache", "--force-exclude", "--output-format=json"]
    if not (setup.asked_for or setup.own):  # such a project wants to hear of mistakes, not of style
        options.append("--select=F")
    yield Job(
        "ruff", setup.root, (setup.program, *options, *reading.operands(files, setup.root)), read, files
    )


def read(output: Output) -> Reading:
    if "No Python files found" in output.stderr:
        return Reading("skipped", note="ruff's config leaves the file out")

    def convert(results: Any) -> Iterator[Finding]:
        for item in results:
            place = f"{item['location']['row']}:{item['location']['column']}"
            text = item["message"] + (f" [{item['code']}]" if item["code"] else "")
            yield reading.located(output, item["filename"], place, text, item.get("severity") == "warning")

    return reading.verdict(output, reading.from_json(output, convert))


TOOL = Tool("lint", (*python.SUFFIXES, ".ipynb"), find, for_files)
