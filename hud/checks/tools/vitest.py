"""vitest, which finds the tests that import a file, however indirectly."""

import re
from collections.abc import Iterator

from hud.checks import javascript, listing
from hud.checks.model import Found, Job, Setup, Tool, operands
from hud.checks.place import Place

_CONFIGS = [f"vitest.config.{ending}" for ending in javascript.CONFIG_ENDINGS]
_SPECIAL_IN_GLOB = r"[][(){}*?!+@|\\]"


def find(place: Place) -> Found | None:
    return javascript.find_runner(place, "vitest", _CONFIGS)


def for_files(setup: Setup, files: tuple[str, ...]) -> Iterator[Job]:
    folders = listing.ignored_folders(setup.root)
    escaped = [re.sub(_SPECIAL_IN_GLOB, r"\\\g<0>", name) for name in folders]
    excluded = [f"--exclude={name}**" for name in escaped]
    # Coverage of a part of the suite would miss the project's thresholds.
    options = ("related", "--run", "--passWithNoTests", "--coverage.enabled=false", *excluded)
    arguments = (setup.program, *options, *operands(files, setup.root))
    yield Job("vitest", setup.root, arguments, javascript.parse_runner, files)


def for_suite(setup: Setup) -> Job:
    arguments = (setup.program, "run", "--watch=false")
    return Job("vitest", setup.root, arguments, javascript.parse_runner, whole_project=True)


TOOL = Tool("tests", javascript.SUFFIXES + javascript.COMPONENTS, find, for_files, for_suite)
