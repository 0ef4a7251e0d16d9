"""Carries out changes, in an order that leaves a working agent whichever step fails."""

import os
import shutil
from contextlib import suppress
from pathlib import Path

from hud import agents
from hud.base import paths
from hud.base.errors import HudError
from hud.install import scripts, targets
from hud.install.changes import Change
from hud.install.ledger import Ledger
from hud.install.targets import Target


def install(change: Change, ledger: Ledger) -> None:
    ledger.note_missing([Path(paths.installed_hooks()), change.file.target.parent])
    if change.record:
        ledger.files[change.target.path] = change.record
    ledger.save()
    scripts.copy_hooks()
    if change.is_needed:
        change.file.write(change.text)


def uninstall(change: Change, ledger: Ledger) -> None:
    if change.is_needed:
        change.file.write(change.text)
    if change.record is None:
        ledger.files.pop(change.target.path, None)


def recorded(ledger: Ledger) -> list[Target]:
    return [Target(record.agent, record.scope, path) for path, record in ledger.files.items()]


def remaining(ledger: Ledger) -> list[Target]:
    """The files that still run hud: those in the ledger, and those that apply here."""
    left = {target.path: target for agent in agents.NAMES for target in targets.installed(agent, os.curdir)}
    for target in recorded(ledger):
        with suppress(HudError):  # a file that can't be read now may be mended, so it counts
            if not targets.contents(target.read()):
                del ledger.files[target.path]
                continue
        left[target.path] = target
    return list(left.values())


def remove_transport() -> None:
    """Remove the scripts, the FIFO and the spool, once what is pending is safe in the history."""
    scripts.remove_hooks()
    spool = Path(paths.state("spool"))
    if spool.is_dir():
        if any(spool.iterdir()):
            from hud.feed.ingest import ingest_pending

            ingest_pending()
        shutil.rmtree(spool)
    for name in ("fifo", "busy"):
        Path(paths.state(name)).unlink(missing_ok=True)
    with suppress(OSError):
        os.rmdir(paths.state())
