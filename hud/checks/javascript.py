"""What the JavaScript tools share: package.json, and how test runners report."""

import re
from collections.abc import Iterable

from hud.checks import parsing
from hud.checks.model import CONFIGURED, DECLARED, POSSIBLE, Found, RawOutput, ToolOutput
from hud.checks.place import Place, table

PACKAGE = "package.json"
TYPESCRIPT = (".ts", ".tsx", ".mts", ".cts")
SUFFIXES = (".js", ".jsx", ".mjs", ".cjs", *TYPESCRIPT)
COMPONENTS = (".vue", ".svelte", ".astro")
CONFIG_ENDINGS = ("js", "mjs", "cjs", "ts", "mts", "cts")

_NO_TESTS = r"(?m)^ *No test(s| files) found|^(#|ℹ) tests 0$"
_NOT_STARTED = r"Startup Error|● Validation Error|● Multiple configs|Network access disabled"
_SUMMARY = r"(?m)^ *(?:Tests|Test Files|Test Suites):? +\d.*"
_MAX_SUMMARY_LINES = 2  # one for files and one for tests; a script may have run several runners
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
    if script.startswith("echo") and "no test specified" in script.lower():
        return ""
    return script


def find_runner(place: Place, name: str, configs: Iterable[str]) -> Found | None:
    for folder in place.folders:
        package = place.parsed(folder, PACKAGE)
        if place.has(folder, *configs) or name in package or _test_script_runs(place, folder, name):
            return Found(folder, CONFIGURED)
        if name in table(package, "dependencies") or name in table(package, "devDependencies"):
            return Found(folder, DECLARED)
    root = place.nearest([PACKAGE])
    if root and not test_script(place, root):
        return Found(root, POSSIBLE)
    return None


def _test_script_runs(place: Place, folder: str, name: str) -> bool:
    return re.search(rf"\b{name}\b", test_script(place, folder)) is not None


def parse_test_script(raw: RawOutput) -> ToolOutput:
    """For vitest, jest, or whatever else a test script ran."""
    text = raw.text
    summary_lines = re.findall(_SUMMARY, text)
    summary = "; ".join(" ".join(line.split()) for line in summary_lines[-_MAX_SUMMARY_LINES:])
    if not summary and re.search(_NO_TESTS, text):
        return ToolOutput("skipped", note="no tests were found")
    if raw.exit_code == 0:
        if summary and "passed" not in "".join(summary_lines):
            return ToolOutput("skipped", note=f"no test ran: {summary}")
        return ToolOutput("passed", note=summary)
    if parsing.was_killed_or_not_found(raw) or (not summary and re.search(_NOT_STARTED, text)):
        return parsing.crashed(raw)
    return _parse_failures(raw, summary)


def _parse_failures(raw: RawOutput, summary: str) -> ToolOutput:
    for start, end in _FAILURES:
        failures = parsing.blocks(raw.text, start, end)
        if failures:
            return ToolOutput("failed", tuple(failures), summary)
    return parsing.by_exit_code(raw)


def parse_runner(raw: RawOutput) -> ToolOutput:
    """For vitest or jest run directly: when they find fault, they say what and exit 1."""
    output = parse_test_script(raw)
    if output.is_plain_lines and not re.search(_SUMMARY, raw.text):
        return parsing.by_findings(raw, findings=[])
    return output
