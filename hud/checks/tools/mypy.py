"""mypy, on the whole project, so that an edit which breaks a caller is noticed."""

import os
import re
from collections.abc import Iterator
from typing import Any

from hud.checks import parsing, python
from hud.checks.model import POSSIBLE, Finding, Found, Job, RawOutput, Setup, Tool, ToolOutput, operands
from hud.checks.place import Place, table

_CONFIGS = ("mypy.ini", ".mypy.ini")
_LINE = r"(?m)^(.+?):(\d+(?::\d+)?)(?::\d+:\d+)?: (error|note): (.*)"
_OPTIONS = ("--no-pretty", "--no-color-output", "--show-column-numbers", "--no-install-types")
_WILDCARD_OR_VARIABLE = r"[*?\[$~]"
_STOPPED_EARLY = 2  # an exit code


def find(place: Place) -> Found:
    """The details are what the config says to check: its `files`, or "" for packages and modules."""
    found = python.find(place, "mypy", _CONFIGS, POSSIBLE, section="mypy")
    return found._replace(details=_targets(_settings(place, found.root)))


def _settings(place: Place, root: str) -> dict[str, Any]:
    """From the file that mypy itself would prefer."""
    in_pyproject = table(python.pyproject(place, root), "mypy")
    for name in _CONFIGS:
        if place.has(root, name):
            return place.parsed(root, name, _mypy_section)
    return in_pyproject or place.parsed(root, "setup.cfg", _mypy_section)


def _targets(settings: dict[str, Any]) -> tuple[str, ...]:
    files = settings.get("files")
    if files:
        entries = files if isinstance(files, list) else str(files).split(",")
        names = [str(entry).strip() for entry in entries]
        return tuple(name for name in names if name)
    if settings.get("packages") or settings.get("modules"):
        return ("",)
    return ()


def _mypy_section(text: str) -> dict[str, str]:
    if "[mypy]" not in text:
        return {}
    import configparser  # only a detection that is not cached pays for it

    parser = configparser.RawConfigParser(strict=False)
    try:
        parser.read_string(text)
    except configparser.Error as error:
        raise ValueError(error.message.splitlines()[0]) from None
    if "mypy" not in parser:
        return {}
    return dict(parser["mypy"])


def for_files(setup: Setup, files: tuple[str, ...]) -> Iterator[Job]:
    targets = setup.details
    if targets:
        prefixes = tuple(_prefix_of(target, setup.root) for target in targets)
        files = tuple(path for path in files if path.startswith(prefixes))
    if not files:
        return
    command = (setup.program, *_OPTIONS, *python.interpreter_option(setup, "--python-executable"))
    # Two modules of one name, or a syntax error anywhere, stop a whole run before it has checked anything.
    files_alone = Job("mypy", setup.root, (*command, *operands(files, setup.root)), parse, files)
    arguments = command if targets else (*command, ".")
    whole = Job("mypy", setup.root, arguments, _parse_whole, files, whole_project=True, fallback=files_alone)
    yield python.in_environment(whole, setup)


def _prefix_of(target: str, root: str) -> str:
    """As far as its first wildcard or variable, an entry is a prefix of all that it stands for."""
    literal, *_ = re.split(_WILDCARD_OR_VARIABLE, target)
    return os.path.normpath(os.path.join(root, literal))


def _parse_whole(raw: RawOutput) -> ToolOutput:
    if raw.exit_code == _STOPPED_EARLY:
        return parsing.crashed(raw)
    return parse(raw)


def parse(raw: RawOutput) -> ToolOutput:
    findings: list[Finding] = []
    for path, position, level, text in re.findall(_LINE, raw.stdout):
        if level == "error" and path.endswith(python.SUFFIXES):
            findings.append(parsing.finding_at(raw, path, position, text))
        elif findings and findings[-1].text.startswith(f"{position}: "):  # a note on that error
            error = findings.pop()
            findings.append(error._replace(text=f"{error.text}\n  {text}"))
    return parsing.by_findings(raw, findings)


TOOL = Tool("types", python.SUFFIXES, find, for_files, locate=python.locator("mypy"))
