"""One hook's check, from its plan to its report."""

import os
import time
from collections.abc import Sequence

from hud.base import files
from hud.checks import blame, execute, memory, plan, report, settings
from hud.checks.model import Job, Result
from hud.checks.report import Report
from hud.checks.settings import KINDS, SUITE

_UNTRUSTED = "the commands in .hud.toml do not run until you trust it; read it, then run: hud trust"
_MOST_UNFIXED = 20
_SNAPSHOT_ALLOWANCE = 10  # seconds that may pass between planning and running without shortening the limit


class Check:
    """Plans on creation, which raises HudError for a faulty config. `changed` holds real, absolute paths."""

    def __init__(self, hook: str, project: str, changed: Sequence[str], session: str, by_hand: bool) -> None:
        self.hook, self.project, self.session = hook, project, session
        self._asked_at, self._planned = time.time(), time.monotonic()
        chosen, untrusted = settings.load(project, by_hand)
        self._limit = chosen.limit(hook)
        self.files = [] if hook == SUITE else [path for path in changed if os.path.isfile(path)]
        if hook == SUITE:
            self.jobs, self._gap = plan.for_suite(project, changed, chosen)
        elif not self.files:
            self.jobs, self._gap = [], "no changed file lies in the project"
        else:
            self.jobs, self._gap = plan.for_files(hook, project, self.files, chosen)
            if self.jobs and (earlier := [path for path in self._unfixed() if path not in self.files]):
                # Along with the edited ones, so that the HUD stays red while any of them has findings.
                jobs = plan.for_files(
                    hook, project, [*self.files, *earlier], chosen._replace(commands=())
                ).jobs
                self.jobs = jobs + [job for job in self.jobs if not job.setup]
        if untrusted and not self.jobs:
            self._gap = _UNTRUSTED

    def run(self) -> Report:
        if not self.jobs:
            return Report("skipped", self._gap)
        deadline = min(time.monotonic(), self._planned + _SNAPSHOT_ALLOWANCE) + self._limit
        results = []
        for job in self.jobs:
            results.append(result := self._run(job, deadline))
            if self.hook == SUITE and result.reading.status == "failed":
                break  # the suite at the top often runs the packages' own again
        summary = report.sum_up(self.hook, results, set(self.files), self.project, self._limit)
        if summary.status == "passed" and self._gap:
            summary = summary._replace(text=f"{summary.text}\n{self._gap}".strip(), conclusive=False)
        if (
            self._remembers_files()
            and (unfixed := self._note_unfixed(results))
            and summary.status == "passed"
        ):
            names = "\n".join(os.path.relpath(path, self.project) for path in unfixed)
            return summary._replace(status="failed", text=f"Findings remain in:\n{names}", conclusive=False)
        return summary

    def _run(self, job: Job, deadline: float) -> Result:
        def work() -> Result:
            result = execute.run(job, self.project, deadline)
            return (
                blame.mark_caused(result, self.project, deadline) if KINDS[self.hook] == "types" else result
            )

        return execute.share(job, self.project, deadline, self._asked_at, work) if job.whole else work()

    def _remembers_files(self) -> bool:
        return KINDS[self.hook] == "lint" and bool(self.session)

    def _unfixed(self) -> list[str]:
        """The files in which this session's lint runs last found errors."""
        known = self._remembers_files() and memory.recall(self.project, "unfixed", self.session)
        return [path for path in known or () if os.path.isfile(path)]

    def _note_unfixed(self, results: list[Result]) -> list[str]:
        judged = [result for result in results if result.reading.status not in ("crashed", "timed_out")]
        checked = {path for result in judged for path in result.job.files}
        faulty = {item.path for result in judged for item in result.reading.findings if not item.warning}
        with files.locked(memory.path(self.project, "lock", "unfixed")):  # parallel edits add theirs
            before = self._unfixed()
            after = [path for path in before if path not in checked] + sorted(faulty & checked)
            if after != before:
                memory.keep(after[-_MOST_UNFIXED:], self.project, "unfixed", self.session)
        return after
