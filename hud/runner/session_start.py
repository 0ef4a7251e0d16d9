"""What the project was before a session changed it, so that the checks can tell whose a failure is."""

import os
import time
from contextlib import suppress

from hud.base.errors import HudError
from hud.base.request import Request
from hud.checks import memory
from hud.checks.model import Job
from hud.checks.repeats import Start, Versions


def note(request: Request) -> None:
    """Checkpoints know only how the latest turn began, so the first check of a session keeps that."""
    if memory.recall(request.project, "start", request.session):
        return
    from hud import checkpoints

    with suppress(HudError, OSError):
        tree = checkpoints.first_tree_of_turn(request.project, request.session)
        memory.keep({"at": time.time(), "tree": tree}, request.project, "start", request.session)


def find(request: Request) -> Start:
    from hud import checkpoints

    project = request.project
    noted = memory.recall(project, "start", request.session) or {"at": 0, "tree": ""}
    at = 0.0
    tree = noted["tree"]
    with suppress(HudError, OSError):
        others = checkpoints.last_change_by_others(project, request.session)
        if others and others.at > noted["at"]:
            at = others.at
            tree = others.tree

    def in_checkpoint(_job: Job) -> Versions | None:
        with suppress(HudError, OSError):
            versions = checkpoints.versions_in(project, tree)
            return {os.path.join(project, name): content for name, content in versions.items()}
        return None

    def in_last_commit(job: Job) -> Versions:
        from hud.checks import without_edits

        return without_edits.committed_versions(job.files, project)

    return Start(at, in_checkpoint if tree else in_last_commit)
