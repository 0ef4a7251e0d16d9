"""ESLint, with a flat or a legacy config."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from hud.checks import javascript, node_modules, package_json, parsing
from hud.checks.model import CONFIGURED, Finding, Found, Job, RawOutput, Setup, Tool, ToolOutput, operands
from hud.checks.place import Place

_FLAT = [f"eslint.config.{ending}" for ending in javascript.CONFIG_ENDINGS]
_LEGACY = [f".eslintrc{ending}" for ending in ("", ".js", ".cjs", ".yaml", ".yml", ".json")]
_ERROR_SEVERITY = 2


def find(place: Place) -> Found | None:
    """The one detail is the value for ESLINT_USE_FLAT_CONFIG."""
    if root := place.nearest(_FLAT):  # ESLint prefers it to a legacy config, however near
        return Found(root, CONFIGURED, ("true",))
    for folder in place.folders:
        if place.has(folder, *_LEGACY) or "eslintConfig" in place.parsed(folder, package_json.NAME):
            # .eslintignore and plugins are looked for in the working directory.
            return Found(package_json.around(place, folder), CONFIGURED, ("false",))
    return None


def for_files(setup: Setup, files: tuple[str, ...]) -> Iterator[Job]:
    (uses_flat_config,) = setup.details
    arguments = (*setup.command, "--format", "json", *operands(files, setup.root))
    env = (("ESLINT_USE_FLAT_CONFIG", uses_flat_config),)
    yield node_modules.prepared(Job("eslint", setup.root, arguments, parse, files, env=env), setup)


def _finding(raw: RawOutput, path: str, item: Any) -> Finding:
    position = f"{item.get('line', 1)}:{item.get('column', 1)}"
    message = parsing.with_rule(item["message"], item.get("ruleId"))
    return parsing.finding_at(raw, path, position, message, warning=item["severity"] < _ERROR_SEVERITY)


def parse(raw: RawOutput) -> ToolOutput:
    ignored: list[bool] = []  # for each file

    def convert(results: Any) -> Iterator[Finding]:
        for result in results:
            messages = [item for item in result["messages"] if not item["message"].startswith("File ignored")]
            ignored.append(len(messages) < len(result["messages"]))
            for item in messages:
                yield _finding(raw, result["filePath"], item)

    findings = parsing.from_json(raw, convert)
    if ignored and all(ignored):
        return ToolOutput("skipped", note="ESLint's config leaves the file out")
    return parsing.by_findings(raw, findings)


locate = partial(node_modules.locate, "eslint", "eslint")

TOOL = Tool("lint", javascript.SUFFIXES + javascript.COMPONENTS, find, for_files, locate=locate)
