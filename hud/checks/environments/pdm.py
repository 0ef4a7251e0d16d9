"""PDM: the interpreter that it has noted in `.pdm-python`, or else an environment that it would reuse."""

import os

from hud.checks.environments import reading
from hud.checks.environments.reading import Manager
from hud.checks.model import Environment
from hud.checks.place import table

_NOTE = ".pdm-python"


def find(folder: str, _project: str, _tool: str) -> list[Environment] | None:
    if not reading.has(folder, _NOTE, "pdm.lock", "pdm.toml"):
        return None
    prefixes = _chosen(folder) or _reusable(folder)
    return [Environment(prefix, folder, "pdm") for prefix in prefixes]


def _chosen(folder: str) -> list[str]:
    python = os.environ.get("PDM_PYTHON") or reading.text(folder, _NOTE).strip()
    if not python or reading.is_true(os.environ.get("PDM_IGNORE_SAVED_PYTHON")):
        return []
    prefix = os.path.dirname(os.path.dirname(reading.resolved(python, folder)))
    # With any other interpreter the packages are in __pypackages__, and not beside it.
    if reading.has(prefix, "pyvenv.cfg", "conda-meta/history"):
        return [prefix]
    return []


def _reusable(folder: str) -> list[str]:
    in_project = [os.path.join(folder, name) for name in (".venv", "venv", "env")]
    start = f"{os.path.basename(folder)}-{reading.path_hash(folder, 'md5')}-"
    shared = [path for path in reading.children(_shared_folder()) if os.path.basename(path).startswith(start)]
    return in_project + reading.last_installed_first(shared)


def _shared_folder() -> str:
    usual = os.path.join(reading.user_folder("config", "pdm"), "config.toml")
    config = reading.toml(*os.path.split(os.environ.get("PDM_CONFIG_FILE") or usual))
    location = table(config, "venv").get("location")
    if location:
        return os.path.expanduser(str(location))
    return os.path.join(reading.user_folder("data", "pdm"), "venvs")


MANAGER = Manager("PDM", "pdm install", find)
