"""Finds a Python tool's program, and makes its jobs run in the project's environment."""

import os
from collections.abc import Callable

from hud import __version__
from hud.checks import detect, memory
from hud.checks.environments import reading
from hud.checks.environments.reading import Activation
from hud.checks.model import FALLBACK, Environment, Found, Job, Result, Setup, UnavailableError
from hud.checks.place import folders_up, signature

_DECISIVE_FILES = (
    "pyproject.toml",
    "uv.lock",
    "poetry.lock",
    "poetry.toml",
    "pdm.lock",
    ".pdm-python",
    "Pipfile",
    "pixi.toml",
    "hatch.toml",
    "environment.yml",
    "environment.yaml",
    ".venv/pyvenv.cfg",
    "venv/pyvenv.cfg",
)


def locate(name: str, found: Found, folder: str, project: str) -> Setup | None:
    """Raises UnavailableError where a copy from elsewhere would mislead."""
    setup = Setup("", found.root, project, found.details, own=True, asked_for=found.asked_for)
    if environment := _remembered(name, folder, project):
        return setup._replace(program=environment.program(name), environment=environment)
    from hud.checks.environments import lookup  # slow to load

    home = lookup.find(folder, project, name)
    environment = home.environment if home else None
    setup = setup._replace(environment=environment)
    if environment and os.access(environment.program(name), os.X_OK):
        _remember(environment, name, folder, project)
        return setup._replace(program=environment.program(name))
    if home and (reason := lookup.why_no_other_copy(name, home, folder, project)):
        if found.asked_for or (name == "pytest" and _has_tests(found.root)):
            raise UnavailableError(reason)
        return None
    if own := detect.locate(name, detect.own_folders(folder, project)):
        return setup._replace(program=own)
    on_path = detect.locate(name, os.get_exec_path())
    if on_path and (found.asked_for or found.evidence == FALLBACK):
        return setup._replace(program=on_path, own=False)
    return None


def _remembered(name: str, folder: str, project: str) -> Environment | None:
    stored = memory.recall(project, "environment", folder, name, __version__)
    if not stored or stored["circumstances"] != _circumstances(folder, project):
        return None
    environment = Environment(*stored["environment"])
    return environment if os.access(environment.program(name), os.X_OK) else None


def _remember(environment: Environment, name: str, folder: str, project: str) -> None:
    """Only what the project's own files decide. Other managers also go by the user's settings."""
    if _needs_no_manager(environment) and environment.prefix.startswith(os.path.join(project, "")):
        stored = {"environment": environment, "circumstances": _circumstances(folder, project)}
        memory.keep(stored, project, "environment", folder, name, __version__)


def _circumstances(folder: str, project: str) -> str:
    paths = [os.path.join(above, name) for above in folders_up(folder, project) for name in _DECISIVE_FILES]
    return memory.digest(
        os.environ.get("UV_PROJECT_ENVIRONMENT", ""), *(str(signature(path)) for path in paths)
    )


def _needs_no_manager(environment: Environment) -> bool:
    return environment.manager in ("uv", "venv") and not reading.is_conda(environment.prefix)


def _has_tests(root: str) -> bool:
    paths = [path for name in (".", "test", "tests") for path in reading.children(os.path.join(root, name))]
    return any(path.endswith(".py") and "test" in os.path.basename(path) for path in paths)


def in_environment(job: Job, setup: Setup) -> Job:
    """The job as the project's manager would run it. The job's own PYTHONPATH comes after what that sets."""
    job = job._replace(supervise=_supervise, fallback=job.fallback and in_environment(job.fallback, setup))
    if setup.environment is None:
        return job
    activation = _activation(setup.environment)
    folders = [os.path.dirname(setup.environment.program("python"))]
    folders += detect.own_folders(setup.root, setup.project) + os.get_exec_path()
    variables = {"PATH": os.pathsep.join(folders)} | activation.variables
    for name, value in job.env:
        if name == "PYTHONPATH" and name in variables:
            variables[name] += os.pathsep + value
        else:
            variables[name] = value
    shell = _shell(activation.commands) if activation.commands else ()
    return job._replace(arguments=(*shell, *job.arguments), env=tuple(variables.items()))


def _activation(environment: Environment) -> Activation:
    if _needs_no_manager(environment):
        return Activation({"VIRTUAL_ENV": environment.prefix})
    from hud.checks.environments import lookup

    return lookup.activation(environment)


def _shell(commands: tuple[str, ...]) -> tuple[str, ...]:
    """Runs the commands, silently and without our arguments, and then becomes the program that follows."""
    script = "\n".join(["hud_activate() {", *commands, "}", "hud_activate >/dev/null 2>&1", 'exec "$@"'])
    return (detect.locate("bash", os.get_exec_path()) or "/bin/sh", "-c", script, "hud")


def _supervise(_job: Job, run: Callable[[], Result]) -> Result:
    result = run()
    if result.output.status != "failed":
        return result
    from hud.checks.environments import outdated  # only a failure pays for it

    return outdated.excused(result)
