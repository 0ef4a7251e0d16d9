"""What the Rust tools share: the workspace, how cargo is run, and the compiler's messages."""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

from hud.checks import build_folder, parsing
from hud.checks.model import (
    CONFIGURED,
    Finding,
    Found,
    Job,
    RawOutput,
    Result,
    Setup,
    ToolOutput,
    UnavailableError,
    operands,
)
from hud.checks.place import Place, folders_up, table

SUFFIXES = (".rs",)

_MANIFEST = "Cargo.toml"
_ENVIRONMENT = (
    ("RUSTUP_AUTO_INSTALL", "0"),
    ("RUSTUP_DIST_SERVER", "file:///dev/null"),  # for a rustup from before that setting
    ("CARGO_TERM_COLOR", "never"),
)
_EXTRA_TARGETS = ("examples", "benches")  # often need nightly or a feature, so they wait to be edited
_NEEDS_ANOTHER_TOOLCHAIN = ("E0463", "E0514", "E0554")  # no such target or crate, or only on nightly
_NOT_THERE = (
    r"(?m)^.*(--frozen|--offline|offline mode|no matching package|failed to download"
    r"|is not installed|/dev/null/|rustup could not choose|requires rustc|is not supported by the following"
    r"|not stabilized in this version|failed to run custom build command|linker `.*` not found"
    r"|believes it's in a workspace).*"
)


def find(place: Place) -> Found | None:
    """The one detail, if any, is the option that builds all members."""
    package = place.nearest([_MANIFEST])
    if package is None:
        return None
    for folder in place.folders_from(package):
        manifest = _manifest(place, folder)
        workspace = table(manifest, "workspace")
        if "workspace" not in manifest or _excludes(workspace, folder, package):
            continue
        if "default-members" in workspace:  # the others may not build here
            return Found(folder, CONFIGURED)
        return Found(folder, CONFIGURED, ("--workspace",))  # members turn on each other's features
    return Found(package, CONFIGURED)


def _manifest(place: Place, folder: str) -> dict[str, Any]:
    if not place.has(folder, _MANIFEST):
        return {}
    import tomllib  # only a detection that is not cached pays for it

    return place.parsed(folder, _MANIFEST, tomllib.loads)


def _excludes(workspace: dict[str, Any], root: str, package: str) -> bool:
    def is_under(key: str) -> bool:
        names = workspace.get(key)
        if not isinstance(names, list):
            return False
        folders = [os.path.normpath(os.path.join(root, str(name))) for name in names]
        return any(os.path.commonpath([folder, package]) == folder for folder in folders)

    return package != root and is_under("exclude") and not is_under("members")


def programs(_found: Found) -> tuple[str, ...]:
    return ("cargo",)


def by_package(setup: Setup, files: Sequence[str]) -> dict[str, tuple[str, ...]]:
    """The files under the option that selects their package."""
    groups: dict[str, list[str]] = {}
    for path in files:
        manifests = [
            os.path.join(folder, _MANIFEST) for folder in folders_up(os.path.dirname(path), setup.root)
        ]
        (manifest,) = operands([next(filter(os.path.isfile, manifests), manifests[-1])], setup.root)
        groups.setdefault(f"--manifest-path={manifest}", []).append(path)
    return {option: tuple(paths) for option, paths in groups.items()}


def cargo(tool: str, setup: Setup, words: Sequence[str], parse: Callable[[RawOutput], ToolOutput]) -> Job:
    """--frozen keeps cargo off the network, and away from Cargo.lock."""
    arguments = (setup.program, *words, "--frozen", "--message-format=json")
    return Job(
        tool, setup.root, arguments, parse, env=_ENVIRONMENT, supervise=partial(_supervise, setup.project)
    )


def checks(tool: str, verb: str, setup: Setup, files: tuple[str, ...]) -> Iterator[Job]:
    """Runs of `cargo check` or `cargo clippy`."""
    scopes = dict.fromkeys(setup.details, files) or by_package(setup, files)
    for scope, its_files in scopes.items():
        words = (verb, scope, *_targets(setup, its_files), "--keep-going")
        job = cargo(tool, setup, words, parse_check)._replace(files=its_files, whole_project=True)
        yield _apart(job, verb) if setup.is_in_a_copy else job


def _targets(setup: Setup, files: Sequence[str]) -> list[str]:
    options = ["--bins", "--tests"]
    folders = {folder for path in files for folder in folders_up(os.path.dirname(path), setup.root)}
    if any(os.path.isfile(os.path.join(folder, "src", "lib.rs")) for folder in folders):
        options.append("--lib")  # an error where there is none
    names = {os.path.basename(folder) for folder in folders - {setup.root}}
    return options + [f"--{name}" for name in _EXTRA_TARGETS if name in names]


def _apart(job: Job, verb: str) -> Job:
    """For a copy of the project, which shares its build folder. The project must not reuse what it builds.

    A wrapper gives the members' artifacts other names, and leaves those of the dependencies to be reused.
    """
    if verb == "clippy":
        raise UnavailableError("clippy is the wrapper itself")
    return job._replace(env=(*job.env, ("RUSTC_WORKSPACE_WRAPPER", "/usr/bin/env")))


def _supervise(project: str, job: Job, run: Callable[[], Result]) -> Result:
    with build_folder.turn(job.root, project) as is_ours:
        if not is_ours:
            return Result(job, parsing.skipped(build_folder.BUSY))
        result = run()
    if result.output.status != "timed_out":
        return result
    written = result.output.note
    if '"reason":"build-finished"' in written:
        return result._replace(output=result.output._replace(note=without_messages(written)))
    last_line = written.rpartition("\n")[2]
    reason = build_folder.BUSY if "waiting for file lock" in last_line else parsing.STILL_BUILDING
    return result._replace(output=parsing.skipped(reason))


def without_messages(text: str) -> str:
    return re.sub(r'(?m)^\{"reason":.*\n?', "", text)


def parse_check(raw: RawOutput) -> ToolOutput:
    if raw.exit_code != 0:
        return failed_build(raw)
    return ToolOutput("passed", covered=_compiled_files(raw))


def _compiled_files(raw: RawOutput) -> tuple[str, ...] | None:
    """From the dep-info beside each artifact: a file that no `mod` names has not been checked."""
    paths = set()
    for message in parsing.json_objects(raw.stdout):
        if message.get("reason") != "compiler-artifact" or "path+file:" not in message["package_id"]:
            continue
        paths.add(message["target"]["src_path"])
        for artifact in message["filenames"]:
            paths.update(os.path.join(raw.root, name) for name in _dep_info(artifact))
    return tuple(map(os.path.realpath, paths)) or None


def _dep_info(artifact: str) -> list[str]:
    folder, name = os.path.split(artifact)
    stem, _ = os.path.splitext(name.removeprefix("lib"))
    with suppress(OSError), open(os.path.join(folder, f"{stem}.d"), errors="surrogateescape") as file:
        return [escaped.replace("\\ ", " ") for escaped in re.findall(r"(?m)^(.+):$", file.read())]
    return []


def failed_build(raw: RawOutput) -> ToolOutput:
    findings = []
    for message in parsing.json_objects(raw.stdout):
        diagnostic = table(message, "message")
        if diagnostic.get("level") not in ("error", "warning"):
            continue
        if table(diagnostic, "code").get("code") in _NEEDS_ANOTHER_TOOLCHAIN:
            return parsing.skipped(f"it needs another toolchain or target: {diagnostic['message']}")
        if finding := _finding(raw, diagnostic):
            findings.append(finding)
    if not all(finding.warning for finding in findings):
        return ToolOutput("failed", tuple(dict.fromkeys(findings)))  # each target repeats its library's
    raw = raw._replace(stdout="\n".join(_errors_without_a_place(raw)))
    if missing := re.search(_NOT_THERE, raw.text):
        return parsing.skipped(
            f"cargo lacks something that hud does not fetch or write: {missing[0].strip()}"
        )
    return parsing.crashed(raw)


def _errors_without_a_place(raw: RawOutput) -> Iterator[str]:
    """Such as the linker's."""
    for message in parsing.json_objects(raw.stdout):
        if table(message, "message").get("level") == "error":
            yield message["message"]["rendered"]


def _finding(raw: RawOutput, diagnostic: dict[str, Any]) -> Finding | None:
    """None unless it lies in the workspace."""
    primary = next((span for span in diagnostic["spans"] if span["is_primary"]), None)
    span = primary
    while span and span["expansion"]:  # out to where the macro is called
        span = span["expansion"]["span"]
    if not primary or not span:
        return None
    lines = [parsing.with_rule(diagnostic["message"], table(diagnostic, "code").get("code"))]
    if primary["label"]:
        lines.append(f"  {primary['label']}")
    lines += [f"  help: {child['message']}" for child in diagnostic["children"] if child["level"] == "help"]
    position = f"{span['line_start']}:{span['column_start']}"
    is_warning = diagnostic["level"] == "warning"
    finding = parsing.finding_at(raw, span["file_name"], position, "\n".join(lines), is_warning)
    return finding if finding.path.startswith(os.path.join(raw.root, "")) else None
