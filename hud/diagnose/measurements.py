"""Several runs of a hook, what they add up to, and what deserves a warning."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from statistics import fmean
from typing import NamedTuple

from hud.base import text
from hud.diagnose import explanations
from hud.diagnose.inventory import ListedHook
from hud.diagnose.jobs import Job
from hud.diagnose.runs import Run, run_once
from hud.state.alerts import AlertSettings


class Spread(NamedTuple):
    mean: float
    min: float
    max: float


class Alarm(NamedTuple):
    kind: str  # as in the HUD
    text: str  # follows the hook's name


class Measurement(NamedTuple):
    listed: ListedHook
    runs: list[Run]

    @property
    def good_runs(self) -> list[Run]:
        return [run for run in self.runs if not run.failed]

    @property
    def failures(self) -> Counter[str]:
        return Counter(explanations.failure(self.listed, run) for run in self.runs if run.failed)

    @property
    def outcomes(self) -> Counter[str]:
        return Counter(map(_outcome, self.runs))

    @property
    def time_ms(self) -> Spread | None:
        return _spread([run.duration_ms for run in self.good_runs])

    @property
    def characters(self) -> Spread | None:
        return _spread([run.characters for run in self.good_runs])

    @property
    def tokens(self) -> Spread | None:
        return _spread([text.estimate_tokens(run.characters) for run in self.good_runs])

    def explain_last_run(self) -> list[str]:
        return explanations.explain(self.listed, self.runs[-1])


def measure(job: Job, iterations: int, before_run: Callable[[int], None]) -> Measurement:
    """`before_run` is told the number of each run, from 1."""
    if job.listed.own_name == "create-checkpoint":  # in real use the store is filled when the session starts
        run_once(job.listed, job.payload, job.context)
    runs = []
    for iteration in range(1, iterations + 1):
        before_run(iteration)
        runs.append(run_once(job.listed, job.payload, job.context, job.cwd))
    return Measurement(job.listed, runs)


def alarms(measurement: Measurement, settings: AlertSettings) -> Iterator[Alarm]:
    title = measurement.listed.hook.rules.title
    time_ms = measurement.time_ms
    if time_ms and time_ms.max > settings.slow_seconds * 1000:
        took = text.duration(time_ms.max)
        yield Alarm("hook_slow", f"is slow: it took {took}, over {settings.slow_seconds:g} s")
    if measurement.good_runs:
        largest = max(measurement.good_runs, key=lambda run: (run.verdict.cut, _output_size(run)))
        yield from _size_alarm(largest, title, settings)
    if any(run.verdict.voided for run in measurement.runs):
        yield Alarm("hook_json_voided", "prints text on stdout that voids its JSON; send that text to stderr")
    if ignored := next((run for run in measurement.runs if run.verdict.ignored), None):
        yield Alarm("hook_reply_ignored", explanations.ignored(measurement.listed, ignored))
    if any(run.held_open for run in measurement.runs):
        waits = f"leaves a background process holding its output, which {title} waits for"
        yield Alarm("hook_holds_output", f"{waits}; start that with >/dev/null 2>&1")


def _outcome(run: Run) -> str:
    if run.verdict.ignored and not run.failed:
        return "ignored"
    return run.verdict.outcome.replace("_", " ")


def _size_alarm(run: Run, title: str, settings: AlertSettings) -> Iterator[Alarm]:
    size = _output_size(run)
    wrote = f"{size:,} characters"
    if run.verdict.cut:
        yield Alarm("hook_output_truncated", f"is over the limit: {wrote}, which {title} will truncate")
        return
    if not run.verdict.injected:
        wrote += ", though the model is not sent this output"
    if size > settings.limit_chars:
        yield Alarm("hook_output_over_limit", f"is over the limit of {settings.limit_chars:,}: {wrote}")
    elif size > settings.near_limit_chars:
        yield Alarm("hook_output_near_limit", f"is near the limit of {settings.limit_chars:,}: {wrote}")


def _output_size(run: Run) -> int:
    return len(run.verdict.injected) or run.characters


def _spread(values: Sequence[float]) -> Spread | None:
    if not values:
        return None
    return Spread(fmean(values), min(values), max(values))
