"""Pipenv: `.venv`, or a folder in WORKON_HOME that is named after the Pipfile's path."""

import os
import re
import shlex
from contextlib import suppress

from hud.checks.environments import reading
from hud.checks.environments.reading import Activation, Manager
from hud.checks.model import Environment

_ASSIGNMENT = r"(?:export +)?(\w+) *= *(.*)"


def find(folder: str, _project: str, _tool: str) -> list[Environment] | None:
    if not reading.has(folder, "Pipfile"):
        return None
    return [Environment(prefix, folder, "pipenv") for prefix in _prefixes(folder)]


def _prefixes(folder: str) -> list[str]:
    shared = _shared_folder()
    # Where `.venv` is a file, it holds a path or a name.
    named = reading.text(folder, ".venv").strip()
    if named:
        return [reading.resolved(named, folder if "/" in named else shared)]
    in_project = os.path.join(folder, ".venv")
    if reading.is_true(os.environ.get("PIPENV_VENV_IN_PROJECT")):
        return [in_project]
    if custom := os.environ.get("PIPENV_CUSTOM_VENV_NAME"):
        return [os.path.join(shared, custom), in_project]
    path_hash = reading.path_hash(os.path.join(folder, "Pipfile"))
    prefixes = [path for path in reading.children(shared) if f"-{path_hash}" in os.path.basename(path)]
    return [*reading.last_installed_first(prefixes), in_project]


def _shared_folder() -> str:
    data = os.environ.get("XDG_DATA_HOME") or "~/.local/share"  # on macOS too
    folder = os.environ.get("WORKON_HOME") or os.path.join(data, "virtualenvs")
    return os.path.expanduser(os.path.expandvars(folder))


def activation(environment: Environment) -> Activation:
    """`pipenv run` loads `.env`."""
    if reading.is_true(os.environ.get("PIPENV_DONT_LOAD_ENV")):
        return Activation({})
    path = reading.resolved(os.environ.get("PIPENV_DOTENV_LOCATION") or ".env", environment.folder)
    variables: dict[str, str] = {}

    def value_of(reference: re.Match[str]) -> str:
        return variables.get(reference[1]) or os.environ.get(reference[1], "")

    for line in reading.lines(*os.path.split(path)):
        if assignment := re.fullmatch(_ASSIGNMENT, line):
            variables[assignment[1]] = re.sub(r"\$\{(\w+)\}", value_of, _unquoted(assignment[2]))
    return Activation(variables)


def _unquoted(value: str) -> str:
    if value.startswith(("'", '"')):
        with suppress(ValueError):
            return shlex.split(value, comments=True)[0]
    without_comment, _, _ = value.partition(" #")
    return without_comment.strip()


MANAGER = Manager("Pipenv", "pipenv install --dev", find, activation)
