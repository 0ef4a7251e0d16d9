"""conda, mamba and micromamba: the environment that environment.yml names, or one inside the project."""

import json
import os
import re
import shlex
from typing import Any

from hud.checks.environments import reading
from hud.checks.environments.reading import Activation, Manager
from hud.checks.model import Environment
from hud.checks.place import table

_MANIFEST = r"(?:(?:dev|test)[-_])?env(?:ironment)?(?:[-_.](?:dev|tests?))?\.ya?ml"
_USUAL_ROOTS = (
    "~/miniforge3",
    "~/mambaforge",
    "~/miniconda3",
    "~/anaconda3",
    "~/micromamba",
    "~/.local/share/mamba",
    "/opt/conda",
)
_USER_CONFIGS = (
    "~/.condarc",
    "~/.conda/.condarc",
    "~/.conda/condarc",
    "~/.config/conda/.condarc",
    "~/.mambarc",
)
_UNSET = "***unset***"  # what `conda env config vars unset` leaves


def manifests(folder: str) -> list[dict[str, Any]]:
    """Those for development first, as they have the tools."""
    names = [os.path.basename(path) for path in reading.children(folder)]
    names = [name for name in names if re.fullmatch(_MANIFEST, name)]
    names.sort(key=lambda name: not re.search("dev|test", name))
    # Other programs have files of these names too.
    names = [name for name in names if re.search(r"(?m)^dependencies *:", reading.text(folder, name))]
    return [reading.yaml(folder, name) for name in names]


def find(folder: str, _project: str, _tool: str) -> list[Environment] | None:
    described = manifests(folder)
    prefixes = [path for path in _inside(folder) if reading.is_conda(path)]
    if not described and not prefixes:
        return None
    for manifest in described:
        if name := manifest.get("name"):
            prefixes += _named(str(name))
        if prefix := manifest.get("prefix"):  # often from the machine of whoever exported the file
            prefixes.append(reading.resolved(os.path.expandvars(str(prefix)), folder))
    return [Environment(prefix, folder, "conda") for prefix in prefixes if reading.is_conda(prefix)]


def _inside(folder: str) -> list[str]:
    if reading.has(folder, "pyproject.toml", "setup.py", "requirements.txt") or manifests(folder):
        return reading.children(folder) + reading.children(os.path.join(folder, "envs"))
    return []


def _named(name: str) -> list[str]:
    """Only the first, as conda takes it. Several installations may each have one of that name."""
    if name == "base":
        candidates = _roots()
    else:
        active = [os.environ.get("CONDA_PREFIX", "")]
        by_conda = [os.path.join(folder, name) for folder in _folders_of_named()]
        registered = reading.lines(os.path.expanduser("~/.conda"), "environments.txt")
        # Another project's ./env is registered too, and has no name.
        named = [path for path in registered if os.path.basename(os.path.dirname(path)) == "envs"]
        candidates = [path for path in active + by_conda + named if os.path.basename(path) == name]
    return [prefix for prefix in candidates if reading.is_conda(prefix)][:1]


def _folders_of_named() -> list[str]:
    folders = []
    for variable in ("CONDA_ENVS_PATH", "CONDA_ENVS_DIRS"):
        folders += os.environ.get(variable, "").split(os.pathsep)
    roots = _roots()
    configs = [os.environ.get("CONDARC", ""), *map(os.path.expanduser, _USER_CONFIGS)]
    configs += [os.path.join(root, ".condarc") for root in roots]
    for path in configs:
        folders += reading.strings(reading.yaml(*os.path.split(path)).get("envs_dirs"))
    folders += [os.path.join(root, "envs") for root in roots]
    folders.append("~/.conda/envs")
    return [os.path.expanduser(os.path.expandvars(folder)) for folder in folders if folder]


def _roots() -> list[str]:
    """Where conda or one of its kin may be installed."""
    programs = [os.environ.get("CONDA_EXE", "")]
    programs += [os.path.join(folder, "conda") for folder in os.get_exec_path()]
    roots = [
        os.path.dirname(os.path.dirname(os.path.realpath(path))) for path in programs if os.path.isfile(path)
    ]
    roots.append(os.environ.get("MAMBA_ROOT_PREFIX", ""))
    roots += map(os.path.expanduser, _USUAL_ROOTS)
    return [root for root in roots if os.path.isdir(root)]


def activation(environment: Environment) -> Activation:
    """Packages bring variables and scripts, and the state file has those of environment.yml and the user."""
    prefix = environment.prefix
    variables: dict[str, Any] = {}
    for path in reading.children(os.path.join(prefix, "etc/conda/env_vars.d")):
        variables |= reading.document(*os.path.split(path), json.loads)
    variables |= table(reading.document(prefix, "conda-meta/state", json.loads), "env_vars")
    variables = {name: str(value) for name, value in variables.items() if value != _UNSET}
    variables |= {"CONDA_PREFIX": prefix, "CONDA_DEFAULT_ENV": os.path.basename(prefix), "VIRTUAL_ENV": ""}
    scripts = reading.children(os.path.join(prefix, "etc/conda/activate.d"))
    return Activation(variables, tuple(sourcing(path) for path in scripts if path.endswith(".sh")))


def sourcing(script: str) -> str:
    return f". {shlex.quote(script)}"


MANAGER = Manager("conda", "conda env update", find, activation)
