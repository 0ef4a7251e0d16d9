"""Adding hud to the agents' settings files, and taking it out. One file's error doesn't cost the others."""

import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import NamedTuple

from hud import agents
from hud.agents import versions
from hud.base.errors import HudError
from hud.base.text import plural
from hud.install import apply, changes, status_line, targets
from hud.install.change import Change
from hud.install.record import InstallRecord, open_record
from hud.install.targets import Target

EVERY_SCOPE = "all"  # for an uninstall

_SCOPE_NOTES = {
    "project": "These files are safe to commit: they do nothing for a teammate until they run `hud install`.",
    "local": "That file is for you alone, so keep it out of git.",
}
_HOW_TO_START = "Start your agent in tmux and the HUD opens beside it, or run `hud` in another terminal."


class Options(NamedTuple):
    agents: Sequence[str]  # none: all that are found, or for an uninstall all that hud knows
    scope: str
    parts: Sequence[str]  # to add besides the default ones, or the only ones to remove
    folder: str
    dry_run: bool


@dataclass
class Outcome:
    changes: list[Change] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    errors: list[HudError] = field(default_factory=list)


def install(options: Options) -> Outcome:
    """Also repairs what an earlier hud put in the same agents' other files."""
    names = options.agents or targets.found_agents()
    if not names:
        raise HudError(f"found no agent here; install one, or name it with --agent {'|'.join(agents.NAMES)}")
    chosen = targets.find_all(names, options.scope, options.folder)
    if status_line.NAME in options.parts:
        _check_status_line(chosen, options.scope)

    outcome = Outcome()
    supported = _with_supported_client(chosen, outcome.errors)
    with open_record() as installs:
        done = _install_in(supported, options, installs, outcome.errors)
        outdated = _others_in_need_of_repair(supported, options.folder, installs)
        repaired = _install_in(outdated, options._replace(parts=()), installs, outcome.errors)
    outcome.changes = done + repaired

    outcome.notes += _left_out_notes(names, chosen, options.scope)
    if done and not options.dry_run:
        outcome.notes += _next_steps(done, options)
    for change in repaired:
        outcome.notes.append(f"{change.target.path} was from an earlier hud, and needed repair.")
    return outcome


def uninstall(options: Options) -> Outcome:
    outcome = Outcome()
    with open_record() as installs:
        for target in _to_uninstall_from(options, installs):
            try:
                change = changes.uninstalling(target, options.parts, installs.files.get(target.path))
                if not options.dry_run:
                    apply.uninstall(change, installs)
            except HudError as error:
                outcome.errors.append(error)
                continue
            outcome.changes.append(change)
            if change.placeholders:
                outcome.notes.append(_placeholder_note(change))
        if not options.dry_run:
            _clear_up(options, installs, outcome)
    return outcome


def _check_status_line(chosen: list[Target], scope: str) -> None:
    if not any(target.client.status_line for target in chosen):
        raise HudError("none of these agents has a status line; put `hud statusline` in tmux's instead")
    if scope != "user":
        raise HudError("a project's status line would hide each person's own; add it with --scope user")


def _with_supported_client(chosen: list[Target], errors: list[HudError]) -> list[Target]:
    supported = []
    for target in chosen:
        version = versions.installed(target.agent)
        if problem := versions.too_old(target.agent, version):
            errors.append(HudError(f"{problem}, so its settings were left alone; upgrade it first"))
        else:
            supported.append(target)
    return supported


def _install_in(
    chosen: list[Target], options: Options, installs: InstallRecord, errors: list[HudError]
) -> list[Change]:
    done = []
    for target in chosen:
        try:
            change = changes.installing(target, options.parts, installs.files.get(target.path))
            if not options.dry_run:
                apply.install(change, installs)
            done.append(change)
        except HudError as error:
            errors.append(error)
    return done


def _others_in_need_of_repair(chosen: list[Target], folder: str, installs: InstallRecord) -> list[Target]:
    found = []
    for target in chosen:
        for other in _other_files(target, folder, installs):
            with suppress(HudError):  # the agent can't read such a file either
                if changes.needs_repair(other):
                    found.append(other)
    return found


def _other_files(target: Target, folder: str, installs: InstallRecord) -> list[Target]:
    """Those of the same agent that are on record or apply here."""
    recorded = [other for other in targets.recorded(installs) if other.agent == target.agent]
    known = dict.fromkeys([*recorded, *targets.installed(target.agent, folder)])
    real_path = os.path.realpath(target.path)
    return [other for other in known if os.path.realpath(other.path) != real_path]


def _left_out_notes(names: Sequence[str], chosen: list[Target], scope: str) -> list[str]:
    included = {target.agent for target in chosen}
    return [
        f"{agents.client(name).title} has no {scope} settings, so it was left out."
        for name in names
        if name not in included
    ]


def _next_steps(done: list[Change], options: Options) -> list[str]:
    notes = []
    if options.scope in _SCOPE_NOTES:
        notes.append(_SCOPE_NOTES[options.scope])
    for change in done:
        notes.append(change.target.client.setup.next_step)
        if caution := _caution(change.target, options.folder):
            notes.append(caution)
    notes.append(_HOW_TO_START)
    return notes


def _caution(target: Target, folder: str) -> str | None:
    if target not in targets.read_from(target.agent, folder):
        return f"{target.client.title} reads that file only when it is started at the project's top."
    found = targets.installed(target.agent, folder)
    if not target.is_loader and len(found) > 1 and any(other.scope == "project" for other in found):
        return (
            f"{target.client.title} now has hud in this project's settings and in your own. "
            "Events count once, but a guard or check that is in both runs twice."
        )
    return None


def _to_uninstall_from(options: Options, installs: InstallRecord) -> list[Target]:
    names = options.agents or agents.NAMES
    if options.scope != EVERY_SCOPE:
        return targets.find_all(names, options.scope, options.folder)
    users = targets.find_all(names, "user", options.folder)
    here = _installed_here(names, options.folder)
    recorded = [target for target in targets.recorded(installs) if target.agent in names]
    return list(dict.fromkeys([*users, *here, *recorded]))


def _installed_here(names: Sequence[str], folder: str) -> list[Target]:
    return [target for name in names for target in targets.installed(name, folder)]


def _placeholder_note(change: Change) -> str:
    return (
        f"{change.target.path} keeps {plural(change.placeholders, 'empty group')}: without that, "
        f"{change.target.client.title} would skip your later hooks until you reviewed them again."
    )


def _clear_up(options: Options, installs: InstallRecord, outcome: Outcome) -> None:
    """With the last install go the scripts, the spool and the record."""
    _forget_files_without_hud(installs)
    known = [*_installed_here(agents.NAMES, options.folder), *targets.recorded(installs)]
    remaining = {target.path: target for target in known}
    if not remaining:
        try:
            apply.remove_transport()
        except HudError as error:
            outcome.errors.append(error)
        if any(change.is_needed for change in outcome.changes):
            outcome.notes.append("Your history and checkpoints are kept; `hud purge` removes them.")
    elif not options.parts:
        for target in remaining.values():
            outcome.notes.append(f"Still installed in {target.path} ({target.scope} scope).")
    installs.tidy()


def _forget_files_without_hud(installs: InstallRecord) -> None:
    for target in targets.recorded(installs):
        with suppress(HudError):  # a file that can't be read now may be mended, so it stays on record
            if not target.parts():
                del installs.files[target.path]
