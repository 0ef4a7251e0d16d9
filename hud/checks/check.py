"""One hook's check, from its plan to its report."""

import os
import time
from collections.abc import Sequence

from hud.base import files
from hud.checks import blame, execute, memory, plan, report, settings
from hud.checks.model import Job, Result
from hud.checks.place import folders_up
from hud.checks.plan import Plan
from hud.checks.repeats import Repeats
from hud.checks.report import Report
from hud.checks.settings import KINDS, SUITE, Settings

_UNTRUSTED = "the commands in .hud.toml do not run until you trust it; read it, then run: hud trust"
_MAX_UNFIXED = 20  # files that are linted again with every edit
_SNAPSHOT_ALLOWANCE = 10  # seconds that may pass between planning and running without shortening the limit


class Check:
    """Plans on creation, which raises HudError for a faulty config. `changed` holds real, absolute paths."""

    def __init__(self, hook: str, project: str, changed: Sequence[str], session: str, by_hand: bool) -> None:
        self.hook = hook
        self.project = project
        self.session = session
        self._asked_at = time.time()
        self._planned_at = time.monotonic()
        in_force, has_untrusted_commands = settings.load(project, by_hand)
        self._time_limit = in_force.time_limit(hook)
        if hook == SUITE:
            self.files = []
            planned = plan.for_suite(project, changed, in_force)
        else:
            self.files = [path for path in changed if os.path.isfile(path)]
            planned = self._plan_for_files(in_force)
        self.jobs = planned.jobs
        self._why_unchecked = planned.why_unchecked
        if has_untrusted_commands and not self.jobs:
            self._why_unchecked = _UNTRUSTED

    def run(self, repeats: Repeats | None) -> Report:
        """Without `repeats`, every failure is told every time."""
        if not self.jobs:
            return Report("skipped", self._why_unchecked)
        results = self._run_jobs(repeats)
        summary = report.sum_up(self.hook, results, set(self.files), self.project, self._time_limit)
        unfixed = self._update_unfixed(results)
        if summary.status != "passed":
            return summary
        if unfixed:
            names = "\n".join(os.path.relpath(path, self.project) for path in unfixed)
            return summary._replace(status="failed", text=f"Findings remain in:\n{names}", conclusive=False)
        if self._why_unchecked:
            text = f"{summary.text}\n{self._why_unchecked}".strip()
            return summary._replace(text=text, conclusive=False)
        return summary

    def _plan_for_files(self, in_force: Settings) -> Plan:
        if not self.files:
            return Plan([], "no changed file lies in the project")
        planned = plan.for_files(self.hook, self.project, self.files, in_force)
        if not planned.jobs:
            return planned
        earlier = [path for path in self._unfixed() if path not in self.files]
        if not earlier:
            return planned
        # Along with the edited ones, so that the HUD stays red while any of them has findings.
        only_tools = in_force._replace(commands=())
        tool_jobs = plan.for_files(self.hook, self.project, self.files + earlier, only_tools).jobs
        own_jobs = [job for job in planned.jobs if not job.setup]
        return planned._replace(jobs=tool_jobs + own_jobs)

    def _run_jobs(self, repeats: Repeats | None) -> list[Result]:
        start = min(time.monotonic(), self._planned_at + _SNAPSHOT_ALLOWANCE)
        deadline = start + self._time_limit
        results = []
        above_a_failure: set[str] = set()
        for job in self.jobs:
            if job.root in above_a_failure:
                continue
            result = self._run_job(job, deadline)
            result = result._replace(to_tell=blame.agents_findings(result, set(self.files)))
            results.append(result)
            # The suite at the top often runs the packages' own again. But an old failure must not hide it.
            if (
                self.hook == SUITE
                and result.to_tell is not None
                and (not repeats or repeats.has_news(result))
            ):
                above_a_failure.update(folders_up(job.root, self.project)[1:])
        if repeats:
            return repeats.sift(results, deadline)
        return results

    def _run_job(self, job: Job, deadline: float) -> Result:
        def work() -> Result:
            result = execute.run(job, self.project, deadline)
            if KINDS[self.hook] == "types":
                return blame.mark_caused(result, self.project, deadline)
            return result

        if job.whole_project:
            return execute.share(job, self.project, deadline, self._asked_at, work)
        return work()

    def _tracks_unfixed(self) -> bool:
        return KINDS[self.hook] == "lint" and bool(self.session)

    def _unfixed(self) -> list[str]:
        """The files in which this session's lint runs last found errors."""
        if not self._tracks_unfixed():
            return []
        remembered = memory.recall(self.project, "unfixed", self.session) or []
        return [path for path in remembered if os.path.isfile(path)]

    def _update_unfixed(self, results: list[Result]) -> list[str]:
        if not self._tracks_unfixed():
            return []
        checked: set[str] = set()
        faulty: set[str] = set()
        for result in results:
            if result.output.status not in ("crashed", "timed_out"):
                checked.update(result.job.files)
                faulty.update(finding.path for finding in result.output.findings if not finding.warning)
        with files.locked(memory.path(self.project, "lock", "unfixed")):  # parallel edits add theirs
            before = self._unfixed()
            after = [path for path in before if path not in checked]
            after += sorted(faulty & checked)
            if after != before:
                memory.keep(after[-_MAX_UNFIXED:], self.project, "unfixed", self.session)
        return after
