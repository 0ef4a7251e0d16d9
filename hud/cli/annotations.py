"""Findings as GitHub Actions' workflow commands, which it shows beside the lines at fault."""

import os

from hud.base import paths
from hud.base.text import one_line
from hud.diagnose.findings import Finding

_COMMANDS = {"error": "error", "warning": "warning", "note": "notice"}
_IN_MESSAGE = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_IN_PROPERTY = _IN_MESSAGE | str.maketrans({":": "%3A", ",": "%2C"})


def is_github() -> bool:
    return os.environ.get("GITHUB_ACTIONS") == "true"


def annotation(finding: Finding, lines: list[str]) -> str:
    properties = {}
    if finding.file:
        properties["file"] = _in_repository(finding.file)
    if finding.file and finding.line:
        properties["line"] = str(finding.line)
    properties["title"] = f"hud doctor: {finding.kind}"
    listed = ",".join(f"{key}={one_line(value).translate(_IN_PROPERTY)}" for key, value in properties.items())
    message = "\n".join(map(one_line, lines)).translate(_IN_MESSAGE)
    return f"::{_COMMANDS[finding.level]} {listed}::{message}"


def _in_repository(path: str) -> str:
    """GitHub counts from the top of the repository."""
    for top in (paths.project_root(os.getcwd()), paths.project_root(os.path.dirname(path))):
        if path.startswith(os.path.join(top, "")):
            return os.path.relpath(path, top)
    return path
