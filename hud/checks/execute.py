"""Runs one job. Hooks that need the same whole-project run at the same time share it."""

import os
import re
import time
from collections.abc import Callable

from hud.base import files, process
from hud.base.redaction import redact
from hud.checks import detect, memory
from hud.checks.model import Finding, Job, Output, Reading, Result
from hud.checks.reading import readable

_MAX_OUTPUT = 16 << 20
_ESCAPES = r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\)|[ -/]*[0-~])"
_CLOCK_TICK = 0.02  # a file's times may lag the clock by this much
_ENVIRONMENT = {
    "CI": "true",  # test runners take it to mean: don't watch, and don't write snapshots
    "NO_COLOR": "1",
    "PYTHONDONTWRITEBYTECODE": "1",  # a check that changed the tree would not count for it
    "PYTHONIOENCODING": "utf-8",
    # Nothing is downloaded: no package manager by corepack, no package by npx.
    "COREPACK_ENABLE_NETWORK": "0",
    "COREPACK_ENABLE_AUTO_PIN": "0",
    "npm_config_yes": "false",
    "npm_config_update_notifier": "false",
}


def run(job: Job, project: str, deadline: float) -> Result:
    """`deadline` is on the monotonic clock. The text of the result is redacted."""
    started = time.monotonic()
    reading = _attempt(job, project, deadline)
    if reading.status == "crashed" and job.instead:
        reading = _attempt(job.instead, project, deadline)
    if not _covers(reading, job):
        reading = Reading("skipped", note=f"{job.tool}'s config leaves the file out")
    return Result(job, _redacted(reading), (time.monotonic() - started) * 1000)


def share(job: Job, project: str, deadline: float, asked_at: float, work: Callable[[], Result]) -> Result:
    """Take turns at `work`. A run that another hook finished meanwhile serves, if it saw our edits."""
    key = (job.root, *job.arguments)
    try:
        with files.locked(memory.path(project, "lock", *key), timeout=max(0, deadline - time.monotonic())):
            last = memory.recall(project, "run", *key)
            if (
                last
                and asked_at < last["ended"] <= time.time()
                and last["started"] > _edited_at(job, asked_at)
            ):
                reading = Reading(*last["reading"])
                reading = reading._replace(findings=tuple(Finding(*item) for item in last["reading"][1]))
                if _covers(reading, job):
                    return Result(job, reading, last["duration_ms"], shared=True)
            started = time.time()
            result = work()
            # These depend on whose files and whose time limit it was.
            if result.reading.status not in ("skipped", "timed_out") and result.reading.whole:
                record = {"started": started, "ended": time.time(), "duration_ms": result.duration_ms}
                memory.keep(record | {"reading": result.reading}, project, "run", *key)
            return result
    except TimeoutError:
        return Result(job, Reading("timed_out", note="an earlier run was still going"))


def _edited_at(job: Job, asked_at: float) -> float:
    try:
        return min(asked_at, max(os.stat(path).st_ctime for path in job.files) + _CLOCK_TICK)
    except (OSError, ValueError):
        return asked_at


def _covers(reading: Reading, job: Job) -> bool:
    return reading.covered is None or not set(job.files).isdisjoint(reading.covered)


def _attempt(job: Job, project: str, deadline: float) -> Reading:
    if (seconds := deadline - time.monotonic()) <= 0:
        return Reading("timed_out")
    try:
        done = process.run(
            job.arguments,
            timeout=seconds,
            env=_environment(job, project),
            cwd=job.root,
            max_output=_MAX_OUTPUT,
        )
    except (OSError, ValueError) as error:
        return Reading("crashed", note=f"it could not start: {error}")
    output = Output(done.exit_code, _plain(done.stdout), _plain(done.stderr), job.root)
    reading = Reading("timed_out", note=readable(output.text)) if done.timed_out else job.read(output)
    return reading._replace(whole=job.whole)


def _environment(job: Job, project: str) -> dict[str, str]:
    env = {name: value for name, value in os.environ.items() if name not in ("FORCE_COLOR", "CLICOLOR_FORCE")}
    env["PATH"] = os.pathsep.join(detect.own_folders(job.root, project) + os.get_exec_path())
    return env | _ENVIRONMENT | dict(job.env)


def _plain(data: bytes) -> str:
    return re.sub(r"\r\n?", "\n", re.sub(_ESCAPES, "", data.decode(errors="replace"))) if data else ""


def _redacted(reading: Reading) -> Reading:
    if reading.unit == "line":  # together, because a private key spans lines
        text = redact("\n".join(finding.text for finding in reading.findings))
        findings = tuple(map(Finding, text.splitlines()))
    else:
        findings = tuple(finding._replace(text=redact(finding.text)) for finding in reading.findings)
    return reading._replace(findings=findings, note=reading.note and redact(reading.note))
