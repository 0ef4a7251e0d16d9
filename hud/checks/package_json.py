"""What a package.json says: its dependencies, and the commands that its scripts run."""

import re
import shlex
from fnmatch import fnmatchcase
from typing import Any

from hud.checks.place import Place, table

NAME = "package.json"
PLUG_AND_PLAY = ".pnp.cjs"  # Yarn's map of the packages, which it keeps in place of node_modules

_RUN_SEVERAL = ("npm-run-all", "npm-run-all2", "run-s", "run-p")
_CALLS = r"\b(?:npm|yarn|pnpm|bun) (?:run(?:-script)? )?([\w:.-]+)"


def dependencies(package: dict[str, Any]) -> list[str]:
    return [*table(package, "dependencies"), *table(package, "devDependencies")]


def declaring(place: Place, folder: str, dependency: str) -> str | None:
    """The nearest package, from `folder` up, that depends on it."""
    for above in place.folders_from(folder):
        if dependency in dependencies(place.parsed(above, NAME)):
            return above
    return None


def around(place: Place, folder: str) -> str:
    """The package that `folder` is part of, or else the folder itself."""
    return next((above for above in place.folders_from(folder) if place.has(above, NAME)), folder)


def scripts(place: Place, folder: str) -> dict[str, str]:
    entries = table(place.parsed(folder, NAME), "scripts").items()
    return {name: script for name, script in entries if isinstance(script, str)}


def any_script_runs(place: Place, folder: str, program: str) -> bool:
    return any(re.search(rf"(?<![\w-]){program}(?![\w-])", each) for each in scripts(place, folder).values())


def test_script(place: Place, folder: str) -> str:
    """Empty for none, and for the placeholder that `npm init` writes."""
    script = scripts(place, folder).get("test", "").strip()
    if script.startswith("echo") and "no test specified" in script.lower():
        return ""
    return script


def reached_by_test(place: Place, folder: str) -> list[str]:
    """The test script and those that it calls."""
    by_name = scripts(place, folder)
    names = ["pretest", "test", "posttest"]
    for name in names:  # which grows meanwhile
        for called in _called_by(by_name.get(name, ""), list(by_name)):
            if called not in names:
                names.append(called)
    return [by_name.get(name, "") for name in names]


def _called_by(script: str, names: list[str]) -> list[str]:
    called = re.findall(_CALLS, script)
    for program, *patterns in commands(script):
        if program in _RUN_SEVERAL:
            called += [name for name in names if any(fnmatchcase(name, each) for each in patterns)]
    return called


def commands(script: str) -> list[list[str]]:
    """The words of each of a script's commands. None at all if a quote is left open."""
    lexer = shlex.shlex(script, posix=True, punctuation_chars="&|;")
    lexer.whitespace_split = True
    found: list[list[str]] = [[]]
    try:
        for word in lexer:
            if word and not word.strip("&|;"):
                found.append([])
            else:
                found[-1].append(word)
    except ValueError:
        return []
    return [words for words in found if words]
