"""What the four check hooks share: telling the HUD, and tying a result to the tree that it ran on."""

import os
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from hud.base import spool
from hud.base.errors import HudError
from hud.base.redaction import redact
from hud.base.request import Reply, Request
from hud.checks import listing, plan, report
from hud.checks.check import Check
from hud.checks.repeats import Repeats
from hud.checks.report import Report
from hud.checks.settings import KINDS
from hud.runner import session_start

if TYPE_CHECKING:
    from hud.base.reports import CheckRan

_MOST_FILES = 50  # named in an event


class Performed(NamedTuple):
    reply: Reply
    outcome: Report


def after_edit(hook: str, request: Request) -> Reply:
    if request.moment == "manual":
        named = listing.changed(request.project)
    elif request.moment == "after_tool" and request.tool and request.tool.kind == "write":
        named = list(request.tool.paths)
    else:
        return Reply(result="skipped", reason="skipped: no file was edited")
    changed = plan.inside(request.project, request.cwd, named)
    return perform(hook, request, changed).reply


def tree_now(project: str) -> str | None:
    """None where there are no checkpoints: the checks still run."""
    from hud import checkpoints  # slow to load, and an edit that no tool applies to takes no snapshot

    with suppress(HudError, OSError):
        return checkpoints.tree_id(project)
    return None


def perform(
    hook: str, request: Request, changed: list[str], tree: str | None = None, may_block: bool = True
) -> Performed:
    """`tree` is the working tree's identity, if the caller has just taken it."""
    project = request.project
    by_hand = request.moment == "manual"
    event: CheckRan = {"type": "CheckRan", "check": KINDS[hook], "hook": hook, "status": "running"}
    try:
        check = Check(hook, project, changed, request.session, by_hand=by_hand)
        files = tuple(redact(os.path.relpath(path, project)) for path in check.files[:_MOST_FILES])
        event |= {"tool": redact(report.tools(check.jobs)), "files": files}
        if check.jobs:
            spool.report(request.agent, request.session, event)
            tree = tree or tree_now(project)
        outcome = check.run(_repeats(hook, request, may_block) if check.jobs else None)
    except (HudError, OSError) as error:
        if by_hand:
            raise
        # A config file that the agent is half-way through editing is no fault of this hook.
        files = ()
        outcome = Report("crashed", redact(str(error)))
    if tree and outcome.conclusive:
        outcome = _record(hook, project, tree, outcome)

    event |= {
        "status": outcome.status,
        "findings": outcome.text,
        "count": outcome.findings,
        "duration_ms": outcome.duration_ms,
    }
    reply = _reply(outcome, by_hand)._replace(files=files, events=(event,))
    return Performed(reply, outcome)


def _repeats(hook: str, request: Request, may_block: bool) -> Repeats | None:
    if request.moment == "manual":
        return None
    session_start.note(request)
    return Repeats(hook, request.project, request.session, may_block, lambda: session_start.find(request))


def _reply(outcome: Report, by_hand: bool) -> Reply:
    result = outcome.status.replace("_", " ")
    if outcome.for_model:
        reason = outcome.text if by_hand else outcome.for_model
        return Reply("block", reason, result)
    first_line, _, _ = outcome.text.partition("\n")
    if not outcome.text or result in first_line:
        return Reply("none", outcome.text, result)
    return Reply("none", f"{result}: {outcome.text}", result)


def _record(hook: str, project: str, tree: str, outcome: Report) -> Report:
    from hud import checkpoints

    after = tree_now(project)
    if after is None:
        return outcome
    if after != tree:
        note = "Files changed while it ran, so this result counts for no checkpoint."
        return outcome._replace(text=f"{outcome.text}\n{note}".strip())
    # `last-good` follows "tests", which a few related tests must not vouch for.
    name = "related tests" if hook == "test-changed" else KINDS[hook]
    with suppress(HudError, OSError):
        checkpoints.record_verdict(project, tree, name, outcome.status == "passed")
    return outcome
