"""ESLint, with a flat or a legacy config."""

from collections.abc import Iterator
from typing import Any

from hud.checks import javascript, reading
from hud.checks.model import CONFIGURED, Finding, Found, Job, Output, Reading, Setup, Tool
from hud.checks.place import Place

_FLAT = [f"eslint.config.{ending}" for ending in javascript.CONFIG_ENDINGS]
_LEGACY = [f".eslintrc{ending}" for ending in ("", ".js", ".cjs", ".yaml", ".yml", ".json")]


def find(place: Place) -> Found | None:
    if root := place.nearest(_FLAT):  # ESLint prefers it to a legacy config, however near
        return Found(root, CONFIGURED, ("true",))
    for depth, folder in enumerate(place.folders):
        if place.has(folder, *_LEGACY) or "eslintConfig" in place.parsed(folder, javascript.PACKAGE):
            # .eslintignore and plugins are looked for in the working directory.
            packages = (above for above in place.folders[depth:] if place.has(above, javascript.PACKAGE))
            return Found(next(packages, folder), CONFIGURED, ("false",))
    return None


def for_files(setup: Setup, files: tuple[str, ...]) -> Iterator[Job]:
    arguments = (setup.program, "--format", "json", *reading.operands(files, setup.root))
    yield Job(
        "eslint", setup.root, arguments, read, files, env=(("ESLINT_USE_FLAT_CONFIG", setup.details[0]),)
    )


def read(output: Output) -> Reading:
    ignored: list[bool] = []

    def convert(results: Any) -> Iterator[Finding]:
        for result in results:
            messages = [item for item in result["messages"] if not item["message"].startswith("File ignored")]
            ignored.append(len(messages) < len(result["messages"]))
            for item in messages:
                place = f"{item.get('line', 1)}:{item.get('column', 1)}"
                text = item["message"] + (f" [{item['ruleId']}]" if item.get("ruleId") else "")
                yield reading.located(output, result["filePath"], place, text, item["severity"] < 2)

    findings = reading.from_json(output, convert)
    if ignored and all(ignored):
        return Reading("skipped", note="ESLint's config leaves the file out")
    return reading.verdict(output, findings)


TOOL = Tool("lint", javascript.SUFFIXES + javascript.COMPONENTS, find, for_files)
