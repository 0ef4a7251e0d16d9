"""Tells the errors that an edit caused in other files from those that were there already."""

from collections import Counter
from collections.abc import Callable, Sequence

from hud.checks import identity, memory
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
    present = identity.count(findings)
    in_other_files = [finding for finding in findings if finding.path and finding.path not in job.files]

    caused = identity.count(in_other_files) - known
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
    return result.with_findings(each._replace(caused=identity.of(each) in caused) for each in findings)


def _added_by_edits(result: Result, project: str, deadline: float) -> Counter[str] | None:
    """The errors that are gone with the edited files as last committed. None if that can't be tried."""
    from hud.checks import without_edits  # slow to load, and seldom needed

    committed = without_edits.committed_versions(result.job.files, project)
    before = without_edits.run(result.job, project, committed, deadline) if committed else None
    if before is None:
        return None
    return identity.count(result.output.findings) - identity.count(before.findings)


def agents_findings(result: Result, edited: set[str]) -> tuple[Finding, ...] | None:
    """Without what was already wrong in other files. None if that leaves no failure."""
    output = result.output
    if output.status != "failed":
        return None
    if output.is_plain_lines:
        return output.findings
    return failing_part(output.findings, lambda each: not each.path or each.path in edited or each.caused)


def failing_part(
    findings: Sequence[Finding], is_wanted: Callable[[Finding], bool]
) -> tuple[Finding, ...] | None:
    part = tuple(filter(is_wanted, findings))
    if _has_error(findings) and not _has_error(part):
        return None  # it is not these warnings that failed the run
    return part or None


def _has_error(findings: Sequence[Finding]) -> bool:
    return any(not finding.warning for finding in findings)
