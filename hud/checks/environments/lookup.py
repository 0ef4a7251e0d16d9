"""Which environment a folder's code belongs in, and how a program is run there."""

import os
from typing import NamedTuple

from hud.checks.environments import (
    conda,
    hatch,
    import_path,
    pdm,
    pipenv,
    pixi,
    poetry,
    reading,
    requirements,
    uv,
    venv,
)
from hud.checks.environments.reading import Activation, Manager
from hud.checks.model import Environment
from hud.checks.place import folders_up

# Where a folder has the files of several, the first that has made an environment is the one in use.
MANAGERS = {
    "uv": uv.MANAGER,
    "poetry": poetry.MANAGER,
    "pdm": pdm.MANAGER,
    "pipenv": pipenv.MANAGER,
    "pixi": pixi.MANAGER,
    "hatch": hatch.MANAGER,
    "venv": venv.MANAGER,
    "conda": conda.MANAGER,
}
_NEEDS_NO_PACKAGES = "ruff"
_IMPORTS_THE_CODE = "pytest"  # the others can be pointed at an environment from outside


class Home(NamedTuple):
    """Where a folder's code is meant to run."""

    manager: Manager
    environment: Environment | None  # None if it has not been made


def find(folder: str, project: str, tool: str) -> Home | None:
    """The nearest, and there one that has the tool. None if nothing says that the project has its own."""
    for above in folders_up(folder, project):
        if home := _of_folder(above, project, tool):
            return home
    return None


def _of_folder(folder: str, project: str, tool: str) -> Home | None:
    unmade = None
    without_tool = None
    for manager in MANAGERS.values():
        if manager is venv.MANAGER and without_tool:  # it is left over from before the manager
            continue
        candidates = manager.find(folder, project, tool)
        if candidates is None:
            continue
        unmade = unmade or Home(manager, None)
        for environment in candidates:
            if os.path.isfile(environment.program(tool)):
                return Home(manager, environment)
            if os.path.lexists(environment.program("python")):
                without_tool = without_tool or Home(manager, environment)
    if unmade and not without_tool:
        return unmade._replace(environment=_activated_for(folder, project))
    return without_tool


def _activated_for(folder: str, project: str) -> Environment | None:
    """An activated environment may be any project's. It counts only if it shows that it is this one's."""
    for variable, manager in (("VIRTUAL_ENV", "venv"), ("CONDA_PREFIX", "conda")):
        prefix = os.path.realpath(os.environ.get(variable) or os.devnull)
        belongs_to = [prefix, *import_path.source_folders(prefix), *reading.lines(prefix, ".project")]
        if os.path.isdir(prefix) and any(folder in folders_up(path, project) for path in belongs_to):
            return Environment(prefix, folder, manager)
    return None


def why_no_other_copy(name: str, home: Home, folder: str, project: str) -> str:
    """For a tool that the environment lacks. Empty if one from elsewhere will do."""
    manager, environment = home
    if environment is None:
        if name == _NEEDS_NO_PACKAGES and not _depends_on(name, folder, project):
            return ""
        missing = f"the project's {manager.title} environment was not found"
        return f"{name} did not run: {missing}; run `{manager.sync}`"
    if name == _IMPORTS_THE_CODE:
        can_borrow = _sees_system_packages(environment)
    else:
        can_borrow = environment.manager == "venv" or not _depends_on(name, folder, project)
    if can_borrow:
        return ""
    return f"{name} is not installed in the project's {manager.title} environment, {environment.prefix}"


def _depends_on(name: str, folder: str, project: str) -> bool:
    """Then it has chosen a version, and another may find other faults."""
    return any(
        each.name == name for above in folders_up(folder, project) for each in requirements.declared(above)
    )


def _sees_system_packages(environment: Environment) -> bool:
    settings = [line.replace(" ", "").lower() for line in reading.lines(environment.prefix, "pyvenv.cfg")]
    return "include-system-site-packages=true" in settings


def activation(environment: Environment) -> Activation:
    """Replaces what another, activated environment has set."""
    own = Activation({"VIRTUAL_ENV": environment.prefix})
    if reading.is_conda(environment.prefix):  # also where another manager installs into it
        own = conda.activation(environment)
    of_manager = MANAGERS[environment.manager].activation
    if of_manager is None:
        return own
    added = of_manager(environment)
    return Activation(own.variables | added.variables, added.commands or own.commands)
