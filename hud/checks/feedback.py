"""Words results for the model and the HUD: what matters first, within a size that no client cuts."""

import os
import re
from collections.abc import Sequence

from hud.base.text import cut_middle, plural, printable
from hud.checks.model import Finding, Result, ToolOutput

MAX_BYTES = 8000  # bytes, because one client counts those and another UTF-16 units
_LONGEST_FINDING = 1500
_LONGEST_LINE = 400
TROUBLE = r"(?i)error|fail|assert|expect|panic|exception|not ok|[✕✖✗×]|:\d+:"
_LAST_LINES = 5  # where a tool sums up


def failure(heading: str, results: Sequence[Result], edited: set[str], project: str, footer: str = "") -> str:
    """Errors before warnings; the edited files, then what the edit broke, then all else."""
    if all(result.output.is_plain_lines for result in results):
        lines = [finding.text for result in results for finding in result.output.findings]
        return lines_text(heading, lines, footer)

    def order(finding: Finding) -> tuple[bool, ...]:
        is_in_another_file = bool(finding.path) and finding.path not in edited
        return finding.warning, is_in_another_file, not finding.caused

    findings = [finding for result in results for finding in _whole_findings(result.output)]
    return _findings_text(heading, sorted(findings, key=order), project, footer)


def lines_text(heading: str, lines: Sequence[str], footer: str = "") -> str:
    """Output in no known form: as many of its lines as fit, in their order."""
    room = _room(heading, footer)
    shown: dict[int, str] = {}
    for index in _most_telling_first(lines):
        if index in shown:
            continue
        text = cut_middle(printable(lines[index]), _LONGEST_LINE)
        room -= _size(text)
        if room < 0:
            break
        shown[index] = text
    in_order = [shown[index] for index in sorted(shown)]
    return _joined(heading, in_order, len(lines) - len(shown), "line", footer)


def _most_telling_first(lines: Sequence[str]) -> list[int]:
    """Indexes, some repeated: the end, each line that speaks of trouble with the next, then the rest."""
    every = range(len(lines))
    indexes = list(every[-_LAST_LINES:])
    for index, line in enumerate(lines):
        if re.search(TROUBLE, line[:_LONGEST_LINE]):
            indexes += every[index : index + 2]
    indexes += reversed(every)
    return indexes


def _whole_findings(output: ToolOutput) -> Sequence[Finding]:
    """Among real findings, plain lines stay together as one."""
    if output.is_plain_lines:
        return [Finding("\n".join(line.text for line in output.findings))]
    return output.findings


def _findings_text(heading: str, findings: Sequence[Finding], project: str, footer: str) -> str:
    """`findings` in their order, as many as fit, then a count of the rest."""
    room = _room(heading, footer)
    shown = []
    for finding in findings:
        text = finding.text
        if finding.path:
            text = f"{os.path.relpath(finding.path, project)}:{text}"
        text = cut_middle(printable(text), _LONGEST_FINDING)
        room -= _size(text)
        if room < 0:
            break
        shown.append(text)
    return _joined(heading, shown, len(findings) - len(shown), "finding", footer)


def _size(line: str) -> int:
    return len(line.encode()) + len("\n")


def _room(heading: str, footer: str) -> int:
    return MAX_BYTES - _size(printable(heading + footer)) - len("... and 1,000,000 more findings\n\n")


def _joined(heading: str, shown: list[str], left_out: int, noun: str, footer: str) -> str:
    lines = [printable(heading), *shown]
    if left_out:
        lines.append(f"... and {plural(left_out, f'more {noun}')}")
    lines.append(printable(footer))
    return "\n".join(line for line in lines if line)
