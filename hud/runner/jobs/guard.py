"""The guard hook: one tool call in, a verdict out."""

import os

from hud import agents
from hud.base import paths
from hud.base.request import Reply, Request, ToolRequest
from hud.guard.judge import judge
from hud.guard.places import within
from hud.guard.rules import Finding


def run(request: Request) -> Reply:
    if request.moment == "manual":
        return Reply(result="the guard needs a tool call on stdin; try: hud guard explain COMMAND")
    if request.event and request.moment != "before_tool":
        return Reply(result="pass")
    if request.tool is None:
        return fail_safe(request, "the payload names no tool")
    found = findings(request, request.tool)
    return reply(request, found[0]) if found else Reply(result="pass")


def findings(request: Request, tool: ToolRequest) -> list[Finding]:
    settings = [path for name in agents.NAMES for path in agents.part(name, "wire").hook_settings()]
    return judge(tool, os.path.realpath(request.cwd), _project(request), settings)


def reply(request: Request, finding: Finding) -> Reply:
    decision, reason = finding.decision, finding.reason
    if decision == "ask" and not agents.part(request.agent, "wire").CAN_ASK:
        decision, reason = "deny", f"{reason} (Denied, because this client can't ask the user.)"
    fields = {"decision": decision, "rule": finding.rule, "reason": reason, "call": request.call}
    return Reply(decision, reason, decision, finding.rule, events=({"type": "GuardDecided", **fields},))


def fail_safe(request: Request, problem: str) -> Reply:
    return reply(request, Finding("bad-input", problem))


def _project(request: Request) -> str:
    """Outside a repository `cwd` is all we have, and it follows the agent's `cd`: prefer where it started."""
    started_in = os.environ.get(agents.part(request.agent, "wire").PROJECT_VARIABLE)
    if started_in and not os.path.lexists(os.path.join(request.project, ".git")):
        root = paths.project_root(started_in)
        return root if within(request.project, root) else request.project
    return request.project
