"""Hatch: several named environments for a project, as a rule in its data folder."""

import os
import re
import sys
from typing import Any

from hud.checks.environments import reading
from hud.checks.environments.reading import Activation, Manager
from hud.checks.model import Environment
from hud.checks.place import table

_INNERMOST_FIELD = r"\{(root|home|env|env_name|/|;)(?::([^{}]*))?\}"
_MAX_NESTING = 5
_INTERNAL = "hatch-"  # how the names of its own environments start, such as the one for `hatch test`


def find(folder: str, _project: str, tool: str) -> list[Environment] | None:
    if not reading.has(folder, "pyproject.toml", "hatch.toml"):
        return None
    defined = _definitions(folder)
    environments = _at_chosen_paths(folder, defined) + _in_storage(folder, defined)
    if not environments and not defined:  # many projects only build with it
        return None
    chosen = os.environ.get("HATCH_ENV") or os.environ.get("HATCH_ENV_ACTIVE", "")
    return reading.likeliest_first(environments, tool, chosen)


def _definitions(folder: str) -> dict[str, Any]:
    return table(reading.toml(folder, "hatch.toml"), "envs") or reading.tool_table(folder, "hatch", "envs")


def _option(defined: dict[str, Any], name: str, key: str) -> object:
    """An environment's own, or else its template's."""
    seen = set()
    while name not in seen:
        seen.add(name)
        options = table(defined, name)
        if key in options:
            return options[key]
        if options.get("detached") or name.startswith(_INTERNAL):
            break
        name = str(options.get("template", "default"))
    return None


def _defined_as(defined: dict[str, Any], name: str) -> str | None:
    """A matrix makes `test.py3.12` of `test`, and `py3.12` of `default`."""
    base, _, _variant = name.partition(".")
    if name in defined or name == "default":
        return name
    if base in defined or base.startswith(_INTERNAL):
        return base
    if "matrix" in table(defined, "default"):
        return "default"
    return None


def _at_chosen_paths(folder: str, defined: dict[str, Any]) -> list[Environment]:
    environments = []
    for name in defined:
        path = os.environ.get("HATCH_ENV_TYPE_VIRTUAL_PATH") or _option(defined, name, "path")
        if path:
            environments.append(Environment(reading.resolved(str(path), folder), folder, "hatch", name))
    return environments


def _in_storage(folder: str, defined: dict[str, Any]) -> list[Environment]:
    """The default one is named after the project."""
    storage = _storage_of_all(folder)
    if not os.path.isdir(storage):
        return []
    path_hash = reading.path_hash(folder.casefold() if sys.platform == "darwin" else folder)
    project_name = table(reading.toml(folder, "pyproject.toml"), "project").get("name")
    default = reading.normalized(str(project_name)) if project_name else f"{path_hash}-unmanaged"
    if storage == os.path.expanduser("~/.virtualenvs"):  # there, a name such as `test` may be anybody's
        prefixes = [os.path.join(storage, default)]
    elif storage.startswith(os.path.join(folder, "")):
        prefixes = reading.children(storage)
    else:
        prefixes = reading.children(os.path.join(storage, default, path_hash))
    environments = []
    for prefix in reading.last_installed_first(prefixes):
        name = os.path.basename(prefix)
        if name == default:
            name = "default"
        if _defined_as(defined, name):
            environments.append(Environment(prefix, folder, "hatch", name))
    return environments


def _storage_of_all(folder: str) -> str:
    usual = os.path.join(reading.user_folder("config", "hatch"), "config.toml")
    folders = table(reading.toml(*os.path.split(os.environ.get("HATCH_CONFIG") or usual)), "dirs")
    if chosen := table(folders, "env").get("virtual"):
        return reading.resolved(os.path.expandvars(str(chosen)), folder)
    data = os.environ.get("HATCH_DATA_DIR") or folders.get("data") or reading.user_folder("data", "hatch")
    return os.path.join(reading.resolved(os.path.expandvars(str(data)), folder), "env", "virtual")


def activation(environment: Environment) -> Activation:
    defined = _definitions(environment.folder)
    name = _defined_as(defined, environment.name) or "default"
    templates = table(_option(defined, name, "env-vars"))
    variables = {key: _formatted(str(template), environment) for key, template in templates.items()}
    return Activation(variables | {"HATCH_ENV_ACTIVE": environment.name})


def _formatted(template: str, environment: Environment) -> str:
    def value_of(field: re.Match[str]) -> str:
        name, modifiers = field[1], field[2] or ""
        if name == "env":
            variable, _, default = modifiers.partition(":")
            return os.environ.get(variable, default)
        if name in ("root", "home"):
            return _modified(environment.folder if name == "root" else os.path.expanduser("~"), modifiers)
        return {"env_name": environment.name, "/": os.sep, ";": os.pathsep}[name]

    for _ in range(_MAX_NESTING):
        template = re.sub(_INNERMOST_FIELD, value_of, template)
    return template


def _modified(path: str, modifiers: str) -> str:
    for _ in range(modifiers.count("parent")):
        path = os.path.dirname(path)
    if "uri" in modifiers:
        return "file://" + path.replace(" ", "%20")
    return path


MANAGER = Manager("Hatch", "hatch env create", find, activation)
