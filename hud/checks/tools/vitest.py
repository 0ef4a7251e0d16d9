"""vitest, which finds the tests that import a file, however indirectly."""

import re
from collections.abc import Iterator

from hud.checks import javascript, listing, reading
from hud.checks.model import Found, Job, Setup, Tool
from hud.checks.place import Place

_CONFIGS = [f"vitest.config.{ending}" for ending in javascript.CONFIG_ENDINGS]


def find(place: Place) -> Found | None:
    return javascript.find_runner(place, "vitest", _CONFIGS)


def for_files(setup: Setup, files: tuple[str, ...]) -> Iterator[Job]:
    folders = listing.ignored_folders(setup.root)
    excluded = ["--exclude=" + re.sub(r"([][(){}*?!+@|\\])", r"\\\1", name) + "**" for name in folders]
    # Coverage of a part of the suite would miss the project's thresholds.
    options = ("related", "--run", "--passWithNoTests", "--coverage.enabled=false", *excluded)
    arguments = (setup.program, *options, *reading.operands(files, setup.root))
    yield Job("vitest", setup.root, arguments, javascript.read_runner, files)


def for_suite(setup: Setup) -> Job:
    arguments = (setup.program, "run", "--watch=false")
    return Job("vitest", setup.root, arguments, javascript.read_runner, whole=True)


TOOL = Tool("tests", javascript.SUFFIXES + javascript.COMPONENTS, find, for_files, for_suite)
