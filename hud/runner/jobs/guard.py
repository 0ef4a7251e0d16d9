"""The guard hook: one tool call in, a verdict out."""

import os
from contextlib import suppress
from typing import TYPE_CHECKING

from hud import agents
from hud.base import guard_settings, paths, repository
from hud.base.errors import ConfigError
from hud.base.request import Reply, Request, ToolRequest
from hud.guard import deadline
from hud.guard.judge import judge
from hud.guard.places import within
from hud.guard.rules import Finding

if TYPE_CHECKING:
    from hud.base.reports import GuardDecided

_RUN = "HUD_GUARD_RUN"  # hooks/run-hook.sh sets it: "watched", or "killed" when it starts us a second time
_PASS = Reply(result="pass")


def run(request: Request) -> Reply:
    if request.moment == "manual":
        return Reply(result="the guard needs a tool call on stdin; try: hud guard explain COMMAND")
    if not _may_precede_a_call(request):
        return _PASS
    if request.tool is None:
        return fail_safe(request, "the payload names no tool")
    return _gravest(replies(request, request.tool))


def replies(request: Request, tool: ToolRequest) -> list[Reply]:
    """One for each rule that applies, the gravest first."""
    if tool.command:
        # Loaded before any fork, the parser also serves the audit log, which may walk the command again.
        import hud.guard.walker  # noqa: F401
    in_time = deadline.in_time if _needs_child(tool.command) else deadline.until_alarm
    try:
        found = in_time(lambda: findings(request, tool))
        return [_reply(request, finding) for finding in found]
    except TimeoutError:
        return _unless_disabled(request, Finding("deadline", f"{deadline.SECONDS:g} s"))


def _needs_child(command: str) -> bool:
    """The parser may crash or hang, and then someone must be left to answer."""
    if not command:
        return False
    return os.environ.get(_RUN) != "watched" or not deadline.parses_quickly(command)


def findings(request: Request, tool: ToolRequest, standing: bool = False) -> list[Finding]:
    return judge(tool, os.path.realpath(request.cwd), _project(request), _hook_settings, standing)


def _hook_settings() -> list[str]:
    return [path for name in agents.NAMES for path in agents.hook_io(name).hook_settings()]


def fail_safe(request: Request, problem: str) -> Reply:
    if os.environ.get(_RUN) == "killed":
        problem = deadline.KILLED
    return _gravest(_unless_disabled(request, Finding("bad-input", problem)))


def _may_precede_a_call(request: Request) -> bool:
    """An event that we don't know may, if it names a tool. So may a payload that names no event."""
    if request.moment == "other":
        return request.tool is not None or not request.event
    return request.moment == "before_tool"


def _gravest(ordered: list[Reply]) -> Reply:
    return ordered[0] if ordered else _PASS


def _unless_disabled(request: Request, finding: Finding) -> list[Reply]:
    with suppress(ConfigError):
        settings = guard_settings.load(request.project).trusted
        if finding.rule in settings.disabled_rules:
            return []
    return [_reply(request, finding)]


def _reply(request: Request, finding: Finding) -> Reply:
    from hud.runner.asking import can_ask  # most calls pass

    decision = finding.decision
    reason = finding.reason
    if decision == "ask" and not can_ask(request.agent):
        decision = "deny"
        reason += " (Denied, because this client can't ask the user.)"
    event: GuardDecided = {
        "type": "GuardDecided",
        "decision": decision,
        "rule": finding.rule,
        "reason": reason,
        "call": request.call,
    }
    return Reply(decision, reason, result=decision, rule=finding.rule, events=(event,))


def _project(request: Request) -> str:
    """Outside a repository `cwd` is all we have, and it follows the agent's `cd`: prefer where it started."""
    started_in = os.environ.get(agents.hook_io(request.agent).project_variable)
    if started_in and not repository.is_top(request.project):
        root = paths.project_root(started_in)
        if within(request.project, root):
            return root
    return request.project
