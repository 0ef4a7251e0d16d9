"""Add hud's hooks to your agents' settings. Everything else in those files stays as it is.

examples:
  hud install                        every agent found: the live HUD and checkpoints
  hud install --with guard,checks    add the guard, and lint, typecheck and test hooks
  hud install --with statusline      add hud's line to Claude Code's status line
  hud install --agent claude --scope project --dry-run
"""

import argparse
import os

from hud import agents
from hud.base.errors import HudError
from hud.cli.setup_options import add_shared, report, targets_in
from hud.install import apply, changes, ledger, status_line, targets
from hud.install.targets import Target

_SCOPE_NOTES = {
    "user": [],
    "project": [
        "These files are safe to commit: they do nothing for a teammate until they run `hud install`."
    ],
    "local": ["That file names a folder of yours, so keep it out of git."],
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_shared(parser, targets.SCOPES, "--with", "also add")


def run(args: argparse.Namespace) -> int:
    names = args.agent or targets.found_agents()
    if not names:
        raise HudError(f"found no agent here; install one, or name it with --agent {'|'.join(agents.NAMES)}")
    chosen = targets_in(args.scope, names)
    if status_line.NAME in args.parts:
        _check_status_line(chosen)

    done, errors = [], []
    with ledger.opened() as installs:
        for target in chosen:
            try:
                change = changes.installing(target, args.parts, installs.files.get(target.path))
                if not args.dry_run:
                    apply.install(change, installs)
                done.append(change)
            except HudError as error:
                errors.append(error)

    notes = [
        f"{agents.part(name, 'setup').TITLE} has no {args.scope} settings, so it was left out."
        for name in names
        if all(target.agent != name for target in chosen)
    ]
    if done and not args.dry_run:
        notes += _SCOPE_NOTES[args.scope]
        for change in done:
            notes += [change.target.setup.NEXT_STEP, *_cautions(change.target)]
        notes.append(
            "Start your agent in tmux and the HUD opens beside it, or run `hud` in another terminal."
        )
    return report(args, done, "installed", notes, errors)


def _check_status_line(chosen: list[Target]) -> None:
    if not any(target.setup.HAS_STATUS_LINE for target in chosen):
        raise HudError("none of these agents has a status line; put `hud statusline` in tmux's instead")
    if chosen[0].scope != "user":
        raise HudError("a project's status line would hide each person's own; add it with --scope user")


def _cautions(target: Target) -> list[str]:
    if target not in targets.read_from(target.agent, os.curdir):
        return [f"{target.setup.TITLE} reads that file only when it is started at the project's top."]
    found = targets.installed(target.agent, os.curdir)
    if len(found) > 1 and any(other.scope == "project" for other in found):
        return [
            f"{target.setup.TITLE} now has hud in this project's settings and in your own. "
            "Events count once, but a guard or check that is in both runs twice."
        ]
    return []
