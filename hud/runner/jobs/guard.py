"""The guard hook: one tool call in, a verdict out."""

import os
from contextlib import suppress

from hud import agents
from hud.base import guard_settings, paths
from hud.base.errors import ConfigError
from hud.base.request import Reply, Request, ToolRequest
from hud.guard import deadline
from hud.guard.judge import judge
from hud.guard.places import within
from hud.guard.rules import Finding
from hud.runner.asking import can_ask

_PASS = Reply(result="pass")


def run(request: Request) -> Reply:
    if request.moment == "manual":
        return Reply(result="the guard needs a tool call on stdin; try: hud guard explain COMMAND")
    if request.moment != "before_tool" and (
        request.moment != "other" or (request.event and not request.tool)
    ):
        return _PASS
    if request.tool is None:
        return fail_safe(request, "the payload names no tool")
    return next(iter(replies(request, request.tool)), _PASS)


def replies(request: Request, tool: ToolRequest) -> list[Reply]:
    """One for each rule that applies, the gravest first."""
    try:
        return [_reply(request, finding) for finding in deadline.in_time(lambda: findings(request, tool))]
    except TimeoutError:
        return _unless_disabled(request, Finding("deadline", f"{deadline.SECONDS:g} s"))


def findings(request: Request, tool: ToolRequest) -> list[Finding]:
    settings = [path for name in agents.NAMES for path in agents.part(name, "wire").hook_settings()]
    return judge(tool, os.path.realpath(request.cwd), _project(request), settings)


def fail_safe(request: Request, problem: str) -> Reply:
    return next(iter(_unless_disabled(request, Finding("bad-input", problem))), _PASS)


def _unless_disabled(request: Request, finding: Finding) -> list[Reply]:
    with suppress(ConfigError):
        if finding.rule in guard_settings.load(request.project)[0].disabled_rules:
            return []
    return [_reply(request, finding)]


def _reply(request: Request, finding: Finding) -> Reply:
    decision, reason = finding.decision, finding.reason
    if decision == "ask" and not can_ask(request.agent):
        decision, reason = "deny", f"{reason} (Denied, because this client can't ask the user.)"
    fields = {"decision": decision, "rule": finding.rule, "reason": reason, "call": request.call}
    return Reply(decision, reason, decision, finding.rule, events=({"type": "GuardDecided", **fields},))


def _project(request: Request) -> str:
    """Outside a repository `cwd` is all we have, and it follows the agent's `cd`: prefer where it started."""
    started_in = os.environ.get(agents.part(request.agent, "wire").PROJECT_VARIABLE)
    if started_in and not os.path.lexists(os.path.join(request.project, ".git")):
        root = paths.project_root(started_in)
        return root if within(request.project, root) else request.project
    return request.project
