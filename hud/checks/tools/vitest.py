"""vitest, which finds the tests that import a file, however indirectly."""

import re
from collections.abc import Iterator
from functools import partial

from hud.checks import javascript, listing, runners
from hud.checks.model import Found, Job, Setup, Tool, operands
from hud.checks.place import Place

_CONFIGS = [f"vitest.config.{ending}" for ending in javascript.CONFIG_ENDINGS]
_VITE_CONFIGS = [f"vite.config.{ending}" for ending in javascript.CONFIG_ENDINGS]
_CARRIED = (
    "--config",
    "-c",
    "--root",
    "-r",
    "--dir",
    "--project",
    "--mode",
    "--exclude",
    "--environment",
    "--dom",
    "--globals",
    "--pool",
    "--testTimeout",
    "--no-file-parallelism",
)
_SPECIAL_IN_GLOB = r"[][(){}*?!+@|\\]"


def find(place: Place) -> Found | None:
    return runners.find(place, "vitest", _CONFIGS, _VITE_CONFIGS)


def for_files(setup: Setup, files: tuple[str, ...]) -> Iterator[Job]:
    folders = listing.ignored_folders(setup.root)
    escaped = [re.sub(_SPECIAL_IN_GLOB, r"\\\g<0>", name) for name in folders]
    excluded = [f"--exclude={name}**" for name in escaped]
    # Coverage of a part of the suite would miss the project's thresholds.
    options = ("related", "--passWithNoTests", "--coverage.enabled=false", *excluded)
    words = [*options, *runners.options(setup, _CARRIED), "--run", *operands(files, setup.root)]
    yield runners.job("vitest", setup, words, files)


def for_suite(setup: Setup) -> Job:
    return runners.job("vitest", setup, ["run", *runners.options(setup, _CARRIED), "--watch=false"])


_SUFFIXES = javascript.SUFFIXES + javascript.COMPONENTS

TOOL = Tool("tests", _SUFFIXES, find, for_files, for_suite, locate=partial(runners.locate, "vitest"))
