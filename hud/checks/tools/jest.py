"""jest, which finds the tests that import a file, however indirectly."""

import os
import re
from collections.abc import Iterator
from functools import partial

from hud.checks import javascript, listing, package_json, runners
from hud.checks.model import Found, Job, Setup, Tool, operands
from hud.checks.place import Place

_CONFIGS = [f"jest.config.{ending}" for ending in (*javascript.CONFIG_ENDINGS, "json")]
_ONCE = ("--ci", "--watch=false", "--watchAll=false")
_IGNORE = "testPathIgnorePatterns"
_CARRIED = (
    "--config",
    "-c",
    "--rootDir",
    "--env",
    "--testEnvironment",
    "--preset",
    "--testTimeout",
    "--runInBand",
    "-i",
)
_SPECIAL_IN_REGEX = r"[][(){}*?+|\\^$.]"


def find(place: Place) -> Found | None:
    return runners.find(place, "jest", _CONFIGS)


def _has_own_ignore_list(setup: Setup) -> bool:
    place = Place(setup.root, setup.project)
    named = [word.rpartition("=")[2] for word in runners.options(setup, _CARRIED)]
    return any(_IGNORE in place.text(setup.root, name) for name in (*_CONFIGS, package_json.NAME, *named))


def _ignore_options(root: str) -> list[str]:
    patterns = ["/node_modules/"]
    for name in listing.ignored_folders(root):
        patterns.append(re.sub(_SPECIAL_IN_REGEX, r"\\\g<0>", os.path.join(root, name)))
    return [f"--{_IGNORE}={pattern}" for pattern in patterns]


def for_files(setup: Setup, files: tuple[str, ...]) -> Iterator[Job]:
    options = [*runners.options(setup, _CARRIED), *_ONCE, "--passWithNoTests", "--coverage=false"]
    own_list = runners.options(setup, (f"--{_IGNORE}",))
    if own_list or not _has_own_ignore_list(setup):  # the option would replace the list in a config
        options += own_list + _ignore_options(setup.root)
    yield runners.job("jest", setup, [*options, "--findRelatedTests", *operands(files, setup.root)], files)


def for_suite(setup: Setup) -> Job:
    return runners.job("jest", setup, [*runners.options(setup, (*_CARRIED, f"--{_IGNORE}")), *_ONCE])


_SUFFIXES = javascript.SUFFIXES + javascript.COMPONENTS

TOOL = Tool("tests", _SUFFIXES, find, for_files, for_suite, rank=2, locate=partial(runners.locate, "jest"))
