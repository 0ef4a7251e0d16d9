"""What the tools' modules share in wording arguments and reading output."""

import json
import os
import re
from collections.abc import Callable, Iterable
from typing import Any

from hud.checks.model import Finding, Output, Reading

_MOST_OF_AN_END = 250_000  # characters
_CRASH = (
    r"(?m)^Traceback \(most recent call last\)|^thread '.*panicked at|^Node\.js v\d|^FATAL ERROR:"
    r"|^ +at .*node:internal/|INTERNAL ERROR|^Oops! Something went wrong"
)


def operands(files: Iterable[str], root: str) -> list[str]:
    """The leading ./ keeps a name from being read as an option or as an @file."""
    return [os.path.join(".", os.path.relpath(path, root)) for path in files]


def located(output: Output, path: str, place: str, message: str, warning: bool = False) -> Finding:
    """A finding at `place`, such as "3:7", of a file named as the tool names it."""
    text = f"{place}: {'warning: ' if warning else ''}{message}"
    return Finding(text, os.path.normpath(os.path.join(output.root, path)), warning)


def readable(text: str) -> str:
    """Whole lines from both ends of a flood, which would take seconds to redact and to sort through."""
    if len(text) <= 2 * _MOST_OF_AN_END:
        return text
    head, tail = text[:_MOST_OF_AN_END].rpartition("\n")[0], text[-_MOST_OF_AN_END:].partition("\n")[2]
    return f"{head}\n{tail}\n(the output was very long: lines in the middle were not read)"


def crashed(output: Output) -> Reading:
    ending = f"exit code {output.exit_code}" if output.exit_code >= 0 else f"signal {-output.exit_code}"
    return Reading("crashed", note=f"{ending}\n{readable(output.text)}".strip())


def by_exit_code(output: Output) -> Reading:
    """For a program we know nothing about. Codes above 125 are the shell's: not found, or killed."""
    if output.exit_code == 0:
        return Reading("passed")
    if not 0 < output.exit_code < 126:
        return crashed(output)
    lines = [line.rstrip() for line in readable(output.text).splitlines() if line.strip()]
    return Reading("failed", tuple(map(Finding, lines)), f"exit code {output.exit_code}", unit="line")


def verdict(output: Output, findings: Iterable[Finding], note: str = "") -> Reading:
    """For a tool that exits 1 on findings. With none in its usual form, it crashed or has been wrapped."""
    if output.exit_code == 0:
        return Reading("passed", note=note)
    if output.exit_code > 0 and (found := tuple(findings)):
        return Reading("failed", found, note)
    if output.exit_code == 1 and output.stdout.strip() and not re.search(_CRASH, output.text):
        return by_exit_code(output)
    return crashed(output)


def from_json(output: Output, convert: Callable[[Any], Iterable[Finding]]) -> list[Finding]:
    """The findings in the JSON document on stdout, around which a config file may have printed."""
    for start in list(re.finditer(r'(?m)^(?:\[\s*[{\]]|\{\s*")', output.stdout))[:20]:
        try:
            return list(convert(json.JSONDecoder().raw_decode(output.stdout, start.start())[0]))
        except (ValueError, LookupError, TypeError, AttributeError):
            continue
    return []


def blocks(text: str, start: str, end: str) -> list[Finding]:
    """One finding for each run of lines from a match of `start` to the next, or to a match of `end`."""
    found: list[list[str]] = []
    inside = False
    starts, ends = re.compile(start).match, re.compile(end).match
    for line in text.splitlines():
        if starts(line):
            found.append([])
            inside = True
        elif ends(line):
            inside = False
        if inside and line.strip():
            found[-1].append(line.rstrip())
    return [Finding(text) for text in dict.fromkeys("\n".join(lines) for lines in found)]
