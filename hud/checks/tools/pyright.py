"""pyright, on the whole project as its config draws it."""

import os
from collections.abc import Iterator
from typing import Any

from hud.checks import python, reading
from hud.checks.detect import locate, own_folders
from hud.checks.model import POSSIBLE, Finding, Found, Job, Output, Reading, Setup, Tool
from hud.checks.place import Place

# The PyPI package is a launcher: it asks for the newest version, and fetches pyright or Node if need be.
_OFFLINE = (("PYRIGHT_PYTHON_IGNORE_WARNINGS", "1"), ("npm_config_offline", "true"))


def find(place: Place) -> Found:
    return python.find(place, "pyright", ("pyrightconfig.json",), POSSIBLE)


def for_files(setup: Setup, files: tuple[str, ...]) -> Iterator[Job]:
    if locate("node", own_folders(setup.root, setup.project) + os.get_exec_path()):
        arguments = (setup.program, "--outputjson", *python.interpreter_option(setup, "--pythonpath"))
        yield Job("pyright", setup.root, arguments, read, files, whole=True, env=_OFFLINE)


def read(output: Output) -> Reading:
    def convert(report: Any) -> Iterator[Finding]:
        for item in report["generalDiagnostics"]:
            if item["severity"] == "error":
                start = item.get("range", {}).get("start", {"line": 0, "character": 0})
                text = item["message"] + (f" [{item['rule']}]" if item.get("rule") else "")
                yield reading.located(
                    output, item["file"], f"{start['line'] + 1}:{start['character'] + 1}", text
                )

    if output.exit_code > 1:
        return reading.crashed(output)
    return reading.verdict(output, reading.from_json(output, convert))


TOOL = Tool("types", python.SUFFIXES, find, for_files, rank=2)
