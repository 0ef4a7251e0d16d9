"""What a type checker finds in the project as it would be without an edit."""

import os
import shutil
import time
from contextlib import suppress

from hud.base import git
from hud.checks import detect, execute, listing, memory, plan
from hud.checks.model import Finding, Job
from hud.checks.place import folders_up


def errors(job: Job, project: str, deadline: float) -> list[Finding] | None:
    """Check a copy of the package in which the edited files are as last committed. None if that fails."""
    if not job.setup or not (committed := _committed(job.files, project, deadline)):
        return None
    top = memory.path(project, "before", job.root, *job.arguments)

    def copied(path: str) -> str:
        return os.path.normpath(os.path.join(top, os.path.relpath(path, project)))

    try:
        shutil.rmtree(top, ignore_errors=True)
        _mirror(job, project, top, committed, deadline)
        setup = job.setup._replace(root=copied(job.root))
        jobs = plan.jobs_of(job.tool, setup, list(map(copied, job.files)))
        readings = [execute.run(other, top, deadline).reading for other in jobs]
    except OSError:
        return None
    finally:
        shutil.rmtree(top, ignore_errors=True)
    statuses = {reading.status for reading in readings} - {"skipped"}
    if not statuses or not statuses <= {"passed", "failed"}:
        return None
    return [
        Finding(finding.text.replace(top, project), finding.path.replace(top, project, 1))
        for reading in readings
        for finding in reading.findings
    ]


def _committed(files: tuple[str, ...], project: str, deadline: float) -> dict[str, bytes]:
    """The last committed content of those that have another now."""
    contents = {}
    for path in files:
        with suppress(git.GitError, OSError), open(path, "rb") as file:
            name, left = os.path.relpath(path, project), deadline - time.monotonic()
            if (
                left > 0
                and (old := git.read(project, "cat-file", "blob", f"HEAD:{name}", timeout=left))
                != file.read()
            ):
                contents[path] = old
    return contents


def _mirror(job: Job, project: str, top: str, replaced: dict[str, bytes], deadline: float) -> None:
    """Sources are copied, because tools follow links to a file's real place. All else is linked."""
    paths = [os.path.join(job.root, name.rstrip("/")) for name in listing.sources(job.root)]
    to_copy = {
        path for path in paths if path.endswith(detect.tool(job.tool).suffixes) and os.path.isfile(path)
    }
    paths += [os.path.join(job.root, name.rstrip("/")) for name in listing.ignored(job.root)]
    paths += [
        os.path.join(above, name) for above in folders_up(job.root, project)[1:] for name in os.listdir(above)
    ]
    targets = {path: os.path.join(top, os.path.relpath(path, project)) for path in paths}
    # Every folder comes before any link, so that nothing can be written through one into the project.
    os.mkdir(top, 0o700)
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
