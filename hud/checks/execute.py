"""Runs one job. Hooks that need the same whole-project run at the same time share it."""

import os
import re
import time
from collections.abc import Callable
from typing import Any

from hud.base import files, process
from hud.base.redaction import redact
from hud.checks import detect, memory, parsing
from hud.checks.model import Finding, Job, RawOutput, Result, ToolOutput

_MAX_OUTPUT = 16 << 20
_ESCAPES = r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\)|[ -/]*[0-~])"
_CLOCK_TICK = 0.02  # a file's times may lag the clock by this much
_FORCING_COLOUR = ("FORCE_COLOR", "CLICOLOR_FORCE")
_UNATTENDED = {
    "CI": "true",  # test runners take it to mean: don't watch, and don't write snapshots
    "NO_COLOR": "1",
}
_PLAIN_BY_THEMSELVES = ("pytest", "go-test", "cargo-test")  # and the code under test may read those two
_ENVIRONMENT = {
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
    if job.supervise:
        return job.supervise(job, lambda: _run(job, project, deadline))
    return _run(job, project, deadline)


def _run(job: Job, project: str, deadline: float) -> Result:
    started = time.monotonic()
    output = _attempt(job, project, deadline)
    if output.status == "crashed" and job.fallback:
        output = _attempt(job.fallback, project, deadline)
    if not _covers(output, job):
        output = ToolOutput("skipped", note=f"{job.tool}'s config leaves the file out")
    output = _redacted(output)
    duration_ms = (time.monotonic() - started) * 1000
    return Result(job, output, duration_ms)


def share(job: Job, project: str, deadline: float, asked_at: float, work: Callable[[], Result]) -> Result:
    """Take turns at `work`. A run that another hook finished meanwhile serves, if it saw our edits."""
    key = (job.root, *job.arguments)
    lock = memory.path(project, "lock", *key)
    try:
        with files.locked(lock, timeout=max(0, deadline - time.monotonic())):
            last_run = memory.recall(project, "run", *key)
            if last_run and _saw_our_edits(last_run, job, asked_at):
                output = _output_from_json(last_run["reading"])
                if _covers(output, job):
                    return Result(job, output, last_run["duration_ms"], shared=True)
            started = time.time()
            result = work()
            if _can_serve_others(result.output):
                memory.keep(_run_to_json(result, started), project, "run", *key)
            return result
    except TimeoutError:
        return Result(job, ToolOutput("timed_out", note="an earlier run was still going"))


def _saw_our_edits(last_run: dict[str, Any], job: Job, asked_at: float) -> bool:
    ended_while_we_waited = asked_at < last_run["ended"] <= time.time()
    return bool(ended_while_we_waited and last_run["started"] > _edited_at(job, asked_at))


def _can_serve_others(output: ToolOutput) -> bool:
    """A skip or a timeout depends on whose files and whose time limit it was."""
    return output.whole_project and output.status not in ("skipped", "timed_out")


def _run_to_json(result: Result, started: float) -> dict[str, object]:
    return {
        "started": started,
        "ended": time.time(),
        "duration_ms": result.duration_ms,
        "reading": result.output,
    }


def _output_from_json(fields: list[Any]) -> ToolOutput:
    status, stored_findings, *others = fields
    findings = tuple(Finding(*stored) for stored in stored_findings)
    return ToolOutput(status, findings, *others)


def _edited_at(job: Job, asked_at: float) -> float:
    try:
        last_change = max(os.stat(path).st_ctime for path in job.files)
    except (OSError, ValueError):  # a file is gone, or the job has none
        return asked_at
    return min(asked_at, last_change + _CLOCK_TICK)


def _covers(output: ToolOutput, job: Job) -> bool:
    return output.covered is None or not set(job.files).isdisjoint(output.covered)


def _attempt(job: Job, project: str, deadline: float) -> ToolOutput:
    seconds_left = deadline - time.monotonic()
    if seconds_left <= 0:
        return ToolOutput("timed_out")
    try:
        done = process.run(
            job.arguments,
            timeout=seconds_left,
            env=_environment(job, project),
            cwd=job.root,
            max_output=_MAX_OUTPUT,
        )
    except (OSError, ValueError) as error:
        return ToolOutput("crashed", note=f"it could not start: {error}")
    raw = RawOutput(done.exit_code, _plain_text(done.stdout), _plain_text(done.stderr), job.root)
    if done.timed_out:
        return ToolOutput("timed_out", note=parsing.shortened(raw.text), whole_project=job.whole_project)
    return job.parse(raw)._replace(whole_project=job.whole_project)


def _environment(job: Job, project: str) -> dict[str, str]:
    env = {name: value for name, value in os.environ.items() if name not in _FORCING_COLOUR}
    env["PATH"] = os.pathsep.join(detect.own_folders(job.root, project) + os.get_exec_path())
    if job.tool not in _PLAIN_BY_THEMSELVES:
        env |= _UNATTENDED
    return env | _ENVIRONMENT | dict(job.env)


def _plain_text(data: bytes) -> str:
    if not data:  # saves compiling the patterns
        return ""
    text = re.sub(_ESCAPES, "", data.decode(errors="replace"))
    return re.sub(r"\r\n?", "\n", text)


def _redacted(output: ToolOutput) -> ToolOutput:
    if output.is_plain_lines:  # together, because a private key spans lines
        text = redact("\n".join(finding.text for finding in output.findings))
        findings = [Finding(line) for line in text.splitlines()]
    else:
        findings = [finding._replace(text=redact(finding.text)) for finding in output.findings]
    if output.note:
        output = output._replace(note=redact(output.note))
    return output._replace(findings=tuple(findings))
