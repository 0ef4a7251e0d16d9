"""Words results for the model and the HUD: what matters first, within a size that no client cuts."""

import os
import re
from collections.abc import Sequence

from hud.base.text import cut_middle, plural, printable
from hud.checks.model import Finding, Result

MAX_BYTES = 8000  # bytes, because one client counts those and another UTF-16 units
_LONGEST_FINDING = 1500
_LONGEST_LINE = 400
_TROUBLE = r"(?i)error|fail|assert|expect|panic|exception|not ok|[✕✖✗×]|:\d+:"
_LAST_LINES = 5  # where a tool sums up


def findings_text(heading: str, findings: Sequence[Finding], project: str, footer: str = "") -> str:
    """`findings` in their order, as many as fit, then a count of the rest."""
    shown: list[str] = []
    room = _room(heading, footer)
    for finding in findings:
        text = finding.text
        if finding.path:
            text = f"{os.path.relpath(finding.path, project)}:{text}"
        text = cut_middle(printable(text), _LONGEST_FINDING)
        if (room := room - _size(text)) < 0:
            break
        shown.append(text)
    return _joined(heading, shown, len(findings) - len(shown), "finding", footer)


def lines_text(heading: str, lines: Sequence[str], footer: str = "") -> str:
    """Output in no known form: its end, then the lines that speak of trouble, then the rest."""
    room, count = _room(heading, footer), len(lines)
    trouble = [at for at, line in enumerate(lines) if re.search(_TROUBLE, line[:_LONGEST_LINE])]
    after_trouble = [at + step for at in trouble for step in (0, 1) if at + step < count]
    shown: dict[int, str] = {}
    for at in (*range(max(0, count - _LAST_LINES), count), *after_trouble, *reversed(range(count))):
        if at not in shown:
            text = cut_middle(printable(lines[at]), _LONGEST_LINE)
            if (room := room - _size(text)) < 0:
                break
            shown[at] = text
    return _joined(heading, [shown[at] for at in sorted(shown)], count - len(shown), "line", footer)


def failure(heading: str, results: Sequence[Result], edited: set[str], project: str, footer: str = "") -> str:
    """Errors before warnings; the edited files, then what the edit broke, then all else."""
    if all(result.reading.unit == "line" for result in results):
        lines = [finding.text for result in results for finding in result.reading.findings]
        return lines_text(heading, lines, footer)
    findings: list[Finding] = []
    for result in results:
        if result.reading.unit == "line":
            findings.append(Finding("\n".join(finding.text for finding in result.reading.findings)))
        else:
            findings += result.reading.findings
    findings.sort(
        key=lambda item: (item.warning, bool(item.path) and item.path not in edited, not item.caused)
    )
    return findings_text(heading, findings, project, footer)


def _size(text: str) -> int:
    return len(text.encode()) + 1


def _room(heading: str, footer: str) -> int:
    return MAX_BYTES - _size(printable(heading + footer)) - len("... and 1,000,000 more findings\n\n")


def _joined(heading: str, shown: list[str], left_out: int, noun: str, footer: str) -> str:
    rest = f"... and {plural(left_out, f'more {noun}')}" if left_out else ""
    return "\n".join(filter(None, (printable(heading), *shown, rest, printable(footer))))
