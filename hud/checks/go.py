"""What the Go tools share: the module or workspace, its packages, and the compiler's errors."""

import os
import re
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from hud.base import process
from hud.base.redaction import redact
from hud.checks import parsing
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
from hud.checks.place import Place

SUFFIXES = (".go",)
SOURCE_FIELDS = ("GoFiles", "CgoFiles", "TestGoFiles", "XTestGoFiles")
LEFT_OUT = "go leaves the file out, for its build constraints or its folder's name"

_OFFLINE = (
    ("GOPROXY", "off"),  # for toolchains too: one that is already there is still switched to
    ("GONOPROXY", "none"),  # private modules would pass by GOPROXY
    ("GOVCS", "*:off"),
)
_LIST_SECONDS = 10
_MAX_LIST_BYTES = 64 << 20
_USED_MODULE = r'(?m)^[ \t]*(?:use[ \t]+)?(?:"([^"\n]+)"|([^\s()"]+))[ \t]*(?://.*)?$'
_USE_DIRECTIVE = r"(?m)^[ \t]*use[ \t]*(?:\(([^)]*)\)|(.+))"
_PASSED_OVER = r"(^|/)(testdata|vendor|[_.][^/]*)(/|$)"  # by the pattern ./...
_ERROR = r"(?m)^(?:vet: )?(\S.*?\.go):(\d+(?::\d+)?): (.*(?:\n\t.*)*)"
_NOT_THERE = (
    r"(?m)^.*(no required module provides|missing go\.sum entry|module lookup disabled|cannot find module"
    r"|updates to go\.mod needed|inconsistent vendoring|toolchain not available|requires go >="
    r"|replacement directory .* does not exist|listed in go\.work|no matching files found|irregular file"
    r"|\.h: No such file|\.h' file not found|C compiler .* not found|pkg-config).*"
)


def find(place: Place) -> Found | None:
    """The details are the value for GOWORK, and then the patterns that stand for all packages."""
    module = place.nearest(["go.mod"])
    workspace = place.nearest(["go.work"])
    members = _members(place, workspace) if workspace else []
    if workspace and members and (module is None or module in members):
        patterns = [os.path.join(name, "...") for name in operands(members, workspace)]
        return Found(workspace, CONFIGURED, ("auto", *patterns))
    if module is None:
        return None
    # go refuses to work in a module that the go.work above it doesn't list.
    return Found(module, CONFIGURED, ("off" if workspace else "", "./..."))


def _members(place: Place, workspace: str) -> list[str]:
    """The workspace's modules that lie inside it."""
    text = re.sub(r"(?m)(^|\s)//.*", "", place.text(workspace, "go.work"))
    listed = "\n".join(block or line for block, line in re.findall(_USE_DIRECTIVE, text))
    names = [quoted or bare for quoted, bare in re.findall(_USED_MODULE, listed)]
    folders = [os.path.normpath(os.path.join(workspace, name)) for name in names]
    return [folder for folder in folders if os.path.commonpath([folder, workspace]) == workspace]


def programs(_found: Found) -> tuple[str, ...]:
    return ("go",)


def every_package(setup: Setup) -> Sequence[str]:
    _gowork, *patterns = setup.details
    return patterns


def command(setup: Setup, verb: str, *arguments: str) -> tuple[str, ...]:
    """With a -mod that outranks one in GOFLAGS, which may let go rewrite go.mod."""
    is_vendored = os.path.isfile(os.path.join(setup.root, "vendor", "modules.txt"))
    mode = "vendor" if is_vendored else "readonly"
    return (setup.program, verb, f"-mod={mode}", *arguments)


def environment(setup: Setup) -> tuple[tuple[str, str], ...]:
    gowork, *_patterns = setup.details
    if not gowork:
        return _OFFLINE
    return (*_OFFLINE, ("GOWORK", gowork))


def packages(setup: Setup, patterns: Sequence[str], *fields: str) -> list[dict[str, Any]]:
    """As `go list` describes them. Nothing is compiled."""
    wanted = ",".join(("Dir", "ImportPath", "InvalidGoFiles", *SOURCE_FIELDS, *fields))
    arguments = command(setup, "list", "-e", f"-json={wanted}", *patterns)
    env = os.environ | dict(environment(setup))
    done = process.run(arguments, timeout=_LIST_SECONDS, env=env, cwd=setup.root, max_output=_MAX_LIST_BYTES)
    if done.timed_out:
        raise UnavailableError(f"go took more than {_LIST_SECONDS} s to list the packages")
    if done.exit_code != 0:
        complaint = redact(done.stderr.decode(errors="replace").strip())
        raise UnavailableError(f"go can't load the module: {complaint}")
    return list(parsing.json_objects(done.stdout.decode(errors="replace")))


def edited_packages(setup: Setup, files: Sequence[str]) -> list[dict[str, Any]]:
    """Those that are built from one of the files."""
    folders = {os.path.relpath(os.path.dirname(path), setup.root) for path in files}
    names = [f"./{name}" for name in sorted(folders) if name == "." or not re.search(_PASSED_OVER, name)]
    listed = packages(setup, names) if names else []
    edited = [package for package in listed if not set(files).isdisjoint(sources(package))]
    if not edited:
        raise UnavailableError(LEFT_OUT)
    return edited


def sources(package: dict[str, Any]) -> list[str]:
    names = [name for field in (*SOURCE_FIELDS, "InvalidGoFiles") for name in package.get(field, ())]
    return [os.path.join(package["Dir"], name) for name in names]


def folders_of(listed: Iterable[dict[str, Any]], root: str) -> list[str]:
    return operands([package["Dir"] for package in listed], root)


def is_environments_fault(error: str) -> bool:
    return re.search(_NOT_THERE, error) is not None


def compiler_errors(raw: RawOutput, text: str) -> list[Finding]:
    """Once each, though a package is compiled both with its tests and without."""
    findings = []
    for path, position, message in dict.fromkeys(re.findall(_ERROR, text)):
        if message != "too many errors" and not is_environments_fault(message):
            findings.append(parsing.finding_at(raw, path, position, message))
    return findings


def without_findings(raw: RawOutput, text: str) -> ToolOutput:
    """For a run that went wrong with no fault found in the code."""
    if missing := re.search(_NOT_THERE, text):
        return parsing.skipped(f"go lacks something that hud does not fetch or build: {missing[0].strip()}")
    return parsing.crashed(raw._replace(stdout="", stderr=text))


def skip_unfinished_build(_job: Job, run: Callable[[], Result]) -> Result:
    result = run()
    if result.output.status != "timed_out":
        return result
    if '"Action":"run"' in result.output.note:  # a test had begun
        return result._replace(output=result.output._replace(note=""))
    return result._replace(output=parsing.skipped(parsing.STILL_BUILDING))
