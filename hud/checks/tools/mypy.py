"""mypy, on the whole project, so that an edit which breaks a caller is noticed."""

import os
import re
from collections.abc import Iterator

from hud.checks import python, reading
from hud.checks.model import POSSIBLE, Finding, Found, Job, Output, Reading, Setup, Tool
from hud.checks.place import Place, table

_CONFIGS = ("mypy.ini", ".mypy.ini")
_LINE = r"(?m)^(.+?):(\d+(?::\d+)?)(?::\d+:\d+)?: (error|note): (.*)"


def find(place: Place) -> Found:
    """The details are what the config says to check: its `files`, or "" for packages and modules."""
    found = python.find(place, "mypy", _CONFIGS, POSSIBLE, section="mypy")
    settings = table(python.pyproject(place, found.root), "mypy")
    if place.has(found.root, *_CONFIGS) or not settings:
        name = next((name for name in _CONFIGS if place.has(found.root, name)), "setup.cfg")
        settings = place.parsed(found.root, name, _mypy_section)
    if not (files := settings.get("files")):
        return found._replace(details=("",) if settings.get("packages") or settings.get("modules") else ())
    names = map(str, files) if isinstance(files, list) else str(files).split(",")
    return found._replace(details=tuple(name.strip() for name in names if name.strip()))


def _mypy_section(text: str) -> dict[str, str]:
    if "[mypy]" not in text:
        return {}
    import configparser  # only a detection that is not cached pays for it

    parser = configparser.RawConfigParser(strict=False)
    try:
        parser.read_string(text)
    except configparser.Error as error:
        raise ValueError(error.message.splitlines()[0]) from None
    return dict(parser["mypy"]) if "mypy" in parser else {}


def for_files(setup: Setup, files: tuple[str, ...]) -> Iterator[Job]:
    if setup.details:
        # As far as its first wildcard or variable, an entry is a prefix of all that it stands for.
        starts = [os.path.join(setup.root, re.split(r"[*?\[$~]", name)[0]) for name in setup.details]
        files = tuple(path for path in files if path.startswith(tuple(map(os.path.normpath, starts))))
    options = ("--no-pretty", "--no-color-output", "--show-column-numbers", "--no-install-types")
    command = (setup.program, *options, *python.interpreter_option(setup, "--python-executable"))
    # Two modules of one name, or a syntax error anywhere, stop a whole run before it has checked anything.
    alone = Job("mypy", setup.root, (*command, *reading.operands(files, setup.root)), read, files)
    if files:
        whole = command if setup.details else (*command, ".")
        yield Job("mypy", setup.root, whole, _read_whole, files, whole=True, instead=alone)


def _read_whole(output: Output) -> Reading:
    return reading.crashed(output) if output.exit_code == 2 else read(output)


def read(output: Output) -> Reading:
    findings: list[Finding] = []
    for path, place, level, text in re.findall(_LINE, output.stdout):
        if level == "error" and path.endswith(python.SUFFIXES):
            findings.append(reading.located(output, path, place, text))
        elif findings and findings[-1].text.startswith(f"{place}: "):
            findings[-1] = findings[-1]._replace(text=f"{findings[-1].text}\n  {text}")
    return reading.verdict(output, findings)


TOOL = Tool("types", python.SUFFIXES, find, for_files)
