"""`go vet`, on the packages of the edited files."""

from collections.abc import Iterator
from typing import Any

from hud.checks import go, parsing
from hud.checks.model import Finding, Job, RawOutput, Setup, Tool, ToolOutput


def for_files(setup: Setup, files: tuple[str, ...]) -> Iterator[Job]:
    folders = go.folders_of(go.edited_packages(setup, files), setup.root)
    arguments = go.command(setup, "vet", "-json", *folders)
    env = go.environment(setup)
    yield Job("go-vet", setup.root, arguments, parse, files, env=env, supervise=go.skip_unfinished_build)


def parse(raw: RawOutput) -> ToolOutput:
    """With -json it exits 0 on findings. Releases differ in the stream that they write them to."""
    findings = go.compiler_errors(raw, raw.stderr)
    for report in parsing.json_objects(raw.text):
        for by_analyzer in report.values():
            findings += _diagnostics(raw, by_analyzer)
    if findings:
        return ToolOutput("failed", tuple(dict.fromkeys(findings)))
    if raw.exit_code == 0:
        return ToolOutput("passed")
    return go.without_findings(raw, raw.stderr)


def _diagnostics(raw: RawOutput, by_analyzer: dict[str, Any]) -> Iterator[Finding]:
    for analyzer, items in by_analyzer.items():
        if not isinstance(items, list):  # the analyzer itself failed
            continue
        for item in items:
            message = parsing.with_rule(item["message"], analyzer)
            yield from go.compiler_errors(raw, f"{item['posn']}: {message}")


TOOL = Tool("lint", go.SUFFIXES, go.find, for_files, programs=go.programs)
