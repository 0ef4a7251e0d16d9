"""Runs the whole test suite when a turn that changed files ends."""

import os
from contextlib import suppress
from typing import NamedTuple

from hud import checkpoints
from hud.base.errors import HudError
from hud.base.request import Reply, Request
from hud.checks import listing, memory, plan
from hud.checks.place import signature
from hud.checks.settings import SUITE
from hud.runner.jobs.checking import Performed, perform, tree_now

_MOST_BLOCKS = 3  # in a row, for a client that never says that a stop follows a blocked one


class LastRun(NamedTuple):
    """What a session remembers between its stops."""

    state: str = ""  # identifies the files that the suite ran on
    blocks: int = 0  # stops blocked in a row
    put_off: tuple[str, ...] | None = None  # the files of turns whose run waits for their subagents


def run(request: Request) -> Reply:
    if request.moment not in ("stop", "manual") or request.subagent:
        return Reply(result="skipped", reason="skipped: no turn has ended")
    tree = tree_now(request.project)
    uncommitted = _uncommitted(request.project)
    if request.moment == "manual":
        return _run_suite(request, uncommitted, tree, may_block=True).reply

    state = tree or memory.digest(*(f"{path} {signature(path)}" for path in uncommitted))
    last = _recall(request)
    if request.continuing:
        last = last._replace(blocks=0)
    if state == last.state or not _turn_changed_files(request, last, tree, uncommitted):
        _remember(request, last._replace(put_off=None))
        return Reply(result="skipped", reason="skipped: the turn changed no file")
    if request.turn.subagents:  # their edits are half done, and no fault of the agent that would be blocked
        put_off = sorted({*(last.put_off or ()), *_changed_in_turn(request)})
        _remember(request, last._replace(put_off=tuple(put_off)))
        return Reply(result="skipped", reason="skipped: it runs once the subagents have finished")

    may_block = not request.continuing and last.blocks < _MOST_BLOCKS
    reply, outcome = _run_suite(request, [*uncommitted, *(last.put_off or ())], tree, may_block)
    blocks = last.blocks
    if outcome.status == "passed":
        blocks = 0
    elif reply.decision == "block":
        blocks += 1
    _remember(request, LastRun(state, blocks))
    return reply


def _recall(request: Request) -> LastRun:
    stored = memory.recall(request.project, "turn", request.session)
    if not stored:
        return LastRun()
    return LastRun(stored["state"], stored["blocks"], stored.get("put_off"))


def _remember(request: Request, last: LastRun) -> None:
    memory.keep(last._asdict(), request.project, "turn", request.session)


def _uncommitted(project: str) -> list[str]:
    with suppress(HudError):
        return listing.changed(project)
    return []


def _turn_changed_files(request: Request, last: LastRun, tree: str | None, uncommitted: list[str]) -> bool:
    if request.continuing and last.state:
        return True  # also where the fix was to undo the turn: the HUD still shows the failure
    if last.put_off is not None:
        return True
    if tree:
        changed = checkpoints.turn_changed_files(request.project, request.session, tree)
        if changed is not None:
            return changed
    return bool(uncommitted)


def _run_suite(request: Request, uncommitted: list[str], tree: str | None, may_block: bool) -> Performed:
    project = request.project
    # A package whose suite has not passed since stays in the run, or a turn elsewhere would hide that.
    unproven = memory.recall(project, "unproven") or []
    files = plan.inside(project, project, [*uncommitted, *_changed_in_turn(request), *unproven])
    performed = perform(SUITE, request, files, tree, may_block)
    still_unproven = [] if performed.outcome.status in ("passed", "skipped") else files
    if still_unproven != unproven:
        memory.keep(still_unproven, project, "unproven")
    return performed


def _changed_in_turn(request: Request) -> list[str]:
    """git no longer shows what the agent has committed."""
    with suppress(HudError, OSError):
        changed = checkpoints.changed_in_turn(request.project, request.session)
        return [os.path.join(request.project, path) for path in changed]
    return []
