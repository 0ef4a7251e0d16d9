"""JavaScript test runners that are run directly: where a package uses one, and how its script calls it."""

import os
import re
from collections.abc import Sequence
from itertools import pairwise

from hud.checks import javascript, node_modules, package_json
from hud.checks.model import CONFIGURED, DECLARED, POSSIBLE, Found, Job, Setup, UnavailableError
from hud.checks.place import Place

_ASSIGNMENT = r"([A-Za-z_]\w*)=([^$`]*)"
# Words before the runner that do nothing for its tests.
_PLAIN_LAUNCHERS = (
    "cross-env",
    "env",
    "npx",
    "bun",
    "bunx",
    "pnpm",
    "yarn",
    "exec",
    "run",
    "node",
    "c8",
    "nyc",
)
_NODE_OPTION = r"--(experimental-[\w-]+|no-warnings|expose-gc|max.old.space.size=\d+)"
_MODES = ("run", "watch", "dev")
_SWITCHES = (
    "--run",
    "--dom",
    "--globals",
    "--no-file-parallelism",
    "--runInBand",
    "-i",
    "--coverage",
    "--ci",
)


def find(place: Place, name: str, configs: Sequence[str], shared: Sequence[str] = ()) -> Found | None:
    """The details are the words that a script runs it with. `shared` configs serve other tools too."""
    declaring = None
    for folder in place.folders:
        package = place.parsed(folder, package_json.NAME)
        call = call_in_scripts(place, folder, name)
        if call or place.has(folder, *configs) or name in package:
            return Found(folder, CONFIGURED, call)
        if package_json.test_script(place, folder):  # whose tests are written for something else
            break
        if place.has(folder, *shared) and package_json.declaring(place, folder, name):
            return Found(folder, DECLARED)
        if declaring is None and name in package_json.dependencies(package):
            declaring = folder  # which a config further up outranks
    if declaring:
        return Found(declaring, DECLARED)
    root = place.nearest([package_json.NAME])
    if root and not package_json.test_script(place, root):
        return Found(root, POSSIBLE)
    return None


def call_in_scripts(place: Place, folder: str, name: str) -> tuple[str, ...]:
    """`name` is one word, or a program and its subcommand."""
    scripts = package_json.reached_by_test(place, folder)
    by_name = package_json.scripts(place, folder)
    scripts.append(by_name.get("test:unit", ""))
    if by_name.get(name) in scripts:  # then `yarn jest` means that script, and not the program
        scripts.insert(0, by_name[name])
    for script in scripts:
        for words in package_json.commands(script) if name.split()[0] in script else ():
            if _position(words, name) is not None:
                return tuple(words)
    return ()


def _position(words: Sequence[str], name: str) -> int | None:
    program, *subcommand = name.split()
    for index, word in enumerate(words):
        is_program = os.path.basename(word) in (program, f"{program}.js", f"{program}.mjs")
        if is_program and list(words[index + 1 :][: len(subcommand)]) == subcommand:
            return index
    return None


def locate(name: str, found: Found, folder: str, project: str) -> Setup | None:
    """Without what its script does for it, a runner would fail tests that pass."""
    call = found.details
    position = _position(call, name) or 0
    launchers = [word for word in call[:position] if not re.fullmatch(f"{_ASSIGNMENT}|{_NODE_OPTION}", word)]
    arguments = call[position + len(name.split()) - 1 :]
    if any(word not in _PLAIN_LAUNCHERS for word in launchers) or _has_filter(arguments):
        raise UnavailableError(f"only the test script can run {name} as the project does")
    program, *_ = name.split()
    return node_modules.locate(program, program, found, folder, project)


def _has_filter(words: Sequence[str]) -> bool:
    """Whether the words name some of the tests. The others may need a browser or a server."""
    for previous, word in pairwise(words):
        is_value = previous.startswith("-") and "=" not in previous and previous not in _SWITCHES
        if not word.startswith("-") and not is_value and word not in (*_MODES, "."):
            return True
    return False


def options(setup: Setup, names: Sequence[str]) -> list[str]:
    """Those of the script's options, each as one word."""
    carried = []
    for word, following in pairwise((*setup.details, "-")):
        if word.partition("=")[0] not in names:
            continue
        stands_alone = "=" in word or word in _SWITCHES or following.startswith("-")
        carried.append(word if stands_alone else f"{word}={following}")
    return carried


def job(tool: str, setup: Setup, words: Sequence[str], files: tuple[str, ...] = ()) -> Job:
    """With no files, it is the whole suite."""
    arguments = (*setup.command, *words)
    plain = Job(tool, setup.root, arguments, javascript.parse_runner, files, not files, _variables(setup))
    return node_modules.prepared(plain, setup)


def _variables(setup: Setup) -> tuple[tuple[str, str], ...]:
    assignments = [re.fullmatch(_ASSIGNMENT, word) for word in setup.details]
    variables = {assignment[1]: assignment[2] for assignment in assignments if assignment}
    node_options = [word for word in setup.details if re.fullmatch(_NODE_OPTION, word)]
    if node_options:
        inherited = variables.get("NODE_OPTIONS", os.environ.get("NODE_OPTIONS", ""))
        variables["NODE_OPTIONS"] = " ".join([inherited, *node_options]).strip()
    return tuple(variables.items())
