"""Bun's own test runner. The related tests are those that import an edited file themselves."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress

from hud.checks import javascript, listing, package_json, runners
from hud.checks.model import CONFIGURED, FALLBACK, Found, Job, Setup, Tool, operands
from hud.checks.place import Place

_SIGNS = ("bunfig.toml", "bun.lock", "bun.lockb")
_CARRIED = ("--preload", "--timeout", "--env-file", "--conditions")
_TEST_FILE = r"[._](test|spec)\.[cm]?[jt]sx?$"
_RELATIVE_IMPORT = r"""["'](\.\.?(?:/[^"'\n]*)?)["']"""


def find(place: Place) -> Found | None:
    for folder in place.folders:
        if call := runners.call_in_scripts(place, folder, "bun test"):
            return Found(folder, CONFIGURED, call)
        if package_json.test_script(place, folder):
            return None
        if place.has(folder, *_SIGNS):
            return Found(folder, FALLBACK)
    return None


def locate(found: Found, folder: str, project: str) -> Setup | None:
    setup = runners.locate("bun test", found, folder, project)
    if setup is None or (not setup.asked_for and not _tests(setup)):
        return None
    return setup


def _tests(setup: Setup) -> dict[str, str]:
    """Each one's text. Unless a script says that they are Bun's, they have to say so themselves."""
    texts = {}
    for name in listing.sources(setup.root):
        path = os.path.join(setup.root, name)
        if re.search(_TEST_FILE, name) and os.path.isfile(path):
            with suppress(OSError), open(path, errors="replace") as file:
                texts[path] = file.read()
    return {path: text for path, text in texts.items() if setup.asked_for or "bun:test" in text}


def for_files(setup: Setup, files: tuple[str, ...]) -> Iterator[Job]:
    edited = {_module(path) for path in files}
    related = []
    for path, text in _tests(setup).items():
        imports = [os.path.join(os.path.dirname(path), name) for name in re.findall(_RELATIVE_IMPORT, text)]
        if not edited.isdisjoint(map(_module, [path, *imports])):
            related.append(path)
    if related:
        yield _job(setup, related, files)


def _module(path: str) -> str:
    """The same for every way to import a file."""
    return re.sub(r"(/index)?(\.[cm]?[jt]sx?)?$", "", os.path.normpath(path))


def for_suite(setup: Setup) -> Job:
    return _job(setup, [] if setup.asked_for else list(_tests(setup)))


def _job(setup: Setup, tests: list[str], files: tuple[str, ...] = ()) -> Job:
    words = ["test", "--no-install", *runners.options(setup, _CARRIED), *operands(tests, setup.root)]
    return runners.job("bun-test", setup, words, files)


TOOL = Tool(
    "tests", javascript.SUFFIXES, find, for_files, for_suite, lambda _: ("bun",), rank=3, locate=locate
)
