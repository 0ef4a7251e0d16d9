"""For each group of prompts, the allow rules that would end them, or why there are none."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from typing import NamedTuple

from hud import agents
from hud.agents.allow_protocol import NoRule, Rule
from hud.base.text import plural
from hud.services.permissions import file_rules, vetting
from hud.services.permissions.command_rules import CommandRules
from hud.services.permissions.groups import Group
from hud.services.permissions.subjects import Kind, Request


class Advice(NamedTuple):
    group: Group
    rules: list[Rule]
    reason: str = ""  # why there is no rule, or none for some of the prompts


def for_each(groups: list[Group]) -> Iterator[Advice]:
    refused = defaultdict(set)
    for group in groups:
        if group.subject.kind == "command" and group.tally.answers["refused"]:
            refused[group.agent].add(group.subject.name)
    for group in groups:
        if objection := _objection(group):
            yield Advice(group, [], objection)
        else:
            yield _in_each_project(group, refused[group.agent])


def _objection(group: Group) -> str:
    answers = group.tally.answers
    if group.guard_rule:
        return f"the guard asked about it ({group.guard_rule})"
    if answers["refused"]:
        return "you have refused it"
    if group.broken_off:
        return "you interrupted one, which may have been a no"
    if answers["approved"] < 2:
        return (
            f"only {plural(answers['approved'], 'approval')} so far" if answers["approved"] else "no approval"
        )
    if group.shows_secret:
        return "it may show or change a secret"
    return ""


def _in_each_project(group: Group, refused: Collection[str]) -> Advice:
    by_project: dict[str, dict[Request, int]] = defaultdict(dict)
    for request, times in group.approved.items():
        by_project[request.project][request] = times
    rules = []
    reason = ""
    for project, requests in by_project.items():
        try:
            if not project:
                raise NoRule("its project is not known")
            if group.subject.kind == "command":
                commands = CommandRules(group.agent, project, refused)
                rules += commands.cover(requests)
                reason = reason or commands.left_out
            else:
                rules += _for_tool(group.agent, project, group.subject.kind, requests)
        except NoRule as why:
            reason = str(why)
    return Advice(group, list(dict.fromkeys(rules)), reason)


def _for_tool(agent: str, project: str, kind: Kind, requests: Collection[Request]) -> list[Rule]:
    syntax = agents.client(agent).allow_rules
    files = [file for request in requests for file in request.files]
    if kind in ("edit", "read"):
        return file_rules.cover(agent, project, files, writes=kind == "edit")
    if kind == "fetch":
        return [syntax.for_domain(project, request.domain) for request in requests]
    if files or any(request.takes_code for request in requests):
        raise NoRule("it takes a path or code, and a rule for the tool would allow any")
    for request in requests:
        vetting.require_printable(request.tool)
    return [syntax.for_tool(project, request.tool) for request in requests]
