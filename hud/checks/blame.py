"""Tells the type errors that an edit caused in other files from those that were there already."""

import zlib
from collections import Counter
from collections.abc import Iterable

from hud.checks import memory
from hud.checks.model import Finding, Result


def mark_caused(result: Result, project: str, deadline: float) -> Result:
    """Errors that the last run also found are old. The others are put to the test, where git allows."""
    job = result.job
    findings = result.output.findings
    if not result.output.has_verdict:
        return result
    key = (project, "errors", job.root, *job.arguments)
    last_run = memory.recall(*key) or {"errors": {}, "complete": False}
    known = Counter[str](last_run["errors"])
    present = _count(findings)
    in_other_files = [finding for finding in findings if finding.path and finding.path not in job.files]

    caused = _count(in_other_files) - known
    if caused:
        added = _added_by_edits(result, project, deadline)
        if added is not None:
            caused &= added
        elif not last_run["complete"]:  # so they may have been there all along
            caused.clear()

    # A syntax error in the edited file hides the rest, which must not look new when it has been put right.
    if result.output.whole_project and len(in_other_files) == len(findings):
        record = {"errors": present, "complete": True}
    else:
        record = {"errors": present | known, "complete": last_run["complete"]}
    if record != last_run:
        memory.keep(record, *key)
    return result.with_findings(each._replace(caused=_identity(each) in caused) for each in findings)


def _added_by_edits(result: Result, project: str, deadline: float) -> Counter[str] | None:
    """The errors that are gone with the edited files as last committed. None if that can't be tried."""
    from hud.checks import without_edits  # slow to load, and seldom needed

    before = without_edits.errors(result.job, project, deadline)
    if before is None:
        return None
    return _count(result.output.findings) - _count(before)


def _count(findings: Iterable[Finding]) -> Counter[str]:
    return Counter(_identity(finding) for finding in findings)


def _identity(finding: Finding) -> str:
    """Leaves out the line and column, which shift when lines are added above."""
    _position, _, message = finding.text.partition(": ")
    text = f"{finding.path}\0{message}"
    checksum = zlib.crc32(text.encode(errors="replace"))
    return f"{checksum:08x}"
