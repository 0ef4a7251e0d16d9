"""The jobs for the user's own `[[checks.commands]]`."""

import os
from collections.abc import Sequence

from hud.base.errors import ConfigError
from hud.checks import parsing
from hud.checks.model import Job, batches, operands
from hud.checks.settings import FILES, Command


def jobs_of(command: Command, project: str, changed: Sequence[str]) -> list[Job]:
    if command.is_suite:
        return _for_suite(command, project, changed)
    return _for_files(command, project, changed)


def _for_files(command: Command, project: str, changed: Sequence[str]) -> list[Job]:
    files = _matching(command, project, changed)
    if not files:
        return []
    if FILES not in command.run:
        return [_job(command, project)._replace(files=tuple(files), whole_project=True)]
    jobs = []
    for batch in batches(files):
        arguments = _with_files(command, operands(batch, project))
        jobs.append(_job(command, project)._replace(arguments=arguments, files=batch))
    return jobs


def _for_suite(command: Command, project: str, changed: Sequence[str]) -> list[Job]:
    if command.patterns and not _matching(command, project, changed):
        return []
    return [_job(command, project)._replace(whole_project=True)]


def _job(command: Command, project: str) -> Job:
    program = os.path.basename(command.run[0])
    return Job(program, project, tuple(command.run), parsing.by_exit_code)


def _with_files(command: Command, names: list[str]) -> tuple[str, ...]:
    arguments = []
    for word in command.run:
        if word == FILES:
            arguments += names
        else:
            arguments.append(word)
    return tuple(arguments)


def _matching(command: Command, project: str, files: Sequence[str]) -> list[str]:
    if not command.patterns:
        return list(files)
    from pathspec import GitIgnoreSpec  # only a project with commands of its own pays for it

    try:
        patterns = GitIgnoreSpec.from_lines(command.patterns)
    except ValueError as error:
        raise ConfigError(f"checks.commands: {error}; write patterns as in .gitignore") from None
    return [path for path in files if patterns.match_file(os.path.relpath(path, project))]
