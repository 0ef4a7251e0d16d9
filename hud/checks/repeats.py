"""A failure blocks when it appears. It blocks again only where it is shown to be this session's doing."""

import re
import time
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from hud.base import files
from hud.checks import blame, identity, memory
from hud.checks.model import Finding, Job, Result, ToolOutput
from hud.checks.settings import KINDS, SUITE

_LONGEST_SUITE_MS = 30_000  # a slower one is not worth running twice
_SYNTAX_ERROR = r"(?i)syntax|parsing error|\bTS1\d{3}\b"  # which hides all else
_LOCK_SECONDS = 5
_LEAST_SECONDS = 10  # that a second run gets
_SLOWDOWN = 3  # how many times longer than the first it may take, with colder caches

Counts = Counter[str]  # of failures, by their identities
Versions = dict[str, bytes | None]  # of files, by their paths; None for one that did not exist


class Start(NamedTuple):
    """The project as the session found it, or as somebody else has left it since."""

    at: float
    versions: Callable[[Job], Versions | None]  # of the files that differ now; None if that is unknown


class Baseline(NamedTuple):
    """What failed without the session's changes."""

    at: float  # when it was found out
    counts: Counts | None  # None if it could not be


class Record(NamedTuple):
    """What a session knows, by scope: one file under one tool, or one job."""

    told: dict[str, Counts]
    baselines: dict[str, Baseline]


class Repeats:
    """For one hook's run. Unless it `may_block`, the agent hears of nothing, so nothing counts as told."""

    def __init__(
        self, hook: str, project: str, session: str, may_block: bool, find_start: Callable[[], Start]
    ) -> None:
        self._may_block = may_block
        self._hook = hook
        self._project = project
        self._key = (project, "told", session, KINDS[hook])
        self._find_start = find_start

    def has_news(self, result: Result) -> bool:
        told = _all_told(self._recall())
        return any(counts - told for counts in self._by_scope(result.job, result.output).values())

    def sift(self, results: Sequence[Result], deadline: float) -> list[Result]:
        """Leaves in each `to_tell` what should block."""
        record = self._recall()
        known = dict(record.baselines)
        sifted = [self._sifted(result, record, deadline) for result in results]
        learnt = {scope: each for scope, each in record.baselines.items() if each != known.get(scope)}
        self._note(sifted, learnt)
        return sifted

    def _note(self, results: Sequence[Result], baselines: dict[str, Baseline]) -> None:
        """Takes each `to_tell` as told."""
        lock = memory.path(self._project, "lock", "told")  # parallel edits add theirs
        with suppress(TimeoutError), files.locked(lock, _LOCK_SECONDS):
            record = self._recall()
            record.baselines.update(baselines)
            for result in results:
                if result.output.has_verdict:
                    self._update(record, result)
            memory.keep(_to_json(record), *self._key)

    def _sifted(self, result: Result, record: Record, deadline: float) -> Result:
        if result.to_tell is None:
            return result
        if not self._may_block:
            return result._replace(to_tell=None)
        job = result.job
        output = result.output._replace(findings=result.to_tell)
        present = self._by_scope(job, output)
        told = _all_told(record)
        blocking = {each for counts in present.values() for each in counts - told}
        has_repeats = any(each not in blocking for counts in present.values() for each in counts)
        # The suite may meet these tests again, and be too slow to be run twice itself.
        if has_repeats or self._hook == "test-changed":
            self._look_back(result, list(present), record, deadline)
            for scope, counts in present.items():
                blocking.update(each for each in counts if self._is_own(each, counts, scope, record))
        if output.is_plain_lines:
            return result if blocking else result._replace(to_tell=None)
        part = blame.failing_part(output.findings, lambda finding: identity.of(finding) in blocking)
        return result._replace(to_tell=part)

    def _is_own(self, failure: str, present: Counts, scope: str, record: Record) -> bool:
        """Another job that met the failure can say so too."""
        others = [other for other, told in record.told.items() if failure in told]
        for each in (scope, *others):
            baseline = record.baselines.get(each)
            if baseline is None or baseline.counts is None:
                continue
            # One that is gone now, such as a failed import, may have kept other tests from running.
            if KINDS[self._hook] == "tests" and baseline.counts - present:
                continue
            return present[failure] > baseline.counts[failure]
        return False

    def _look_back(self, result: Result, scopes: list[str], record: Record, deadline: float) -> None:
        """Gives the scopes their baselines, and drops those from before somebody else's changes."""
        start = self._find_start()
        for scope, baseline in list(record.baselines.items()):
            if baseline.at < start.at:
                del record.baselines[scope]
        if all(scope in record.baselines for scope in scopes):
            return
        before = self._failures_before(result, start, deadline)
        for scope in scopes:
            counts = None if before is None else before.get(scope, Counter())
            record.baselines.setdefault(scope, Baseline(time.time(), counts))

    def _failures_before(self, result: Result, start: Start, deadline: float) -> dict[str, Counts] | None:
        """By scope. None if they can't be known."""
        job = result.job
        duration_ms = result.duration_ms or 0
        if self._hook == SUITE and duration_ms > _LONGEST_SUITE_MS:
            return None
        versions = start.versions(job)
        if not versions:
            return None
        are_all_new = bool(job.files) and all(versions.get(path, b"") is None for path in job.files)
        if are_all_new and KINDS[self._hook] == "lint" and not job.whole_project:
            return {}
        from hud.checks import without_edits  # slow to load, and seldom needed

        allowed = max(_LEAST_SECONDS, _SLOWDOWN * duration_ms / 1000)
        output = without_edits.run(job, self._project, versions, min(deadline, time.monotonic() + allowed))
        if output is None:
            return None
        are_tests = KINDS[self._hook] == "tests"
        if not are_tests and any(re.search(_SYNTAX_ERROR, finding.text) for finding in output.findings):
            return None
        return self._by_scope(job, output._replace(whole_project=result.output.whole_project))

    def _update(self, record: Record, result: Result) -> None:
        job = result.job
        present = self._by_scope(job, result.output)
        if result.to_tell is not None:
            for scope, counts in self._by_scope(job, result.output._replace(findings=result.to_tell)).items():
                record.told[scope] = record.told.get(scope, Counter()) | counts
            return
        has_passed = result.output.status == "passed"
        # Not while the agent's own failure stands: a syntax error, for one, hides the old ones.
        if not has_passed and not self._may_block:
            return
        for scope in self._scopes(job, result.output):
            _forget_fixed(record, scope, present.get(scope, Counter()))
            if has_passed:
                record.baselines[scope] = Baseline(time.time(), Counter())

    def _scopes(self, job: Job, output: ToolOutput) -> set[str]:
        """Those that a run speaks for."""
        if KINDS[self._hook] == "tests":
            return {self._scope(job, output, "")}
        return {self._scope(job, output, path) for path in ("", *job.files)}

    def _scope(self, job: Job, output: ToolOutput, path: str) -> str:
        if path and not output.whole_project:
            return memory.digest(job.tool, path)
        return memory.digest(job.root, *job.arguments, str(output.whole_project))

    def _by_scope(self, job: Job, output: ToolOutput) -> dict[str, Counts]:
        if output.status != "failed":
            return {}
        if output.is_plain_lines:
            return {self._scope(job, output, ""): identity.count_lines(output, KINDS[self._hook] == "tests")}
        by_path: dict[str, list[Finding]] = {}
        for finding in output.findings:
            by_path.setdefault(finding.path, []).append(finding)
        counts: dict[str, Counts] = {}
        for path, findings in by_path.items():
            counts.setdefault(self._scope(job, output, path), Counter()).update(identity.count(findings))
        return counts

    def _recall(self) -> Record:
        stored = memory.recall(*self._key) or {"told": {}, "baselines": {}}
        told = {scope: Counter(counts) for scope, counts in stored["told"].items()}
        baselines = {}
        for scope, (at, counts) in stored["baselines"].items():
            baselines[scope] = Baseline(at, None if counts is None else Counter(counts))
        return Record(told, baselines)


def _forget_fixed(record: Record, scope: str, present: Counts) -> None:
    for failure in record.told.get(scope, Counter()) - present:
        for counts in record.told.values():
            counts[failure] = min(counts[failure], present[failure])


def _all_told(record: Record) -> Counts:
    every: Counts = Counter()
    for counts in record.told.values():
        every |= counts
    return every


def _to_json(record: Record) -> dict[str, Any]:
    told = {scope: dict(+counts) for scope, counts in record.told.items() if +counts}
    return {"told": told, "baselines": dict(record.baselines)}
