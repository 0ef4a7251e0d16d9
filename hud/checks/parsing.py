"""What the tools' modules share in parsing output."""

import json
import os
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

from hud.checks.model import Finding, RawOutput, ToolOutput

STILL_BUILDING = "it was still building at the time limit; what has been built is kept for the next run"

_KEPT_OF_EACH_END = 250_000  # characters
_FIRST_SHELL_EXIT_CODE = 126  # from here on they mean not found, or killed
_START_OF_JSON = r'(?m)^(?:\[\s*[{\]]|\{\s*")'
_STREAMED_OBJECT = r"(?m)^\{(?:.*\}$|\n(?:[\t ].*\n)+\})"  # on one line, or indented
_MAX_JSON_ATTEMPTS = 20  # each may read all of the output
_CRASH = (
    r"(?m)^Traceback \(most recent call last\)|^thread '.*panicked at|^Node\.js v\d|^FATAL ERROR:"
    r"|^ +at .*node:internal/|INTERNAL ERROR|^Oops! Something went wrong"
)


def finding_at(raw: RawOutput, path: str, position: str, message: str, warning: bool = False) -> Finding:
    """`position` is such as "3:7", and `path` is as the tool names it."""
    if warning:
        message = f"warning: {message}"
    absolute = os.path.normpath(os.path.join(raw.root, path))
    return Finding(f"{position}: {message}", absolute, warning)


def with_rule(message: str, rule: str | None) -> str:
    if rule:
        return message + f" [{rule}]"
    return message


def shortened(text: str) -> str:
    """Whole lines from both ends of a flood, which would take seconds to redact and to sort through."""
    if len(text) <= 2 * _KEPT_OF_EACH_END:
        return text
    head, _, _ = text[:_KEPT_OF_EACH_END].rpartition("\n")
    _, _, tail = text[-_KEPT_OF_EACH_END:].partition("\n")
    return f"{head}\n{tail}\n(the output was very long: lines in the middle were not read)"


def crashed(raw: RawOutput) -> ToolOutput:
    ending = f"signal {-raw.exit_code}" if raw.exit_code < 0 else f"exit code {raw.exit_code}"
    return ToolOutput("crashed", note=f"{ending}\n{shortened(raw.text)}".strip())


def was_killed_or_not_found(raw: RawOutput) -> bool:
    return raw.exit_code < 0 or raw.exit_code >= _FIRST_SHELL_EXIT_CODE


def by_exit_code(raw: RawOutput) -> ToolOutput:
    """For a program we know nothing about."""
    if raw.exit_code == 0:
        return ToolOutput("passed")
    if was_killed_or_not_found(raw):
        return crashed(raw)
    lines = shortened(raw.text).splitlines()
    findings = tuple(Finding(line.rstrip()) for line in lines if line.strip())
    return ToolOutput("failed", findings, f"exit code {raw.exit_code}", unit="line")


def by_findings(raw: RawOutput, findings: list[Finding], note: str = "") -> ToolOutput:
    """For a tool that exits 1 on findings. With none in its usual form, it crashed or has been wrapped."""
    if raw.exit_code == 0:
        return ToolOutput("passed", note=note)
    if raw.exit_code > 0 and findings:
        return ToolOutput("failed", tuple(findings), note)
    if raw.exit_code == 1 and raw.stdout.strip() and not re.search(_CRASH, raw.text):
        return by_exit_code(raw)
    return crashed(raw)


def from_json(raw: RawOutput, convert: Callable[[Any], Iterable[Finding]]) -> list[Finding]:
    """The findings in the JSON document on stdout, around which a config file may have printed."""
    for candidate in islice(re.finditer(_START_OF_JSON, raw.stdout), _MAX_JSON_ATTEMPTS):
        try:
            document, _ = json.JSONDecoder().raw_decode(raw.stdout, candidate.start())
            return list(convert(document))
        except (ValueError, LookupError, TypeError, AttributeError):
            continue
    return []


def json_objects(text: str) -> Iterator[dict[str, Any]]:
    """Each object that starts a line, in a stream of them that other lines may interrupt."""
    for candidate in re.finditer(_STREAMED_OBJECT, text):
        with suppress(ValueError, RecursionError):
            yield json.loads(candidate[0])


def in_test_run(finding: Finding, root: str) -> Finding:
    """A compiler's error as a test run's finding: with no path, and a first line that stays as lines move."""
    position, _, message = finding.text.partition(": ")
    summary, newline, rest = message.partition("\n")
    name = os.path.relpath(finding.path, root)
    return Finding(f"{name}: {summary}\n  at {name}:{position}{newline}{rest}")


def skipped(reason: str) -> ToolOutput:
    return ToolOutput("skipped", note=reason)


def blocks(text: str, start: str, end: str) -> list[Finding]:
    """One finding for each run of lines from a match of `start` to the next, or to a match of `end`."""
    start_pattern = re.compile(start)
    end_pattern = re.compile(end)
    found: list[list[str]] = []
    inside = False
    for line in text.splitlines():
        if start_pattern.match(line):
            found.append([])
            inside = True
        elif end_pattern.match(line):
            inside = False
        if inside and line.strip():
            found[-1].append(line.rstrip())
    distinct = dict.fromkeys("\n".join(lines) for lines in found)
    return [Finding(block) for block in distinct]
