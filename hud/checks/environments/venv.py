"""A plain virtual environment in the project."""

import os

from hud.checks.environments import reading
from hud.checks.environments.reading import Manager
from hud.checks.model import Environment


def find(folder: str, _project: str, tool: str) -> list[Environment] | None:
    prefixes = [os.path.join(folder, name) for name in (".venv", "venv")]
    prefixes += [
        os.path.join(folder, name) for name in ("env", ".env") if reading.has(folder, f"{name}/pyvenv.cfg")
    ]
    environments = [
        Environment(prefix, folder, "venv") for prefix in prefixes if not reading.is_conda(prefix)
    ]
    present = [
        each for each in environments if any(os.path.lexists(each.program(name)) for name in ("python", tool))
    ]
    return present or None


MANAGER = Manager("virtual", "pip install", find)
