"""`go test`. The related tests are those of the edited packages, and of the packages that import them."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from hud.checks import go, parsing
from hud.checks.model import Finding, Job, RawOutput, Setup, Tool, ToolOutput

_FRAMING = r"\s*(=== [A-Z]+|--- FAIL:|FAIL\b|PASS$|exit status \d+$)"
_NOT_BUILT = r"\[(build|setup) failed\]"


class Subject(NamedTuple):
    """What an event is about."""

    package: str
    test: str  # empty for the package as a whole

    def contains(self, other: "Subject") -> bool:
        if other.package != self.package or other == self:
            return False
        return not self.test or other.test.startswith(f"{self.test}/")


def for_files(setup: Setup, files: tuple[str, ...]) -> Iterator[Job]:
    edited = go.edited_packages(setup, files)
    related = edited
    if not all(path.endswith("_test.go") for path in files):
        related = _with_importers(setup, edited)
    tested = [package for package in related if package.get("TestGoFiles") or package.get("XTestGoFiles")]
    if tested:
        yield _job(setup, go.folders_of(tested, setup.root))._replace(files=files)


def _with_importers(setup: Setup, edited: list[dict[str, Any]]) -> list[dict[str, Any]]:
    every = go.packages(setup, go.every_package(setup), "Deps", "TestImports", "XTestImports")
    names = {package["ImportPath"] for package in edited}
    importers = [package for package in every if not names.isdisjoint(package.get("Deps", ()))]
    names.update(package["ImportPath"] for package in importers)
    related = []
    for package in every:
        tested = [package["ImportPath"], *package.get("TestImports", ()), *package.get("XTestImports", ())]
        if not names.isdisjoint(tested):
            related.append(package)
    return related


def for_suite(setup: Setup) -> Job:
    return _job(setup, go.every_package(setup))._replace(whole_project=True)


def _job(setup: Setup, patterns: Sequence[str]) -> Job:
    arguments = go.command(setup, "test", "-json", *patterns)
    env = go.environment(setup)
    return Job("go-test", setup.root, arguments, parse, env=env, supervise=go.skip_unfinished_build)


def parse(raw: RawOutput) -> ToolOutput:
    build_output = [raw.stderr, "\n"]  # before Go 1.24 it is not among the events
    written: dict[Subject, list[str]] = defaultdict(list)
    endings: dict[Subject, str] = {}
    for event in parsing.json_objects(raw.stdout):
        subject = Subject(event.get("Package", ""), event.get("Test", ""))
        action = event.get("Action")
        if action == "build-output":
            build_output.append(event["Output"])
        elif action == "output":
            written[subject].append(event["Output"])
        elif action in ("run", "pass", "fail", "skip"):
            endings[subject] = action

    passed = sum(1 for subject, action in endings.items() if subject.test and action == "pass")
    if raw.exit_code == 0:
        return ToolOutput("passed", note=f"{passed} passed") if passed else parsing.skipped("no test ran")
    build_text = "".join(build_output)
    findings = [parsing.in_test_run(error, raw.root) for error in go.compiler_errors(raw, build_text)]
    findings += _failures(endings, written)
    if not findings:
        return go.without_findings(raw, build_text)
    return ToolOutput("failed", tuple(findings), f"{len(findings)} failed, {passed} passed")


def _failures(endings: dict[Subject, str], written: dict[Subject, list[str]]) -> Iterator[Finding]:
    """A test that never ended took its package down. One that only holds failed tests adds nothing."""
    failed = [subject for subject, action in endings.items() if action == "fail"]
    explained = {subject.package for subject in failed if subject.test}
    unexplained = {subject.package for subject in failed} - explained
    failed += [each for each, action in endings.items() if action == "run" and each.package in unexplained]
    for subject in failed:
        text = "".join(written[subject])
        if not subject.test and re.search(_NOT_BUILT, text):
            continue
        lines = [line for line in text.splitlines() if line.strip() and not re.match(_FRAMING, line)]
        if not lines and any(subject.contains(other) for other in failed):
            continue
        heading = f"FAIL {subject.package} {subject.test}".strip()
        yield Finding("\n".join([heading, *lines]))


TOOL = Tool("tests", go.SUFFIXES, go.find, for_files, for_suite, programs=go.programs)
