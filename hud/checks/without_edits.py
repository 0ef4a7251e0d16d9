"""What a tool finds in the project as it would be without some edits. It runs on a temporary copy."""

import os
import shutil
import time
from collections.abc import Iterable, Mapping
from contextlib import suppress

from hud.base import files, git, secret_paths
from hud.base.errors import HudError
from hud.checks import detect, execute, listing, memory, plan
from hud.checks.model import Finding, Job, Setup, ToolOutput
from hud.checks.place import folders_up

_GIT_SECONDS = 10  # for all the files of a job
_LARGEST_COPIED = 1 << 20  # of the files that are no source code
_DEPENDENCIES = ("node_modules", ".yarn", ".venv", "venv", ".pixi", "vendor")
_BUILD_FOLDERS = ("CARGO_TARGET_DIR", "CARGO_BUILD_BUILD_DIR")  # which the user's settings may share


def run(job: Job, project: str, versions: Mapping[str, bytes | None], deadline: float) -> ToolOutput | None:
    """With those versions of some files, None being no file. None if that can't be tried."""
    # A script or a command of the user's own may do anything, such as build into the dependencies' folder.
    if job.setup is None or detect.tool(job.setup.name).for_files is None:
        return None
    names = [path for path in job.files if versions.get(path, b"") is not None]
    if job.files and not names:
        return ToolOutput("passed")
    copy = memory.path(project, "before", job.setup.name)  # so the next run removes one that a kill has left
    lock = memory.path(project, "lock", "before", job.setup.name)
    try:
        with files.locked(lock, max(0, deadline - time.monotonic())):
            try:
                shutil.rmtree(copy, ignore_errors=True)
                _mirror(job.setup, project, copy, versions, deadline)
                jobs = _jobs_in_copy(job.setup, names, copy)
                outputs = [execute.run(each, copy, deadline).output for each in jobs]
            finally:
                shutil.rmtree(copy, ignore_errors=True)
    except (HudError, OSError):
        return None
    return _combined(outputs, project, copy)


def committed_versions(paths: Iterable[str], project: str) -> dict[str, bytes | None]:
    """The last committed content of those that have another now."""
    deadline = time.monotonic() + _GIT_SECONDS
    contents: dict[str, bytes | None] = {}
    for path in paths:
        seconds_left = deadline - time.monotonic()
        if seconds_left <= 0:
            break
        name = os.path.relpath(path, project)
        with suppress(git.GitError, OSError), open(path, "rb") as file:
            committed = git.read(project, "cat-file", "blob", f"HEAD:{name}", timeout=seconds_left)
            if committed != file.read():
                contents[path] = committed
    return contents


def _jobs_in_copy(setup: Setup, paths: list[str], copy: str) -> list[Job]:
    """With no paths, the suite."""
    project = setup.project
    setup = setup._replace(root=_in_copy(setup.root, project, copy), copy=copy)
    if environment := setup.environment:
        moved = environment._replace(folder=_in_copy(environment.folder, project, copy))
        setup = setup._replace(environment=moved)
    tool = detect.tool(setup.name)
    if tool.for_suite and not paths:
        jobs = [tool.for_suite(setup)._replace(setup=setup)]
    else:
        jobs = plan.jobs_of(setup.name, setup, [_in_copy(path, project, copy) for path in paths])
    if tool.check != "tests":
        return jobs
    apart = tuple((name, os.path.join(copy, ".hud-build")) for name in _BUILD_FOLDERS)
    return [job._replace(env=job.env + apart) for job in jobs]


def _combined(outputs: list[ToolOutput], project: str, copy: str) -> ToolOutput | None:
    ran = [output for output in outputs if output.status != "skipped"]
    if not ran or not all(output.has_verdict for output in ran):
        return None
    worst = next((output for output in ran if output.status == "failed"), ran[0])
    findings = [_as_in_project(finding, project, copy) for output in ran for finding in output.findings]
    return worst._replace(findings=tuple(findings))


def _in_copy(path: str, project: str, copy: str) -> str:
    return os.path.normpath(os.path.join(copy, os.path.relpath(path, project)))


def _as_in_project(finding: Finding, project: str, copy: str) -> Finding:
    return finding._replace(
        text=finding.text.replace(copy, project), path=finding.path.replace(copy, project, 1)
    )


def _mirror(
    setup: Setup, project: str, copy: str, versions: Mapping[str, bytes | None], deadline: float
) -> None:
    """Sources are copied, because tools follow links to a file's real place. Most else is linked."""
    tool = detect.tool(setup.name)
    sources = _absolute(setup.root, listing.sources(setup.root))
    ignored = _absolute(setup.root, listing.ignored(setup.root))
    to_copy = {path for path in sources if path.endswith(tool.suffixes) and os.path.isfile(path)}
    if tool.check == "tests":  # they write files, and what the old code writes must not reach the project
        to_copy.update(_small_and_not_secret(sources + ignored, project))
        ignored = [
            path for path in ignored if os.path.isfile(path) or os.path.basename(path) in _DEPENDENCIES
        ]
    deleted = [path for path in versions if setup.root in folders_up(path, project)]
    paths = sources + ignored + deleted + _surroundings(setup.root, project)
    targets = {path: _in_copy(path, project, copy) for path in paths if versions.get(path, b"") is not None}
    # Every folder comes before any link, so that nothing can be written through one into the project.
    os.mkdir(copy, 0o700)
    for folder in set(map(os.path.dirname, targets.values())):
        os.makedirs(folder, exist_ok=True)
    for path, target in targets.items():
        if time.monotonic() > deadline:
            raise TimeoutError
        content = versions.get(path)
        if content is not None:
            with open(target, "xb") as file:
                file.write(content)
            with suppress(FileNotFoundError):
                shutil.copymode(path, target)
        elif path in to_copy:
            shutil.copy(path, target)  # with a new time, or cargo would reuse what an earlier copy built
        elif os.path.basename(path) != ".git" and os.path.lexists(path) and not os.path.isdir(target):
            os.symlink(path, target)


def _small_and_not_secret(paths: list[str], project: str) -> list[str]:
    secrets = secret_paths.in_force(project)
    small = [path for path in paths if os.path.isfile(path) and os.path.getsize(path) <= _LARGEST_COPIED]
    return [path for path in small if not secrets.holds(path)]


def _surroundings(package: str, project: str) -> list[str]:
    """All that lies in the folders above it."""
    _, *folders_above = folders_up(package, project)
    return [path for folder in folders_above for path in _absolute(folder, os.listdir(folder))]


def _absolute(folder: str, names: list[str]) -> list[str]:
    return [os.path.join(folder, name.rstrip("/")) for name in names]
