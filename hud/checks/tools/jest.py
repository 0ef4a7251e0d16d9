"""jest, which finds the tests that import a file, however indirectly."""

import os
import re
from collections.abc import Iterator

from hud.checks import javascript, listing
from hud.checks.model import Found, Job, Setup, Tool, operands
from hud.checks.place import Place

_CONFIGS = [f"jest.config.{ending}" for ending in (*javascript.CONFIG_ENDINGS, "json")]
_ONCE = ("--ci", "--watch=false", "--watchAll=false")
_IGNORE = "testPathIgnorePatterns"
_SPECIAL_IN_REGEX = r"[][(){}*?+|\\^$.]"


def find(place: Place) -> Found | None:
    """The one detail, if any, says that the project has its own list of paths to ignore."""
    found = javascript.find_runner(place, "jest", _CONFIGS)
    if found is None:
        return None
    if any(_IGNORE in place.text(found.root, name) for name in (*_CONFIGS, javascript.PACKAGE)):
        return found._replace(details=(_IGNORE,))
    return found


def _ignore_options(root: str) -> list[str]:
    patterns = ["/node_modules/"]
    for name in listing.ignored_folders(root):
        patterns.append(re.sub(_SPECIAL_IN_REGEX, r"\\\g<0>", os.path.join(root, name)))
    return [f"--{_IGNORE}={pattern}" for pattern in patterns]


def for_files(setup: Setup, files: tuple[str, ...]) -> Iterator[Job]:
    options = [*_ONCE, "--passWithNoTests", "--coverage=false"]
    if _IGNORE not in setup.details:  # the option would replace the project's own list
        options += _ignore_options(setup.root)
    arguments = (setup.program, *options, "--findRelatedTests", *operands(files, setup.root))
    yield Job("jest", setup.root, arguments, javascript.parse_runner, files)


def for_suite(setup: Setup) -> Job:
    return Job("jest", setup.root, (setup.program, *_ONCE), javascript.parse_runner, whole_project=True)


TOOL = Tool("tests", javascript.SUFFIXES + javascript.COMPONENTS, find, for_files, for_suite, rank=2)
