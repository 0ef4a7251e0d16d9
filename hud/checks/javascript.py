"""What the JavaScript tools share: package.json, and how test runners report."""

import re
from collections.abc import Iterable

from hud.checks import reading
from hud.checks.model import CONFIGURED, DECLARED, POSSIBLE, Found, Output, Reading
from hud.checks.place import Place, table

PACKAGE = "package.json"
TYPESCRIPT = (".ts", ".tsx", ".mts", ".cts")
SUFFIXES = (".js", ".jsx", ".mjs", ".cjs", *TYPESCRIPT)
COMPONENTS = (".vue", ".svelte", ".astro")
CONFIG_ENDINGS = ("js", "mjs", "cjs", "ts", "mts", "cts")

_NO_TESTS = r"(?m)^ *No test(s| files) found|^(#|ℹ) tests 0$"
_NOT_STARTED = r"Startup Error|● Validation Error|● Multiple configs|Network access disabled"
_SUMMARY = r"(?m)^ *(?:Tests|Test Files|Test Suites):? +\d.*"
_FAILURES = (  # where a failure's report starts and ends: vitest, jest, and TAP as `node --test` writes it
    (r" FAIL  |⎯+ (Unhandled Rejection|Uncaught Exception)", r"⎯| Test Files "),
    (r"  ● (?!Console$)", r"(PASS|FAIL) |Test Suites:|Summary of all failing tests|  ● Console$|-+\|"),
    (r" *not ok \d", r" *(ok \d|# |\.\.\.$|stack:)"),
)


def scripts(place: Place, folder: str) -> dict[str, str]:
    entries = table(place.parsed(folder, PACKAGE), "scripts").items()
    return {name: script for name, script in entries if isinstance(script, str)}


def test_script(place: Place, folder: str) -> str:
    """Empty for none, and for the placeholder that `npm init` writes."""
    script = scripts(place, folder).get("test", "").strip()
    return "" if script.startswith("echo") and "no test specified" in script.lower() else script


def find_runner(place: Place, name: str, configs: Iterable[str]) -> Found | None:
    for folder in place.folders:
        package = place.parsed(folder, PACKAGE)
        if (
            place.has(folder, *configs)
            or name in package
            or re.search(rf"\b{name}\b", test_script(place, folder))
        ):
            return Found(folder, CONFIGURED)
        if any(name in table(package, group) for group in ("dependencies", "devDependencies")):
            return Found(folder, DECLARED)
    root = place.nearest([PACKAGE])
    return Found(root, POSSIBLE) if root and not test_script(place, root) else None


def read_tests(output: Output) -> Reading:
    """Reads vitest, jest, or whatever else a test script ran."""
    text = output.text
    summary = "; ".join(" ".join(line.split()) for line in re.findall(_SUMMARY, text)[-2:])
    if not summary and re.search(_NO_TESTS, text):
        return Reading("skipped", note="no tests were found")
    if output.exit_code == 0:
        if summary and "passed" not in "".join(re.findall(_SUMMARY, text)):
            return Reading("skipped", note=f"no test ran: {summary}")
        return Reading("passed", note=summary)
    if not 0 < output.exit_code < 126 or (not summary and re.search(_NOT_STARTED, text)):
        return reading.crashed(output)
    for start, end in _FAILURES:
        if failures := reading.blocks(text, start, end):
            return Reading("failed", tuple(failures), summary)
    return reading.by_exit_code(output)


def read_runner(output: Output) -> Reading:
    """Reads vitest or jest run directly: when they find fault, they say what and exit 1."""
    result = read_tests(output)
    if result.unit == "line" and not re.search(_SUMMARY, output.text):
        return reading.verdict(output, ())
    return result
