"""Knows a failure again in a later run, though lines have moved and times and addresses differ."""

import re
import zlib
from collections import Counter
from collections.abc import Iterable

from hud.checks.feedback import TROUBLE
from hud.checks.model import Finding, ToolOutput

_LONGEST = 400  # of a line, as far as it is looked at
_CHANGEABLE = (
    r"0x[0-9a-fA-F]+|\b[0-9a-f]{8}[0-9a-f-]*\b"  # an address, a hash or a UUID
    r"|\S*/(tmp|var/folders)/\S+|\btmp\w{6,}"
    r"|\b\d+(\.\d+)? ?(ns|µs|ms|s|m)\b|^ *not ok \d+"
)
_FILE_AND_LINE = r"([^\s:(]+\.[A-Za-z]+):\d"
_NUMBER_FAILED = r"(?i)\b(\d{1,6}) (?:tests? )?(?:fail|error|problem)|\b(?:fail\w*|errors)[=:] ?(\d{1,6})\b"
_SUCCESS = r"^\W*(ok|PASS(ED)?)\b|(\.\.\. ok|\bPASSED)\b|[✓✔]"


def of(finding: Finding) -> str:
    """In a file, its message. Otherwise it is a test's, whose first line and first file name the test."""
    if finding.path:
        _position, _, message = finding.text.partition(": ")
        if "line " in message:  # saves compiling the pattern
            message = re.sub(r"\bline \d+", "line", message)
        return _checksum(finding.path, message)
    title, *others = [line[:_LONGEST] for line in finding.text.split("\n")]
    places = (re.search(_FILE_AND_LINE, line) for line in others)
    file = next((place[1] for place in places if place), "")
    return _checksum(re.sub(_CHANGEABLE, "", title), re.sub(_CHANGEABLE, "", file))


def count(findings: Iterable[Finding]) -> Counter[str]:
    return Counter(of(finding) for finding in findings)


def count_lines(output: ToolOutput, are_tests: bool) -> Counter[str]:
    """For output in no known form. A test run also tells of what passed, and may log anything."""
    lines = [finding.text[:_LONGEST] for finding in output.findings]
    if are_tests:
        lines = [line for line in lines if not re.search(_SUCCESS, line)]
        lines = [line for line in lines if re.search(TROUBLE, line)] or lines
    counts = Counter([_checksum("the failure as a whole")])
    for line in lines:
        wording = re.sub(r"\b\d+(\.\d+)*|[\W_]+", " ", re.sub(_CHANGEABLE, "", line))
        counts[_checksum(*wording.split())] += 1
        for number in re.findall(_NUMBER_FAILED, line):
            counts[_checksum("failed")] += int("".join(number))
    return counts


def _checksum(*parts: str) -> str:
    text = "\0".join(parts)
    return f"{zlib.crc32(text.encode(errors='replace')):08x}"
