"""Sums up the results of one hook."""

from collections.abc import Sequence
from typing import NamedTuple

from hud.base.text import cut_middle, plural
from hud.checks import feedback
from hud.checks.model import Job, Result, Status
from hud.checks.settings import KINDS, SUITE

_WORST_FIRST: tuple[Status, ...] = ("failed", "timed_out", "crashed", "passed", "skipped")
_TITLES = {"lint-changed": "Lint", "typecheck-changed": "The type check", "test-changed": "Related tests"}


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
    status = min((result.reading.status for result in results), key=_WORST_FIRST.index)
    telling = [result for result in results if result.reading.status == status]
    names = tools([result.job for result in telling])
    notes = "\n".join(dict.fromkeys(result.reading.note for result in telling if result.reading.note))
    durations = [result.duration_ms for result in results if result.duration_ms is not None]
    report = Report(status, duration_ms=sum(durations) if durations else None)
    if status in ("passed", "failed"):
        report = report._replace(conclusive=not any(result.shared for result in results))
    if status != "failed":
        heading = {"timed_out": f"{names} timed out after {limit:g} s", "crashed": f"{names} crashed"}.get(
            status, ""
        )
        return report._replace(text=feedback.lines_text(heading, notes.splitlines()) if notes else heading)

    title = "The test suite" if hook == SUITE else _TITLES[hook]
    heading = cut_middle(f"{title} failed ({'; '.join([names, *notes.splitlines()])}):", 300)
    ours = [_agents_part(result, edited) for result in telling]
    for_model = ""
    if blocking := [result for result in ours if result.reading.findings or _is_raw(result)]:
        others = sum(map(_count, telling)) - sum(map(_count, ours)) if KINDS[hook] == "types" else 0
        footer = f"Not shown: {plural(others, 'earlier error')} in other files." if others else ""
        opening = "" if hook == SUITE else "The edit was applied. "
        for_model = feedback.failure(opening + heading, blocking, edited, project, footer)
    text = feedback.failure(heading, telling, edited, project)
    return report._replace(text=text, for_model=for_model, findings=sum(map(_count, telling)))


def _agents_part(result: Result, edited: set[str]) -> Result:
    """Without what was already wrong in other files."""
    every = result.reading.findings
    findings = [item for item in every if not item.path or item.path in edited or item.caused]
    if all(item.warning for item in findings) and not all(item.warning for item in every):
        findings = []  # it is not these warnings that failed the run
    return result._replace(reading=result.reading._replace(findings=tuple(findings)))


def _is_raw(result: Result) -> bool:
    """Whether its output could not be split into findings."""
    return result.reading.unit == "line"


def _count(result: Result) -> int:
    return 0 if _is_raw(result) else len(result.reading.findings)
