"""Go's compiler. `go list -export` compiles every package and its tests, and links and writes nothing."""

from collections.abc import Iterator
from typing import Any

from hud.checks import go, parsing
from hud.checks.model import Finding, Job, RawOutput, Setup, Tool, ToolOutput

_FIELDS = ",".join(("Dir", "Error", "DepsErrors", "InvalidGoFiles", *go.SOURCE_FIELDS))
# Without -gcflags=-e the compiler stops at ten errors, and old ones would seem to come and go.
_OPTIONS = ("-e", "-export", "-test", "-buildvcs=false", "-gcflags=-e", f"-json={_FIELDS}")


def for_files(setup: Setup, files: tuple[str, ...]) -> Iterator[Job]:
    go.edited_packages(setup, files)  # spares the build if there is none
    yield Job(
        "go-build",
        setup.root,
        go.command(setup, "list", *_OPTIONS, *go.every_package(setup)),
        parse,
        files,
        whole_project=True,
        env=go.environment(setup),
        supervise=go.skip_unfinished_build,
    )


def parse(raw: RawOutput) -> ToolOutput:
    findings: list[Finding] = []
    complaints = []
    for package in parsing.json_objects(raw.stdout):
        errors = package.get("DepsErrors", [])
        if own_error := package.get("Error"):
            errors.append(own_error)
            findings += _without_position(raw, package, own_error)
        complaints += [_text(error) for error in errors]
    text = "\n".join(dict.fromkeys(complaints))
    findings += go.compiler_errors(raw, text)
    if findings:
        return ToolOutput("failed", tuple(dict.fromkeys(findings)))
    if raw.exit_code == 0 and not complaints:
        return ToolOutput("passed")
    return go.without_findings(raw, f"{text}\n{raw.stderr}")


def _text(error: dict[str, Any]) -> str:
    if error.get("Pos"):
        return f"{error['Pos']}: {error['Err']}"
    return str(error["Err"])


def _without_position(raw: RawOutput, package: dict[str, Any], error: dict[str, Any]) -> list[Finding]:
    """A fault of a whole package is put at its first file, so that an old one is known as such."""
    message = _text(error)
    if not message.startswith(("import cycle", "found packages")) or not go.sources(package):
        return []
    chain = " imports ".join(error.get("ImportStack") or ())
    return [parsing.finding_at(raw, go.sources(package)[0], "1:1", f"{message}\n\t{chain}".strip())]


TOOL = Tool("types", go.SUFFIXES, go.find, for_files, programs=go.programs)
