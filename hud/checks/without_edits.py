"""What a type checker finds in the project as it would be without an edit."""

import os
import shutil
import time
from contextlib import suppress

from hud.base import git
from hud.checks import detect, execute, listing, memory, plan
from hud.checks.model import Finding, Job, ToolOutput
from hud.checks.place import folders_up


def errors(job: Job, project: str, deadline: float) -> list[Finding] | None:
    """Check a copy of the package in which the edited files are as last committed. None if that fails."""
    if not job.setup:
        return None
    committed = _committed_versions(job.files, project, deadline)
    if not committed:
        return None
    copy = memory.path(project, "before", job.root, *job.arguments)
    try:
        shutil.rmtree(copy, ignore_errors=True)
        _mirror(job, project, copy, committed, deadline)
        setup = job.setup._replace(root=_in_copy(job.root, project, copy), copy=copy)
        files = [_in_copy(path, project, copy) for path in job.files]
        outputs = [execute.run(each, copy, deadline).output for each in plan.jobs_of(job.tool, setup, files)]
    except OSError:
        return None
    finally:
        shutil.rmtree(copy, ignore_errors=True)
    if not _are_conclusive(outputs):
        return None
    return [_as_in_project(finding, project, copy) for output in outputs for finding in output.findings]


def _are_conclusive(outputs: list[ToolOutput]) -> bool:
    ran = [output for output in outputs if output.status != "skipped"]
    return bool(ran) and all(output.has_verdict for output in ran)


def _in_copy(path: str, project: str, copy: str) -> str:
    return os.path.normpath(os.path.join(copy, os.path.relpath(path, project)))


def _as_in_project(finding: Finding, project: str, copy: str) -> Finding:
    return Finding(finding.text.replace(copy, project), finding.path.replace(copy, project, 1))


def _committed_versions(files: tuple[str, ...], project: str, deadline: float) -> dict[str, bytes]:
    """The last committed content of those that have another now."""
    contents = {}
    for path in files:
        seconds_left = deadline - time.monotonic()
        if seconds_left <= 0:
            break
        name = os.path.relpath(path, project)
        with suppress(git.GitError, OSError), open(path, "rb") as file:
            committed = git.read(project, "cat-file", "blob", f"HEAD:{name}", timeout=seconds_left)
            if committed != file.read():
                contents[path] = committed
    return contents


def _mirror(job: Job, project: str, copy: str, replaced: dict[str, bytes], deadline: float) -> None:
    """Sources are copied, because tools follow links to a file's real place. All else is linked."""
    sources = _absolute(job.root, listing.sources(job.root))
    suffixes = detect.tool(job.tool).suffixes
    to_copy = {path for path in sources if path.endswith(suffixes) and os.path.isfile(path)}
    paths = sources + _surroundings(job.root, project)
    targets = {path: _in_copy(path, project, copy) for path in paths}
    # Every folder comes before any link, so that nothing can be written through one into the project.
    os.mkdir(copy, 0o700)
    for folder in set(map(os.path.dirname, targets.values())):
        os.makedirs(folder, exist_ok=True)
    for path, target in targets.items():
        if time.monotonic() > deadline:
            raise TimeoutError
        if path in replaced:
            with open(target, "xb") as file:
                file.write(replaced[path])
        elif path in to_copy:
            shutil.copy2(path, target)
        elif os.path.basename(path) != ".git" and not os.path.isdir(target):
            os.symlink(path, target)


def _surroundings(package: str, project: str) -> list[str]:
    """What the package ignores, and all that lies in the folders above it."""
    paths = _absolute(package, listing.ignored(package))
    _, *folders_above = folders_up(package, project)
    for folder in folders_above:
        paths += _absolute(folder, os.listdir(folder))
    return paths


def _absolute(folder: str, names: list[str]) -> list[str]:
    return [os.path.join(folder, name.rstrip("/")) for name in names]
