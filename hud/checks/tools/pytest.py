"""pytest. A test file is related to a module if it is named after it or imports it."""

import os
import re
from collections.abc import Callable, Iterator

from hud.checks import listing, python, reading
from hud.checks.model import FALLBACK, POSSIBLE, Found, Job, Output, Reading, Setup, Tool
from hud.checks.place import MAX_CONFIG, Place

_CONFIGS = ("pytest.ini", ".pytest.ini", "pytest.toml", ".pytest.toml")
_OPTIONS = ("--verbosity=-1", "--tb=short", "--color=no", "-p", "no:xdist.looponfail")
_SUMMARY = r"(?m)^=* ?(\d+ \w+(?:, \d+ [\w ]+)*) in [\d.]+s"
_NOTHING_COLLECTED = 5


def find(place: Place) -> Found:
    is_project = python.is_project(place) or place.nearest(("conftest.py", "tests/conftest.py"))
    return python.find(place, "pytest", _CONFIGS, FALLBACK if is_project else POSSIBLE, "(tool:)?pytest")


def for_files(setup: Setup, files: tuple[str, ...]) -> Iterator[Job]:
    tests = [path for path in files if _is_test(path)]
    if modules := [path for path in files if not _is_test(path)]:
        candidates = [
            os.path.join(setup.root, name) for name in listing.sources(setup.root) if _is_test(name)
        ]
        tests += [path for path in candidates if _is_related(path, modules)]
    # pytest takes "[" for the start of a test's parameters, so such a file is reached through a folder above.
    names = [re.sub(r"/[^/]*\[.*", "", name) for name in reading.operands(tests, setup.root)]
    if names:
        yield _job(setup, _read_part, *dict.fromkeys(names))._replace(files=files)


def for_suite(setup: Setup) -> Job:
    # Without `testpaths`, pytest hands itself the working directory, and then refuses a "[" in it.
    instead = _job(setup, read, ".") if "[" in setup.root else None
    return _job(setup, read)._replace(whole=True, instead=instead)


def _job(setup: Setup, reader: Callable[[Output], Reading], *names: str) -> Job:
    # As under `python -m pytest`, which a project that is not installed needs.
    imports = os.pathsep.join(filter(None, (os.environ.get("PYTHONPATH"), setup.root)))
    return Job(
        "pytest", setup.root, (setup.program, *_OPTIONS, *names), reader, env=(("PYTHONPATH", imports),)
    )


def _is_test(path: str) -> bool:
    return path.endswith(".py") and (os.path.basename(path).startswith("test_") or path.endswith("_test.py"))


def _is_related(test: str, modules: list[str]) -> bool:
    if not os.path.isfile(test):
        return False
    with open(test, encoding="utf-8-sig", errors="replace") as file:
        source = file.read(MAX_CONFIG)
    for module in modules:
        folder, name = os.path.split(os.path.splitext(module)[0])
        if name == "conftest" and test.startswith(os.path.join(folder, "")):
            return True
        name = os.path.basename(folder) if name == "__init__" else name
        if os.path.basename(test) in (f"test_{name}.py", f"{name}_test.py"):
            return True
        imports = (
            re.findall(r"(?m)^[ \t]*(?:from|import) (?:[^(\n]*\([^()]*\)|.*)", source)
            if name in source
            else ()
        )
        if any(name in re.findall(r"\w+", statement) for statement in imports):
            return True
    return False


def read(output: Output) -> Reading:
    summary = "".join(re.findall(_SUMMARY, output.stdout)[-1:])
    if output.exit_code == _NOTHING_COLLECTED or (
        output.exit_code == 0 and summary and "passed" not in summary
    ):
        return Reading("skipped", note=f"no test ran: {summary}" if summary else "no tests were found")
    if "ImportError while loading conftest" in output.stderr:  # the code under test is at fault, as a rule
        return reading.by_exit_code(output)
    if output.exit_code > 2:
        return reading.crashed(output)
    failures = reading.blocks(output.stdout, r"_+ .*[^ _].* _+$", r"={3,} |-+ coverage")
    named = [item._replace(text=re.sub(r"\A_+ (.*) _+", r"\1:", item.text)) for item in failures]
    return reading.verdict(output, named, summary)


def _read_part(output: Output) -> Reading:
    result = read(output)
    if result.status == "failed" and "Required test coverage" in output.stdout:
        summary = "".join(re.findall(_SUMMARY, output.stdout)[-1:])
        if not re.search(r"\d (failed|error)", summary):  # a part of the suite cannot reach the threshold
            return Reading("passed", note=summary)
    return result


TOOL = Tool("tests", (".py",), find, for_files, for_suite)
