"""pyright, on the whole project as its config draws it."""

import os
from collections.abc import Iterator
from typing import Any

from hud.checks import parsing, python
from hud.checks.detect import locate, own_folders
from hud.checks.model import (
    POSSIBLE,
    Finding,
    Found,
    Job,
    RawOutput,
    Setup,
    Tool,
    ToolOutput,
    UnavailableError,
)
from hud.checks.place import Place

# The PyPI package is a launcher: it asks for the newest version, and fetches pyright or Node if need be.
_OFFLINE = (("PYRIGHT_PYTHON_IGNORE_WARNINGS", "1"), ("npm_config_offline", "true"))


def find(place: Place) -> Found:
    return python.find(place, "pyright", ("pyrightconfig.json",), POSSIBLE)


def for_files(setup: Setup, files: tuple[str, ...]) -> Iterator[Job]:
    folders = [os.path.dirname(setup.program), *own_folders(setup.root, setup.project), *os.get_exec_path()]
    if not locate("node", folders):
        raise UnavailableError("pyright needs Node, which is not installed")
    arguments = (setup.program, "--outputjson", *python.interpreter_option(setup, "--pythonpath"))
    job = Job("pyright", setup.root, arguments, parse, files, whole_project=True, env=_OFFLINE)
    yield python.in_environment(job, setup)


def parse(raw: RawOutput) -> ToolOutput:
    def convert(report: Any) -> Iterator[Finding]:
        for item in report["generalDiagnostics"]:
            if item["severity"] == "error":
                yield _finding(raw, item)

    if raw.exit_code > 1:
        return parsing.crashed(raw)
    return parsing.by_findings(raw, parsing.from_json(raw, convert))


def _finding(raw: RawOutput, item: Any) -> Finding:
    start = item.get("range", {}).get("start", {"line": 0, "character": 0})
    line = start["line"] + 1  # pyright counts from 0
    column = start["character"] + 1
    message = parsing.with_rule(item["message"], item.get("rule"))
    return parsing.finding_at(raw, item["file"], f"{line}:{column}", message)


TOOL = Tool("types", python.SUFFIXES, find, for_files, rank=2, locate=python.locator("pyright"))
