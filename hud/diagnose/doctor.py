"""All of doctor's checks, in order."""

import shutil
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from hud.agents import discovery, part
from hud.agents.hook_tables import Problem
from hud.base import paths, text
from hud.base.errors import HudError
from hud.base.redaction import redact
from hud.diagnose import inventory, lints, own_install, own_settings, past
from hud.diagnose.findings import Finding, Level
from hud.diagnose.inventory import Listed

_COST_DAYS = 7
_ORDER = ("error", "warning", "note")


class Examination(NamedTuple):
    findings: list[Finding]  # the gravest first, notes last
    hooks: int
    delivered: list[str]  # the clients whose test event came through the FIFO


def examine(agents: Sequence[str], directory: str, schemas: Mapping[str, Any]) -> Examination:
    project = paths.project_root(directory)
    first_look = not discovery.was_seen(project)
    hooks, problems, advice = inventory.take(agents, directory, mark_seen=True)
    findings = list(own_settings.check(project, schemas))
    can_ingest = not any(finding.level == "error" for finding in findings)
    findings += [_from_problem("error", "settings_file", problem) for problem in problems]
    findings += [_from_problem("note", "advice", problem) for problem in advice]

    installed, delivered = own_install.registered(hooks), []
    findings += _check_install(installed)
    for agent, ours in installed.items():
        if can_ingest and (capture := own_install.capture_hook(ours)):
            if failure := own_install.probe(capture):
                findings.append(failure)
            else:
                delivered.append(agent)

    try:
        costs, seen = past.Costs(project, _COST_DAYS), past.agents_seen()
        tools = {agent: {call.name for call in past.recent(agent, project).calls} for agent in agents}
    except HudError as error:
        cause, _, remedy = str(error).partition("; ")
        findings.append(Finding("error", "history", cause, remedy or "run hud doctor again"))
        costs, seen, tools = None, set(agents), {}
    for listed in hooks:
        found = lints.check_hook(
            listed, costs.of(listed) if costs else None, tools.get(listed.hook.agent, ())
        )
        findings += [lints.about(listed, finding) for finding in found]
    findings += [*lints.disabled(hooks), *lints.duplicates(hooks)]
    findings += own_install.trust_notes(hooks, installed, seen)
    findings += _first_look(hooks) if first_look else ()
    cleaned = [f._replace(text=redact(f.text), fix=redact(f.fix)) for f in dict.fromkeys(findings)]
    return Examination(sorted(cleaned, key=lambda f: _ORDER.index(f.level)), len(hooks), delivered)


def _from_problem(level: Level, kind: str, problem: Problem) -> Finding:
    flaw = problem.flaw
    return Finding(
        level, kind, f"{flaw.cause}, so {problem.effect}", flaw.fix, file=problem.path, line=flaw.line
    )


def _check_install(installed: Mapping[str, Sequence[Listed]]) -> Iterator[Finding]:
    if not installed:
        yield Finding("error", "not_installed", "hud's hooks are not installed", "run: hud install")
    for agent, ours in installed.items():
        yield from own_install.check_registration(agent, ours)
    if any(not listed.hook.plugin for ours in installed.values() for listed in ours):
        yield from own_install.check_scripts()
    if not shutil.which("git"):
        yield Finding(
            "warning", "git_missing", "git is not on PATH, so there are no checkpoints", "install git"
        )


def _first_look(hooks: Sequence[Listed]) -> Iterator[Finding]:
    for agent in dict.fromkeys(listed.hook.agent for listed in hooks):
        names = [
            listed.name
            for listed in hooks
            if listed.hook.agent == agent
            and listed.hook.scope in ("project", "local")
            and not discovery.is_ours(listed.hook.command)
        ]
        if names:
            count, title = text.plural(len(names), "hook"), part(agent, "rules").TITLE
            what = f"this project is new to hud, and has {count} for {title}: {', '.join(names)}"
            yield Finding(
                "note", "first_look", what, "read them with `hud hooks`; doctor flags later edits", agent
            )
