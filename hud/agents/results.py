"""What a person wants to know of a result at a glance: an edit's size, and how a test run went."""

import re
from typing import NamedTuple

_LAST_CHARS = 3000  # a runner's summary closes its output
_COLOUR = re.compile(r"\x1b\[[\d;]*m")
_COUNT = re.compile(r"\b(\d{1,9}) (failed|failing|failures?|errors?|passed|passing)\b")
_SUMMARY = re.compile(
    r"""^[=\ ]*(?:\d+\ \w+,\ )*\d+\ \w+\ in\ [\d.]+s.*  # pytest
    | ^\ *Tests:?\ +\d+\ (?:failed|passed|skipped).*    # Jest, Vitest
    | ^test\ result:\ .*                                # cargo, once for each target
    | ^\ +\d+\ (?:passing|failing)\b.*                  # Mocha, a line for each
    """,
    re.MULTILINE | re.VERBOSE,
)
_UNITTEST = re.compile(r"^Ran (\d{1,9}) tests? in [\d.]+s\s+(OK|FAILED)\b(.*)", re.MULTILINE)
_UNITTEST_COUNT = re.compile(r"(\w[\w ]*)=(\d{1,9})")


class LineCounts(NamedTuple):
    added: int
    removed: int


def line_counts(diff: str) -> LineCounts:
    """Of a unified diff or a patch. Only before the first hunk may a line name a file."""
    lines = diff.split("\n")
    first_hunk = next((number for number, line in enumerate(lines) if line.startswith("@@")), 0)
    names_file = any(line.startswith("+++ ") for line in lines[:first_hunk])
    marks = [line[:1] for line in (lines[first_hunk:] if names_file else lines)]
    return LineCounts(marks.count("+"), marks.count("-"))


def verdict(output: str) -> str:
    """Such as "8 failed" or "41 passed". Empty for output that no known test runner wrote."""
    ending = _COLOUR.sub("", output[-_LAST_CHARS:])
    if found := _UNITTEST.search(ending):
        return _unittest_verdict(*found.groups())
    if "pass" not in ending and "fail" not in ending and "error" not in ending:
        return ""
    summaries = _SUMMARY.findall(ending)
    if len(output) > _LAST_CHARS and any(line.startswith("test result:") for line in summaries):
        summaries = _SUMMARY.findall(_COLOUR.sub("", output))
    passed = 0
    failed = 0
    for number, word in _COUNT.findall("\n".join(summaries)):
        if word.startswith("pass"):
            passed += int(number)
        else:
            failed += int(number)
    if failed:
        return f"{failed} failed"
    return f"{passed} passed" if passed else ""


def _unittest_verdict(ran: str, outcome: str, details: str) -> str:
    counts = {name: int(number) for name, number in _UNITTEST_COUNT.findall(details)}
    if outcome == "FAILED":
        failed = sum(counts.get(name, 0) for name in ("failures", "errors", "unexpected successes"))
        return f"{failed} failed"
    passed = int(ran) - sum(counts.values())  # less the skipped and the expected failures
    return f"{passed} passed" if passed > 0 else ""
