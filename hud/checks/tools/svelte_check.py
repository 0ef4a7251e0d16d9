"""svelte-check, which checks Svelte's components and the TypeScript beside them."""

import json
import re
from collections.abc import Iterator
from functools import partial

from hud.checks import javascript, node_modules, parsing, typescript
from hud.checks.model import Finding, Job, RawOutput, Setup, Tool, ToolOutput

_DIAGNOSTIC = r'(?m)^\d+ (\{"type":.*\})$'


def for_files(setup: Setup, files: tuple[str, ...]) -> Iterator[Job]:
    files = typescript.checked_files(setup, files)
    if not files:
        return
    # A solution lists the app first. Given any other config, it would check the components by that.
    config, *_ = typescript.configs(setup)
    arguments = (*setup.command, "--output", "machine-verbose", "--tsconfig", f"./{config}")
    job = Job("svelte-check", setup.root, arguments, parse, files, whole_project=True)
    yield node_modules.prepared(job, setup)


def parse(raw: RawOutput) -> ToolOutput:
    if " COMPLETED " not in raw.stdout:
        return parsing.crashed(raw)
    findings = [_finding(raw, line) for line in re.findall(_DIAGNOSTIC, raw.stdout)]
    return typescript.verdict(raw, findings, "\n".join(finding.text for finding in findings))


def _finding(raw: RawOutput, line: str) -> Finding:
    item = json.loads(line)
    code = item.get("code")
    message = (
        f"TS{code}: {item['message']}" if isinstance(code, int) else parsing.with_rule(item["message"], code)
    )
    position = f"{item['start']['line'] + 1}:{item['start']['character'] + 1}"
    return parsing.finding_at(raw, item["filename"], position, message, warning=item["type"] != "ERROR")


find = partial(typescript.find_for, typescript.SVELTE)
locate = partial(node_modules.locate, "svelte-check", typescript.SVELTE.checker)

TOOL = Tool("types", (*javascript.SUFFIXES, ".svelte"), find, for_files, locate=locate)
