"""The program behind `astro check`. That command itself would offer to install it, and sync the content."""

import re
from collections.abc import Iterator
from functools import partial

from hud.checks import javascript, node_modules, parsing, typescript
from hud.checks.model import Job, RawOutput, Setup, Tool, ToolOutput

_ERROR = r"(?m)^(\S.*?):(\d+:\d+) - error(?: (\w*)\((\w+)\))?:? (.*(?:\n .*)*)"


def for_files(setup: Setup, files: tuple[str, ...]) -> Iterator[Job]:
    files = typescript.checked_files(setup, files)
    if files:
        arguments = (*setup.command, "--minimumSeverity", "error")
        job = Job("astro-check", setup.root, arguments, parse, files, whole_project=True)
        yield node_modules.prepared(job, setup)


def parse(raw: RawOutput) -> ToolOutput:
    if not re.search(r"(?m)^Result \(\d+ files?\)", raw.stdout):
        return parsing.crashed(raw)
    findings = []
    for path, position, source, code, text in re.findall(_ERROR, raw.stdout):
        message = f"TS{code}: {text}" if source == "ts" else text
        findings.append(parsing.finding_at(raw, path, position, message))
    return typescript.verdict(raw, findings, "\n".join(finding.text for finding in findings))


find = partial(typescript.find_for, typescript.ASTRO)
locate = partial(node_modules.locate, "astro-check", typescript.ASTRO.checker)

TOOL = Tool("types", (*javascript.SUFFIXES, ".astro"), find, for_files, rank=0, locate=locate)
