"""What the JavaScript tools share: their files, and how test runners report."""

import re
from itertools import zip_longest

from hud.checks import parsing
from hud.checks.model import Finding, RawOutput, ToolOutput

TYPESCRIPT = (".ts", ".tsx", ".mts", ".cts")
SUFFIXES = (".js", ".jsx", ".mjs", ".cjs", *TYPESCRIPT)
COMPONENTS = (".vue", ".svelte", ".astro")
CONFIG_ENDINGS = ("js", "mjs", "cjs", "ts", "mts", "cts")

_NO_TESTS = r"(?m)^ *No test(s| files) found|^(#|ℹ) tests 0$|0 test files matching"
_SOME_TESTS = r"(?m)^(#|ℹ) tests [1-9]"  # in another package of a workspace
_NOT_STARTED = r"Startup Error|● Validation Error|● Multiple configs|Network access disabled"
_SUMMARY = r"(?m)^ *(?:Tests|Test Files|Test Suites):? +\d.*|^ \d+ (?:pass|fail)$"
_MAX_SUMMARY_LINES = 2  # one for files and one for tests; a script may have run several runners
_FAILURES = (  # where a failure's report starts and ends: vitest, jest, and TAP as `node --test` writes it
    (r" FAIL  |⎯+ (Unhandled Rejection|Uncaught Exception)", r"⎯| Test Files "),
    (r"  ● (?!Console$)", r"(PASS|FAIL) |Test Suites:|Summary of all failing tests|  ● Console$|-+\|"),
    (r" *not ok \d", r" *(ok \d|# |\.\.\.$|stack:)"),
)
# A workspace's script puts the package before each line: pnpm, Bun, Turborepo and Yarn.
_PACKAGE_PREFIX = r"(?m)^(?:\S+ test(?::\S+)?|\S+:test|\[[^] ]+\]): ?"
_BUN_ENDING = (
    r"(?m)^(?:\((pass|fail|skip|todo)\) (.*?)(?: \[[\d.]+m?s\])?|(\S.*\.[cm]?[jt]sx?):|\d+ tests? \w+:)$"
)
_BUN_UNHANDLED = r"(?s)# Unhandled error between tests\n-+\n(.*?)\n-{9}"


def parse_test_script(raw: RawOutput) -> ToolOutput:
    """For vitest, jest, or whatever else a test script ran."""
    raw = raw._replace(stdout=re.sub(_PACKAGE_PREFIX, "", raw.stdout))
    text = raw.text
    summary_lines = re.findall(_SUMMARY, text)
    summary = "; ".join(" ".join(line.split()) for line in summary_lines[-_MAX_SUMMARY_LINES:])
    if not summary and re.search(_NO_TESTS, text) and not re.search(_SOME_TESTS, text):
        return ToolOutput("skipped", note="no tests were found")
    if raw.exit_code == 0:
        if summary and not re.search(r"passed|[1-9]\d* pass", "".join(summary_lines)):
            return ToolOutput("skipped", note=f"no test ran: {summary}")
        return ToolOutput("passed", note=summary)
    if parsing.was_killed_or_not_found(raw) or (not summary and re.search(_NOT_STARTED, text)):
        return parsing.crashed(raw)
    return _parse_failures(raw, summary)


def _parse_failures(raw: RawOutput, summary: str) -> ToolOutput:
    """A workspace's packages may each have another runner."""
    failures = _buns_failures(raw.text)
    for start, end in _FAILURES:
        failures += parsing.blocks(raw.text, start, end)
    if not failures:
        return parsing.by_exit_code(raw)
    return ToolOutput("failed", tuple(failures), summary)


def _buns_failures(text: str) -> list[Finding]:
    """Bun names a test after its error, and may name it again at the end."""
    if not re.search(r"(?m)^Ran \d+ tests? across", text):
        return []
    failures = []
    file = ""
    endings = list(re.finditer(_BUN_ENDING, text))
    for previous, ending in zip_longest(endings, endings[1:]):
        if previous[0].endswith("failed:"):
            file = ""
        file = previous[3] or file
        between = text[previous.end() : ending.start() if ending else None]
        failures += [Finding(f"FAIL {file}\n{error}") for error in re.findall(_BUN_UNHANDLED, between)]
        if file and ending and ending[1] == "fail":
            failures.append(Finding(f"FAIL {file} > {ending[2]}\n{between.strip()}"))
    return failures


def parse_runner(raw: RawOutput) -> ToolOutput:
    """For vitest or jest run directly: when they find fault, they say what and exit 1."""
    output = parse_test_script(raw)
    if output.is_plain_lines and not re.search(_SUMMARY, raw.text):
        return parsing.by_findings(raw, findings=[])
    return output
