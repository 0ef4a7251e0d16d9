"""`cargo test`. The related tests are those of the edited file's package."""

import os
import re
from collections.abc import Iterator

from hud.checks import parsing, rust
from hud.checks.model import Finding, Job, RawOutput, Setup, Tool, ToolOutput, UnavailableError

_TOTALS = r"(?m)^test result: \w+\. (\d+) passed; (\d+) failed"
_FAILED_TEST = r"(?m)^test (.+?)(?: - should panic)? \.\.\. FAILED$"
_REPORT = r"(?ms)^---- ([^\n]+) stdout ----\n(.*?)(?=^---- [^\n]+ stdout ----$|^failures:$)"
_NOISE = r"(?m)^note: run with `RUST_BACKTRACE.*|(?<=') \(\d+\)(?= panicked)"  # the latter: a thread's id
_DOCTESTS_LINE = r" \(line \d+\)"
_KILLED_TARGET = (
    r"(?m)^error: test failed, to rerun pass `(.+)`\n\nCaused by:\n +process didn't.*`.*` \((.*)\)"
)


def for_files(setup: Setup, files: tuple[str, ...]) -> Iterator[Job]:
    for package, its_files in rust.by_package(setup, files).items():
        yield _job(setup, package)._replace(files=its_files)


def for_suite(setup: Setup) -> Job:
    return _job(setup, *setup.details)._replace(whole_project=True)


def _job(setup: Setup, *scope: str) -> Job:
    if setup.is_in_a_copy and _has_outside_dependencies(setup):
        raise UnavailableError("a copy would build every dependency again, while the agent waits")
    return rust.cargo("cargo-test", setup, ("test", *scope, "--no-fail-fast"), parse)


def _has_outside_dependencies(setup: Setup) -> bool:
    with open(os.path.join(setup.root, "Cargo.lock"), "rb") as lock:
        return any(line.startswith(b"source = ") for line in lock)


def parse(raw: RawOutput) -> ToolOutput:
    """The compiler speaks JSON. Tests do so only on nightly, so their text is read."""
    if '{"reason":"build-finished","success":true}' not in raw.stdout:
        output = rust.failed_build(raw)
        errors = [parsing.in_test_run(each, raw.root) for each in output.findings if not each.warning]
        return output._replace(findings=tuple(errors))
    raw = raw._replace(stdout=rust.without_messages(raw.stdout))
    totals = re.findall(_TOTALS, raw.stdout)
    passed = sum(int(count) for count, _failed in totals)
    if raw.exit_code == 0:
        if totals and not passed:
            return parsing.skipped("no test ran")
        return ToolOutput("passed", note=f"{passed} passed" if totals else "")
    failures = _failed_tests(raw.stdout)
    failures += [Finding(f"FAIL {target}\n{how}") for target, how in re.findall(_KILLED_TARGET, raw.stderr)]
    if not failures:
        return parsing.by_exit_code(raw)
    return ToolOutput("failed", tuple(failures), f"{len(failures)} failed, {passed} passed")


def _failed_tests(text: str) -> list[Finding]:
    reports = re.findall(_REPORT, text)
    reported = {name for name, _report in reports}
    reports += [(name, "") for name in re.findall(_FAILED_TEST, text) if name not in reported]
    findings = []
    for name, report in reports:
        heading = "FAIL " + re.sub(_DOCTESTS_LINE, "", name)
        lines = re.sub(_NOISE, "", report).splitlines()
        findings.append(Finding("\n".join([heading, *filter(str.strip, lines)])))
    return findings


TOOL = Tool("tests", rust.SUFFIXES, rust.find, for_files, for_suite, programs=rust.programs)
