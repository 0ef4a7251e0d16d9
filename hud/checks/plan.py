"""Changed files in, the runs that a hook should make out."""

import os
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from hud.base.errors import ConfigError
from hud.checks import detect, reading
from hud.checks.model import Job, Setup
from hud.checks.settings import KINDS, Command, Settings

FILES = "{files}"  # in a command of the user's own
_BATCH = 500  # files to a command line
_NOT_FOUND = {"lint": "no linter", "types": "no type checker", "tests": "no test runner"}


class Plan(NamedTuple):
    jobs: list[Job]
    gap: str  # why there is no job, or why a part of the project is left unchecked


def inside(project: str, cwd: str, paths: Iterable[str]) -> list[str]:
    """The real paths of those that lie in the project."""
    real = (
        os.path.realpath(os.path.join(cwd, os.path.expanduser(path))) for path in paths if "\0" not in path
    )
    return [path for path in dict.fromkeys(real) if path.startswith(os.path.join(project, ""))]


def for_files(hook: str, project: str, files: Sequence[str], settings: Settings) -> Plan:
    check, enabled = KINDS[hook], _enabled(settings)
    groups: dict[tuple[str, Setup], list[str]] = {}
    gap = ""
    for (folder, suffix), alike in _by_folder_and_suffix(files).items():

        def wanted(name: str, suffix: str = suffix) -> bool:
            tool = detect.tool(name)
            return (
                name in enabled and tool.check == check and suffix in tool.suffixes and bool(tool.for_files)
            )

        chosen, missing = detect.choose(folder, project, wanted)
        gap = gap or missing
        for pair in chosen.items():
            groups.setdefault(pair, []).extend(alike)
    jobs = [job for (name, setup), group in groups.items() for job in jobs_of(name, setup, group)]
    for command in settings.commands:
        # A test command that takes no files is the whole suite, which waits for the end of the turn.
        if command.check == check and (FILES in command.run or check != "tests"):
            jobs += _own_jobs(command, project, _matching(command, project, files))
    if not jobs and not gap:
        gap = f"{_NOT_FOUND[check]} was found for the changed files"
        if groups:
            gap = (
                "no related tests were found"
                if check == "tests"
                else f"{next(iter(groups))[0]} does not apply"
            )
    return Plan(jobs, gap)


def jobs_of(name: str, setup: Setup, files: Sequence[str]) -> list[Job]:
    make = detect.tool(name).for_files
    if make is None:
        return []
    jobs = list(make(setup, tuple(files)))
    if len(files) > _BATCH and not any(job.whole for job in jobs):
        jobs = [job for batch in _batches(files) for job in make(setup, batch)]
    return [job._replace(setup=setup) for job in jobs]


def for_suite(project: str, files: Sequence[str], settings: Settings) -> Plan:
    """The suite of each package that holds a changed file, then those at the top of the project."""
    own = [command for command in settings.commands if command.check == "tests" and FILES not in command.run]
    jobs, gap = _detected_suites(project, files, settings) if all(c.patterns for c in own) else ([], "")
    for command in own:
        if not command.patterns or _matching(command, project, files):
            jobs.append(_own_job(command, project, command.run)._replace(whole=True))
    return Plan(jobs, gap or ("" if jobs else "no test suite was found"))


def _detected_suites(project: str, files: Sequence[str], settings: Settings) -> Plan:
    folders = sorted({project, *map(os.path.dirname, files)}, key=lambda path: (-len(path), path))
    in_use = {name for folder in folders for part in detect.detect(folder, project) for name in part}
    names = [name for name in _enabled(settings) if name in in_use]  # the others need not be loaded
    runners = {name: make for name in names if (make := detect.tool(name).for_suite)}
    jobs: list[Job] = []
    gap = ""
    for language in _languages(list(runners)):
        roots: list[str] = []
        for folder in folders:
            chosen, missing = detect.choose(folder, project, language.__contains__)
            gap = gap or ("" if chosen else missing)
            for name, setup in chosen.items():
                # A runner that is merely installed at the top would trip over the packages' own set-ups.
                above = any(root.startswith(os.path.join(setup.root, "")) for root in roots)
                if setup.root not in roots and (setup.asked_for or not above):
                    roots.append(setup.root)
                    jobs.append(runners[name](setup))
    return Plan(sorted(jobs, key=lambda job: -len(job.root)), gap)


def _enabled(settings: Settings) -> list[str]:
    names, disabled = detect.tool_names(), [name.lower() for name in settings.disable]
    if unknown := next((name for name in disabled if name not in names), None):
        raise ConfigError(f"checks.disable names {unknown!r}; valid values: {', '.join(names)}")
    return [name for name in names if name not in disabled]


def _languages(runners: list[str]) -> list[list[str]]:
    """Runners that take the same kind of file stand in for each other."""
    groups: dict[str, list[str]] = {}
    for name in runners:
        groups.setdefault(detect.tool(name).suffixes[0], []).append(name)
    return list(groups.values())


def _by_folder_and_suffix(files: Iterable[str]) -> dict[tuple[str, str], list[str]]:
    groups: dict[tuple[str, str], list[str]] = {}
    for path in files:
        groups.setdefault((os.path.dirname(path), os.path.splitext(path)[1]), []).append(path)
    return groups


def _batches(files: Sequence[str]) -> Iterator[tuple[str, ...]]:
    return (tuple(files[start : start + _BATCH]) for start in range(0, len(files), _BATCH))


def _matching(command: Command, project: str, files: Sequence[str]) -> list[str]:
    if not command.patterns:
        return list(files)
    from pathspec import GitIgnoreSpec  # only a project with commands of its own pays for it

    try:
        patterns = GitIgnoreSpec.from_lines(command.patterns)
    except ValueError as error:
        raise ConfigError(f"checks.commands: {error}; write patterns as in .gitignore") from None
    return [path for path in files if patterns.match_file(os.path.relpath(path, project))]


def _own_jobs(command: Command, project: str, files: list[str]) -> Iterator[Job]:
    if FILES in command.run:
        for batch in _batches(files):
            names = reading.operands(batch, project)
            arguments = [word for part in command.run for word in (names if part == FILES else [part])]
            yield _own_job(command, project, arguments)._replace(files=batch)
    elif files:
        yield _own_job(command, project, command.run)._replace(files=tuple(files), whole=True)


def _own_job(command: Command, project: str, arguments: Sequence[str]) -> Job:
    return Job(os.path.basename(command.run[0]), project, tuple(arguments), reading.by_exit_code)
