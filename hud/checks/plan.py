"""Changed files in, the runs that a hook should make out."""

import os
from collections.abc import Iterable, Sequence
from functools import partial
from typing import NamedTuple

from hud.base import repository
from hud.base.errors import ConfigError
from hud.checks import detect
from hud.checks.model import BATCH_FILES, Job, Setup, UnavailableError, batches
from hud.checks.settings import KINDS, Command, Kind, Settings

_NOT_FOUND = {"lint": "no linter", "types": "no type checker", "tests": "no test runner"}


class Plan(NamedTuple):
    jobs: list[Job]
    why_unchecked: str  # why there is no job, or why a part of the project is left out


def inside(project: str, cwd: str, paths: Iterable[str]) -> list[str]:
    """The real paths of those that lie in the project, and not in a linked worktree inside it."""
    absolute = [os.path.join(cwd, os.path.expanduser(path)) for path in paths if "\0" not in path]
    distinct = dict.fromkeys(os.path.realpath(path) for path in absolute)
    below = [path for path in distinct if _is_below(path, project)]
    return [path for path in below if not repository.in_worktree_below(path, project)]


def for_files(hook: str, project: str, files: Sequence[str], settings: Settings) -> Plan:
    kind = KINDS[hook]
    enabled = _enabled_tools(settings)
    files_by_tool: dict[tuple[str, Setup], list[str]] = {}
    missing = ""
    for (folder, suffix), alike in _by_folder_and_suffix(files).items():
        choice = detect.choose(folder, project, partial(_checks_such_files, enabled, kind, suffix))
        missing = missing or choice.missing
        for name, setup in choice.tools.items():
            files_by_tool.setdefault((name, setup), []).extend(alike)

    jobs = []
    for (name, setup), its_files in files_by_tool.items():
        try:
            jobs += jobs_of(name, setup, its_files)
        except UnavailableError as reason:
            missing = missing or str(reason)
    commands = [command for command in settings.commands if command.check == kind and not command.is_suite]
    jobs += _own_jobs(commands, project, files)
    if jobs or missing:
        return Plan(jobs, missing)
    return Plan([], _why_no_job(kind, [name for name, _ in files_by_tool]))


def jobs_of(name: str, setup: Setup, files: Sequence[str]) -> list[Job]:
    make_jobs = detect.tool(name).for_files
    if make_jobs is None:
        return []
    jobs = list(make_jobs(setup, tuple(files)))
    if len(files) > BATCH_FILES and not any(job.whole_project for job in jobs):
        jobs = [job for batch in batches(files) for job in make_jobs(setup, batch)]
    return [job._replace(setup=setup) for job in jobs]


def for_suite(project: str, files: Sequence[str], settings: Settings) -> Plan:
    """The suite of each package that holds a changed file, then those at the top of the project."""
    own_suites = [command for command in settings.commands if command.is_suite]
    replaces_detection = any(not command.patterns for command in own_suites)
    jobs: list[Job] = []
    missing = ""
    if not replaces_detection:
        jobs, missing = _detected_suites(project, files, settings)
    jobs += _own_jobs(own_suites, project, files)
    if jobs or missing:
        return Plan(jobs, missing)
    return Plan([], "no test suite was found")


def _checks_such_files(enabled: list[str], kind: Kind, suffix: str, name: str) -> bool:
    tool = detect.tool(name)
    return name in enabled and tool.check == kind and suffix in tool.suffixes and tool.for_files is not None


def _own_jobs(commands: list[Command], project: str, files: Sequence[str]) -> list[Job]:
    if not commands:
        return []
    from hud.checks import own_commands  # only a project that has some pays for it

    return [job for command in commands for job in own_commands.jobs_of(command, project, files)]


def _why_no_job(kind: Kind, chosen_tools: list[str]) -> str:
    if not chosen_tools:
        return f"{_NOT_FOUND[kind]} was found for the changed files"
    if kind == "tests":
        return "no related tests were found"
    return f"{chosen_tools[0]} does not apply"


def _detected_suites(project: str, files: Sequence[str], settings: Settings) -> Plan:
    distinct = {project, *map(os.path.dirname, files)}
    folders = sorted(distinct, key=lambda path: (-len(path), path))  # the deepest first
    jobs = []
    missing = ""
    for runners in _runners_by_language(project, folders, settings):
        suites = _suites_of_one_language(project, folders, runners)
        jobs += suites.jobs
        missing = missing or suites.why_unchecked
    jobs.sort(key=lambda job: -len(job.root))
    return Plan(jobs, missing)


def _runners_by_language(project: str, folders: list[str], settings: Settings) -> list[list[str]]:
    """Runners that take the same kind of file stand in for each other."""
    in_use: set[str] = set()  # the others need not be loaded
    for folder in folders:
        detection = detect.detect(folder, project)
        in_use.update(detection.found, detection.faults)
    by_suffix: dict[str, list[str]] = {}
    for name in _enabled_tools(settings):
        if name in in_use and detect.tool(name).for_suite:
            main_suffix = detect.tool(name).suffixes[0]
            by_suffix.setdefault(main_suffix, []).append(name)
    return list(by_suffix.values())


def _suites_of_one_language(project: str, folders: list[str], runners: list[str]) -> Plan:
    jobs_by_root: dict[str, Job] = {}
    missing = ""
    for folder in folders:
        choice = detect.choose(folder, project, wanted=lambda name: name in runners)
        if not choice.tools:
            missing = missing or choice.missing
        for name, setup in choice.tools.items():
            make_job = detect.tool(name).for_suite
            if make_job and _adds_a_suite(setup, list(jobs_by_root)):
                jobs_by_root[setup.root] = make_job(setup)._replace(setup=setup)
    return Plan(list(jobs_by_root.values()), missing)


def _adds_a_suite(setup: Setup, planned_roots: list[str]) -> bool:
    if setup.root in planned_roots:
        return False
    # A runner that is merely installed at the top would trip over the packages' own set-ups.
    return setup.asked_for or not any(_is_below(root, setup.root) for root in planned_roots)


def _enabled_tools(settings: Settings) -> list[str]:
    names = detect.tool_names()
    disabled = [name.lower() for name in settings.disable]
    first_unknown = next((name for name in disabled if name not in names), None)
    if first_unknown:
        raise ConfigError(f"checks.disable names {first_unknown!r}; valid values: {', '.join(names)}")
    return [name for name in names if name not in disabled]


def _by_folder_and_suffix(files: Iterable[str]) -> dict[tuple[str, str], list[str]]:
    groups: dict[tuple[str, str], list[str]] = {}
    for path in files:
        folder = os.path.dirname(path)
        _, suffix = os.path.splitext(path)
        groups.setdefault((folder, suffix), []).append(path)
    return groups


def _is_below(path: str, folder: str) -> bool:
    return path.startswith(os.path.join(folder, ""))
