"""Poetry: `.venv`, or a folder in its cache that is named after the project's path."""

import os

from hud.checks.detect import locate
from hud.checks.environments import reading
from hud.checks.environments.reading import Manager
from hud.checks.model import Environment
from hud.checks.place import table


def find(folder: str, _project: str, _tool: str) -> list[Environment] | None:
    if not _is_poetrys(folder):
        return None
    prefixes = []
    in_project = _setting(folder, "virtualenvs", "in-project")
    if in_project is None or reading.is_true(in_project):
        prefixes.append(os.path.join(folder, ".venv"))
    creates = _setting(folder, "virtualenvs", "create")
    if creates is not None and not reading.is_true(creates):
        prefixes += _prefix_on_path()
    elif not any(map(os.path.isdir, prefixes)):
        prefixes = _in_shared_folder(folder)
    return [Environment(prefix, folder, "poetry") for prefix in prefixes]


def _is_poetrys(folder: str) -> bool:
    if not reading.has(folder, "pyproject.toml"):
        return False
    return reading.has(folder, "poetry.lock", "poetry.toml") or "poetry" in reading.tool_table(folder)


def _setting(folder: str, *keys: str) -> object:
    """From a variable, the project's poetry.toml or the user's config.toml. None if it is not set."""
    variable = "_".join(("poetry", *keys)).upper().replace("-", "_")
    if variable in os.environ:
        return os.environ[variable]
    users = os.environ.get("POETRY_CONFIG_DIR") or reading.user_folder("config", "pypoetry")
    *section, key = keys
    for config in (reading.toml(folder, "poetry.toml"), reading.toml(users, "config.toml")):
        if key in table(config, *section):
            return table(config, *section)[key]
    return None


def _prefix_on_path() -> list[str]:
    """Told to make no environment, as in a container, Poetry installs beside the Python that it finds."""
    python = locate("python", os.get_exec_path()) or locate("python3", os.get_exec_path())
    if python is None:
        return []
    return [os.path.dirname(os.path.dirname(python))]


def _in_shared_folder(folder: str) -> list[str]:
    """There is one for each version of Python, and `poetry env use` notes its choice in envs.toml."""
    shared = _shared_folder(folder)
    path_hash = reading.path_hash(folder)
    prefixes = [path for path in reading.children(shared) if f"-{path_hash}-py" in os.path.basename(path)]
    for name, choice in reading.toml(shared, "envs.toml").items():
        chosen = os.path.join(shared, f"{name}-py{table(choice).get('minor')}")
        if chosen in prefixes:
            return [chosen]
    return reading.last_installed_first(prefixes)


def _shared_folder(folder: str) -> str:
    cache = _setting(folder, "cache-dir") or reading.user_folder("cache", "pypoetry")
    data = (
        _setting(folder, "data-dir")
        or os.environ.get("POETRY_HOME")
        or reading.user_folder("data", "pypoetry")
    )
    path = str(_setting(folder, "virtualenvs", "path") or "{cache-dir}/virtualenvs")
    path = path.replace("{cache-dir}", str(cache)).replace("{data-dir}", str(data))
    return reading.resolved(path, folder)


MANAGER = Manager("Poetry", "poetry install", find)
