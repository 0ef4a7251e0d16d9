"""Tells the type errors that an edit caused in other files from those that were there already."""

import zlib
from collections import Counter

from hud.checks import memory
from hud.checks.model import Finding, Result


def mark_caused(result: Result, project: str, deadline: float) -> Result:
    """Errors that the last run also found are old. The others are put to the test, where git allows."""
    job, reading = result.job, result.reading
    if reading.status not in ("passed", "failed"):
        return result
    key = (project, "errors", job.root, *job.arguments)
    last = memory.recall(*key) or {"errors": {}, "complete": False}
    known = Counter[str](last["errors"])
    elsewhere = [finding for finding in reading.findings if finding.path and finding.path not in job.files]
    present = Counter(map(_identity, reading.findings))
    suspects = Counter(map(_identity, elsewhere)) - known
    if suspects:
        from hud.checks import without_edits  # slow to load, and seldom needed

        if (before := without_edits.errors(job, project, deadline)) is not None:
            suspects &= present - Counter(map(_identity, before))
        elif not last["complete"]:
            suspects.clear()

    # A syntax error in the edited file hides the rest, which must not look new when it has been put right.
    complete = reading.whole and len(elsewhere) == len(reading.findings)
    errors = present if complete else present | known
    if (record := {"errors": errors, "complete": complete or last["complete"]}) != last:
        memory.keep(record, *key)
    marked = tuple(finding._replace(caused=_identity(finding) in suspects) for finding in reading.findings)
    return result._replace(reading=reading._replace(findings=marked))


def _identity(finding: Finding) -> str:
    """Leaves out the line and column, which shift when lines are added above."""
    text = f"{finding.path}\0{finding.text.partition(': ')[2]}"
    return f"{zlib.crc32(text.encode(errors='replace')):08x}"
