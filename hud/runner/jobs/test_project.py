"""Runs the whole test suite when a turn that changed files ends."""

import os
from contextlib import suppress

from hud import checkpoints
from hud.base.errors import HudError
from hud.base.request import Reply, Request
from hud.checks import listing, memory, plan
from hud.checks.place import signature
from hud.checks.settings import SUITE
from hud.runner.jobs.checking import perform, tree_now

_MOST_BLOCKS = 3  # in a row, for a client that never says that a stop follows a blocked one


def run(request: Request) -> Reply:
    if request.moment not in ("stop", "manual"):
        return Reply(result="skipped", reason="skipped: no turn has ended")
    project, by_hand = request.project, request.moment == "manual"
    tree = tree_now(project)
    uncommitted: list[str] = []
    with suppress(HudError):
        uncommitted = listing.changed(project)
    state = tree or memory.digest(*(f"{path} {signature(path)}" for path in uncommitted))

    last = memory.recall(project, "turn", request.session) or {"state": "", "blocks": 0}
    blocks = 0 if request.continuing else last["blocks"]
    changed = checkpoints.turn_changed_files(project, request.session, tree) if tree else None
    if request.continuing and last["state"]:
        changed = True  # also where the fix was to undo the turn: the HUD still shows the failure
    if not by_hand and (state == last["state"] or not (bool(uncommitted) if changed is None else changed)):
        memory.keep(last | {"blocks": blocks}, project, "turn", request.session)
        return Reply(result="skipped", reason="skipped: the turn changed no file")

    # A package whose suite has not passed since stays in the run, or a turn elsewhere would hide that.
    unproven = memory.recall(project, "unproven") or []
    files = plan.inside(project, project, [*uncommitted, *_changed_in_turn(request), *unproven])
    reply, outcome = perform(SUITE, request, files, tree)
    if (left := [] if outcome.status in ("passed", "skipped") else files) != unproven:
        memory.keep(left, project, "unproven")
    if reply.decision == "block" and not by_hand and (request.continuing or blocks >= _MOST_BLOCKS):
        reply = reply._replace(decision="none")
    blocks = 0 if outcome.status == "passed" else blocks + (reply.decision == "block")
    if not by_hand:
        memory.keep({"state": state, "blocks": blocks}, project, "turn", request.session)
    return reply


def _changed_in_turn(request: Request) -> list[str]:
    """git no longer shows what the agent has committed."""
    with suppress(HudError, OSError):
        for checkpoint in checkpoints.list_checkpoints(request.project):
            if checkpoint.session == request.session and checkpoint.moment in ("prompt", "start"):
                changes = checkpoints.changes(request.project, checkpoint.id)
                return [os.path.join(request.project, change.path) for change in changes]
    return []
