"""The program behind `astro check`. That command itself would offer to install it, and sync the content."""

import os
import re
from collections.abc import Iterator
from functools import partial

from hud.checks import javascript, node_modules, parsing, typescript
from hud.checks.model import Job, RawOutput, Setup, Tool, ToolOutput, UnavailableError

_CONTENT = ("content", *(f"content.config.{ending}" for ending in javascript.CONFIG_ENDINGS))
_ERROR = r"(?m)^(\S.*?):(\d+:\d+) - error(?: (\w*)\((\w+)\))?:? (.*(?:\n .*)*)"


def for_files(setup: Setup, files: tuple[str, ...]) -> Iterator[Job]:
    files = typescript.checked_files(setup, files)
    if not files:
        return
    if _lacks_types_of_content(setup.root):
        raise UnavailableError(
            "the types of the content collections are not generated; `astro sync` does that"
        )
    arguments = (*setup.command, "--minimumSeverity", "error")
    job = Job("astro-check", setup.root, arguments, parse, files, whole_project=True)
    yield node_modules.prepared(job, setup)


def _lacks_types_of_content(root: str) -> bool:
    has_content = any(os.path.exists(os.path.join(root, "src", name)) for name in _CONTENT)
    return has_content and not os.path.isfile(os.path.join(root, ".astro", "types.d.ts"))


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
