"""A plain virtual environment in the project."""

import os

from hud.checks.environments import reading
from hud.checks.environments.reading import Manager
from hud.checks.model import Environment


def find(folder: str, _project: str, tool: str) -> list[Environment] | None:
    names = [".venv", "venv"]
    names += [name for name in ("env", ".env") if reading.has(folder, f"{name}/pyvenv.cfg")]
    candidates = [Environment(os.path.join(folder, name), folder, "venv") for name in names]
    return [each for each in candidates if _is_one(each, tool)] or None


def _is_one(environment: Environment, tool: str) -> bool:
    if reading.is_conda(environment.prefix):
        return False
    return any(os.path.lexists(environment.program(name)) for name in ("python", tool))


MANAGER = Manager("virtual", "pip install", find)
