"""All of doctor's checks, in order."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from hud.agents import novelty
from hud.base import paths
from hud.base.errors import HudError
from hud.base.redaction import redact
from hud.diagnose import (
    borrowed,
    client_versions,
    delivery,
    group_lints,
    hook_history,
    inputs,
    inventory,
    lints,
    own_install,
    own_settings,
    stored_checkpoints,
    timeouts,
)
from hud.diagnose.findings import Finding, Level, from_message, grouped
from hud.diagnose.inventory import ListedHook
from hud.hookconfig.hook_tables import Problem

_COST_DAYS = 7
_MECHANICAL = ("not_executable", "timeout_unit", "unquoted_path", "relative_path")
_GRAVEST_FIRST = ("error", "warning", "note")


class Examination(NamedTuple):
    findings: list[Finding]  # the gravest first, notes last
    hooks_checked: int
    delivered: list[str]  # the clients whose test event came through the FIFO

    @property
    def can_be_fixed(self) -> bool:
        return any(finding.kind in _MECHANICAL for finding in self.findings)

    def at_level(self, level: Level) -> list[Finding]:
        return [finding for finding in self.findings if finding.level == level]


class _Recorded(NamedTuple):
    """What history adds to the checks."""

    costs: hook_history.Costs | None
    agents_seen: Collection[str]
    tools_by_agent: Mapping[str, Collection[str]]


def examine(agents: Sequence[str], directory: str, schemas: Mapping[str, Any]) -> Examination:
    project = paths.project_root(directory)
    is_first_look = not novelty.was_seen(project)
    found = inventory.take(agents, directory, mark_seen=True)
    hooks = found.hooks
    installed = own_install.registered(hooks)

    findings = list(own_settings.check(project, schemas))
    can_ingest = not any(finding.level == "error" for finding in findings)
    findings += _about_settings_files(found)
    findings += own_install.check(installed)
    findings += _check_versions(agents, hooks)

    delivered = []
    if can_ingest:
        probes = delivery.probe_clients(installed)
        findings += probes.failures
        delivered = probes.delivered

    try:
        recorded = _read_history(agents, project)
    except HudError as error:
        findings.append(from_message("history", str(error), "run hud doctor again"))
        recorded = _Recorded(costs=None, agents_seen=agents, tools_by_agent={})

    findings += _check_hooks(hooks, recorded)
    findings += group_lints.awaiting_trust(hooks, installed, recorded.agents_seen)
    findings += stored_checkpoints.check(project)
    if is_first_look:
        findings += group_lints.first_look(hooks)
    return Examination(_fit_to_show(findings), len(hooks), delivered)


def examine_only(found: inventory.Inventory) -> Examination:
    """It leaves out hud's own set-up, the clients' versions and history, and writes nothing."""
    nothing_recorded = _Recorded(costs=None, agents_seen=(), tools_by_agent={})
    findings = [*_about_settings_files(found), *_check_hooks(found.hooks, nothing_recorded)]
    findings = _milder_for_other_readers(findings, found.hooks)
    return Examination(_fit_to_show(findings), len(found.hooks), delivered=[])


def _milder_for_other_readers(findings: list[Finding], hooks: Sequence[ListedHook]) -> list[Finding]:
    """Clients' plugins collide in one hooks file. What works for one may not be meant for the rest."""
    failing = {(each.file, each.line, each.agent) for each in findings if each.level == "error"}
    entries = [(each.hook.source, each.hook.line, each.hook.agent) for each in hooks if each.hook.plugin]
    working = {(file, line) for file, line, agent in entries if line and (file, line, agent) not in failing}
    milder = []
    for finding in findings:
        is_for_another = finding.hook and finding.level == "error" and (finding.file, finding.line) in working
        milder.append(finding._replace(level="warning") if is_for_another else finding)
    return milder


def _about_settings_files(found: inventory.Inventory) -> Iterator[Finding]:
    for problem in found.problems:
        yield _from_problem("error", problem.flaw.kind, problem)
    for problem in found.advice:
        yield _from_problem("note", "advice", problem)


def _from_problem(level: Level, kind: str, problem: Problem) -> Finding:
    flaw = problem.flaw
    what = f"{flaw.cause}, so {problem.effect}"
    return Finding(level, kind, what, flaw.fix, file=problem.path, line=flaw.line)


def _check_versions(agents: Sequence[str], hooks: Sequence[ListedHook]) -> Iterator[Finding]:
    hooks_by_agent = inventory.by_agent(hooks)
    for agent in agents:
        yield from client_versions.check(agent, hooks_by_agent.get(agent, []))


def _read_history(agents: Sequence[str], project: str) -> _Recorded:
    return _Recorded(
        costs=hook_history.Costs(project, _COST_DAYS),
        agents_seen=hook_history.agents_seen(),
        tools_by_agent={agent: set(hook_history.latest_session(agent, project).tools) for agent in agents},
    )


def _check_hooks(hooks: Sequence[ListedHook], recorded: _Recorded) -> list[Finding]:
    native = [listed for listed in hooks if not listed.hook.borrowed]
    findings = list(_check_each_hook(native, recorded))
    turned_on = [listed for listed in hooks if not listed.hook.disabled and not listed.own_name]
    findings += borrowed.check([listed for listed in turned_on if listed.hook.borrowed])
    running = [listed for listed in turned_on if not listed.hook.borrowed]
    findings += inputs.absent_fields([listed for listed in running if listed.hook.is_command])
    # Most hooks have no timeout, so that is only a note. But it never ranks below a milder case of the same.
    has_milder_case = any(finding.kind == "timeout_long" for finding in findings)
    for listed in running:
        for finding in timeouts.check_absent(listed.hook, "warning" if has_milder_case else "note"):
            findings.append(inventory.about(listed, finding))
    findings += group_lints.disabled(hooks)
    findings += group_lints.duplicates(native)
    return findings


def _check_each_hook(hooks: Sequence[ListedHook], recorded: _Recorded) -> Iterator[Finding]:
    for listed in hooks:
        cost = recorded.costs.of(listed) if recorded.costs else None
        tools_seen = recorded.tools_by_agent.get(listed.hook.agent, ())
        for finding in lints.check_hook(listed, cost, tools_seen):
            yield inventory.about(listed, finding)


def _fit_to_show(findings: Sequence[Finding]) -> list[Finding]:
    distinct = grouped(dict.fromkeys(findings))
    redacted = [finding._replace(text=redact(finding.text), fix=redact(finding.fix)) for finding in distinct]
    return sorted(redacted, key=lambda finding: _GRAVEST_FIRST.index(finding.level))
