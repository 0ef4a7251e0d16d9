"""jest, which finds the tests that import a file, however indirectly."""

import os
import re
from collections.abc import Iterator

from hud.checks import javascript, listing, reading
from hud.checks.model import Found, Job, Setup, Tool
from hud.checks.place import Place

_CONFIGS = [f"jest.config.{ending}" for ending in (*javascript.CONFIG_ENDINGS, "json")]
_ONCE = ("--ci", "--watch=false", "--watchAll=false")
_IGNORE = "testPathIgnorePatterns"


def find(place: Place) -> Found | None:
    if not (found := javascript.find_runner(place, "jest", _CONFIGS)):
        return None
    has_own = any(_IGNORE in place.text(found.root, name) for name in (*_CONFIGS, javascript.PACKAGE))
    return found._replace(details=(_IGNORE,) if has_own else ())


def for_files(setup: Setup, files: tuple[str, ...]) -> Iterator[Job]:
    options = [*_ONCE, "--passWithNoTests", "--coverage=false"]
    if _IGNORE not in setup.details:  # the option would replace the project's own list
        folders = listing.ignored_folders(setup.root)
        patterns = [
            re.sub(r"[][(){}*?+|\\^$.]", r"\\\g<0>", os.path.join(setup.root, name)) for name in folders
        ]
        options += [f"--{_IGNORE}={pattern}" for pattern in ("/node_modules/", *patterns)]
    arguments = (setup.program, *options, "--findRelatedTests", *reading.operands(files, setup.root))
    yield Job("jest", setup.root, arguments, javascript.read_runner, files)


def for_suite(setup: Setup) -> Job:
    return Job("jest", setup.root, (setup.program, *_ONCE), javascript.read_runner, whole=True)


TOOL = Tool("tests", javascript.SUFFIXES + javascript.COMPONENTS, find, for_files, for_suite, rank=2)
