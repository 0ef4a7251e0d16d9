"""Take hud's hooks out of your agents' settings. History and checkpoints stay until `hud purge`.

examples:
  hud uninstall                  your own settings, for every agent
  hud uninstall --scope all      also every project that you installed it in
  hud uninstall --only checks    keep the rest
"""

import argparse
import os

from hud import agents
from hud.base.errors import HudError
from hud.base.text import plural
from hud.cli.setup_options import add_shared, report, targets_in
from hud.install import apply, changes, ledger, targets
from hud.install.ledger import Ledger
from hud.install.targets import Target


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_shared(parser, (*targets.SCOPES, "all"), "--only", "remove only")


def run(args: argparse.Namespace) -> int:
    done, errors = [], []
    with ledger.opened() as installs:
        for target in _chosen(args.scope, args.agent or agents.NAMES, installs):
            try:
                change = changes.uninstalling(target, args.parts, installs.files.get(target.path))
                if not args.dry_run:
                    apply.uninstall(change, installs)
                done.append(change)
            except HudError as error:
                errors.append(error)
        notes = [
            f"{change.target.path} keeps {plural(change.placeholders, 'empty group')}: without that, "
            f"{change.target.setup.TITLE} would skip your later hooks until you reviewed them again."
            for change in done
            if change.placeholders
        ]
        if not args.dry_run:
            left = apply.remaining(installs)
            try:
                if not left:
                    apply.remove_transport()
            except HudError as error:
                errors.append(error)
            installs.tidy()
            if not args.parts:
                notes += [f"Still installed in {target.path} ({target.scope} scope)." for target in left]
            if not left and any(change.is_needed for change in done):
                notes.append("Your history and checkpoints are kept; `hud purge` removes them.")
    return report(args, done, "partly removed" if args.parts else "removed", notes, errors)


def _chosen(scope: str, names: list[str] | tuple[str, ...], installs: Ledger) -> list[Target]:
    if scope != "all":
        return targets_in(scope, names)
    here = [target for name in names for target in targets.installed(name, os.curdir)]
    known = [target for target in apply.recorded(installs) if target.agent in names]
    return list(dict.fromkeys([*targets_in("user", names), *here, *known]))
