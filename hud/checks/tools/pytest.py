"""pytest. A test file is related to a module if it is named after it or imports it."""

import os
import re
from collections.abc import Callable, Iterator

from hud.checks import listing, parsing, python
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
from hud.checks.place import MAX_CONFIG_BYTES, Place

_CONFIGS = ("pytest.ini", ".pytest.ini", "pytest.toml", ".pytest.toml")
# An old failure must not keep the other tests from running.
_GO_ON = ("--continue-on-collection-errors", "--maxfail=0")
_OPTIONS = (*_GO_ON, "--verbosity=-1", "--tb=short", "--color=no", "-p", "no:xdist.looponfail")
_SUMMARY = r"(?m)^=* ?(\d+ \w+(?:, \d+ [\w ]+)*) in [\d.]+s"
_IMPORT = r"(?m)^[ \t]*(?:from|import) (?:[^(\n]*\([^()]*\)|.*)"
_START_OF_FAILURE = r"_+ .*[^ _].* _+$"
_END_OF_FAILURE = r"={3,} |-+ coverage"
# Exit codes. Those between the two are for pytest's own trouble.
_INTERRUPTED = 2  # also by an error in collecting tests
_NOTHING_COLLECTED = 5


def find(place: Place) -> Found:
    is_project = python.is_project(place) or place.nearest(("conftest.py", "tests/conftest.py"))
    otherwise = FALLBACK if is_project else POSSIBLE
    return python.find(place, "pytest", _CONFIGS, otherwise, section="(tool:)?pytest")


def locate(found: Found, folder: str, project: str) -> Setup | None:
    """A package with an environment of its own runs only its own tests there, whoever's config it shares."""
    setup = python.locator("pytest")(found, folder, project)
    if setup is None or setup.environment is None:
        return setup
    return setup._replace(root=max(setup.root, setup.environment.folder, key=len))


def for_files(setup: Setup, files: tuple[str, ...]) -> Iterator[Job]:
    tests = [path for path in files if _is_test(path)]
    modules = [path for path in files if not _is_test(path)]
    if modules:
        tests += _related_tests(setup.root, modules)
    # pytest takes "[" for the start of a test's parameters, so such a file is reached through a folder above.
    names = [re.sub(r"/[^/]*\[.*", "", name) for name in operands(tests, setup.root)]
    if names:
        yield _job(setup, _parse_part, *dict.fromkeys(names))._replace(files=files)


def for_suite(setup: Setup) -> Job:
    job = _job(setup, parse)._replace(whole_project=True)
    # Without `testpaths`, pytest hands itself the working directory, and then refuses a "[" in it.
    if "[" in setup.root:
        return job._replace(fallback=_job(setup, parse, "."))
    return job


def _job(setup: Setup, parser: Callable[[RawOutput], ToolOutput], *names: str) -> Job:
    from hud.checks.environments import import_path  # every detection loads this module

    arguments = (*_command(setup), *_OPTIONS, *names)
    env = (("PYTHONPATH", os.pathsep.join(import_path.for_tests(setup))),)
    return python.in_environment(Job("pytest", setup.root, arguments, parser, env=env), setup)


def _command(setup: Setup) -> tuple[str, ...]:
    """A pytest that the environment only shares with the system must still run on its interpreter."""
    if setup.environment and setup.program != setup.environment.program("pytest"):
        return (setup.environment.program("python"), "-m", "pytest")
    return (setup.program,)


def _is_test(path: str) -> bool:
    if not path.endswith(".py"):
        return False
    return os.path.basename(path).startswith("test_") or path.endswith("_test.py")


def _related_tests(root: str, modules: list[str]) -> Iterator[str]:
    tests = [os.path.join(root, name) for name in listing.sources(root) if _is_test(name)]
    for test in filter(os.path.isfile, tests):
        with open(test, encoding="utf-8-sig", errors="replace") as file:
            source = file.read(MAX_CONFIG_BYTES)
        if any(_is_related(test, source, module) for module in modules):
            yield test


def _is_related(test: str, source: str, module: str) -> bool:
    without_suffix, _ = os.path.splitext(module)
    folder, name = os.path.split(without_suffix)
    if name == "conftest" and test.startswith(os.path.join(folder, "")):
        return True
    if name == "__init__":
        name = os.path.basename(folder)
    is_named_after_it = os.path.basename(test) in (f"test_{name}.py", f"{name}_test.py")
    return is_named_after_it or _imports(source, name)


def _imports(source: str, name: str) -> bool:
    if name not in source:  # far quicker than the pattern
        return False
    return any(name in re.findall(r"\w+", statement) for statement in re.findall(_IMPORT, source))


def parse(raw: RawOutput) -> ToolOutput:
    summary = _summary(raw)
    all_were_skipped = raw.exit_code == 0 and summary and "passed" not in summary
    if raw.exit_code == _NOTHING_COLLECTED or all_were_skipped:
        note = f"no test ran: {summary}" if summary else "no tests were found"
        return ToolOutput("skipped", note=note)
    if "ImportError while loading conftest" in raw.stderr:  # the code under test is at fault, as a rule
        return parsing.by_exit_code(raw)
    if raw.exit_code > _INTERRUPTED:
        return parsing.crashed(raw)
    failures = parsing.blocks(raw.stdout, _START_OF_FAILURE, _END_OF_FAILURE)
    with_plain_titles = [Finding(re.sub(r"\A_+ (.*) _+", r"\1:", failure.text)) for failure in failures]
    return parsing.by_findings(raw, with_plain_titles, summary)


def _parse_part(raw: RawOutput) -> ToolOutput:
    """A part of the suite cannot reach the threshold for coverage, so missing that is no failure."""
    output = parse(raw)
    if output.status == "failed" and "Required test coverage" in raw.stdout:
        summary = _summary(raw)
        if not re.search(r"\d (failed|error)", summary):
            return ToolOutput("passed", note=summary)
    return output


def _summary(raw: RawOutput) -> str:
    summaries: list[str] = re.findall(_SUMMARY, raw.stdout)
    if not summaries:
        return ""
    return summaries[-1]


TOOL = Tool("tests", (".py",), find, for_files, for_suite, locate=locate)
