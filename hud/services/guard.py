"""What the guard would say about a command, and which of its rules are on. Nothing is run or logged."""

from typing import NamedTuple

from hud.base import guard_settings, paths
from hud.base.request import Request, ToolRequest
from hud.guard.rules import RULES
from hud.runner.jobs import guard


class Objection(NamedTuple):
    verdict: str  # "deny" or "ask"
    rule: str
    reason: str


class RuleStatus(NamedTuple):
    id: str
    verdict: str
    enabled: bool
    stops: str


def explain(command: str, agent: str, folder: str) -> list[Objection]:
    """As that client would be answered there, the gravest first. Empty if the command passes."""
    request = Request(agent, "manual", folder, paths.project_root(folder))
    replies = guard.replies(request, ToolRequest("", "shell", command))
    return [Objection(reply.decision, reply.rule, reply.reason) for reply in replies]


def list_rules(folder: str) -> list[RuleStatus]:
    settings, _untrusted = guard_settings.load(paths.project_root(folder))
    statuses = []
    for id, rule in RULES.items():
        enabled = id not in settings.disabled_rules
        statuses.append(RuleStatus(id, rule.decision, enabled, stops=rule.harm.format("…")))
    return statuses
