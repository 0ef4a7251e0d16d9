"""Sums up the results of one hook."""

from collections.abc import Sequence
from typing import NamedTuple

from hud.base.text import cut_middle, plural
from hud.checks import blame, feedback
from hud.checks.model import Job, Result, Status
from hud.checks.settings import KINDS, SUITE

_WORST_FIRST: tuple[Status, ...] = ("failed", "timed_out", "crashed", "passed", "skipped")
_TITLES = {
    "lint-changed": "Lint",
    "typecheck-changed": "The type check",
    "test-changed": "Related tests",
    SUITE: "The test suite",
}
_LONGEST_HEADING = 300
_MAY_BE_OLD = "If your changes did not cause a failure, leave it and tell the user."


class Report(NamedTuple):
    status: Status
    text: str = ""  # all that was found, or why there is no verdict
    for_model: str = ""  # what the agent should put right; empty if nothing
    findings: int = 0
    duration_ms: float | None = None
    conclusive: bool = False  # the verdict is this hook's own, and leaves no part out


def tools(jobs: Sequence[Job]) -> str:
    return ", ".join(dict.fromkeys(job.tool for job in jobs))


def sum_up(hook: str, results: Sequence[Result], edited: set[str], project: str, limit: float) -> Report:
    """The worst status is the hook's, and only the results that have it are worded."""
    status = min((result.output.status for result in results), key=_WORST_FIRST.index)
    worst = [result for result in results if result.output.status == status]
    ran_here = not any(result.shared for result in results)
    report = Report(
        status,
        duration_ms=_total_duration(results),
        conclusive=ran_here and status in ("passed", "failed"),
    )
    if status != "failed":
        return report._replace(text=_text_without_findings(status, worst, limit))
    heading = _failure_heading(hook, worst)
    return report._replace(
        text=feedback.failure(heading, worst, edited, project),
        for_model=_text_for_model(hook, heading, worst, edited, project),
        findings=_count_findings(worst),
    )


def _total_duration(results: Sequence[Result]) -> float | None:
    durations = [result.duration_ms for result in results if result.duration_ms is not None]
    if not durations:
        return None
    return sum(durations)


def _tool_names(results: Sequence[Result]) -> str:
    return tools([result.job for result in results])


def _note_lines(results: Sequence[Result]) -> list[str]:
    distinct = dict.fromkeys(result.output.note for result in results if result.output.note)
    return "\n".join(distinct).splitlines()


def _text_without_findings(status: Status, results: Sequence[Result], limit: float) -> str:
    heading = ""
    if status == "timed_out":
        heading = f"{_tool_names(results)} timed out after {limit:g} s"
    elif status == "crashed":
        heading = f"{_tool_names(results)} crashed"
    notes = _note_lines(results)
    if not notes:
        return heading
    return feedback.lines_text(heading, notes)


def _failure_heading(hook: str, failed: Sequence[Result]) -> str:
    details = "; ".join([_tool_names(failed), *_note_lines(failed)])
    return cut_middle(f"{_TITLES[hook]} failed ({details}):", _LONGEST_HEADING)


def _text_for_model(hook: str, heading: str, failed: Sequence[Result], edited: set[str], project: str) -> str:
    """Empty if none of the failure is to be told."""
    blocking = [result.with_findings(result.to_tell) for result in failed if result.to_tell is not None]
    if not blocking:
        return ""
    if hook != SUITE:
        heading = f"The edit was applied. {heading}"
    agents_parts = [result.with_findings(blame.agents_findings(result, edited) or ()) for result in failed]
    elsewhere = _count_findings(failed) - _count_findings(agents_parts)
    repeated = _count_findings(agents_parts) - _count_findings(blocking)
    footer = []
    if elsewhere and KINDS[hook] == "types":
        footer.append(f"Not shown: {plural(elsewhere, 'earlier error')} in other files.")
    if repeated:
        footer.append(f"Not shown: {plural(repeated, 'finding')} that you were told of before.")
    if hook == SUITE:
        footer.append(_MAY_BE_OLD)
    return feedback.failure(heading, blocking, edited, project, "\n".join(footer))


def _count_findings(results: Sequence[Result]) -> int:
    """Plain lines don't count: how many problems they stand for is unknown."""
    return sum(len(result.output.findings) for result in results if not result.output.is_plain_lines)
