"""Carries out changes, in an order that leaves a working agent whichever step fails."""

import os
import shutil
from contextlib import suppress
from pathlib import Path

from hud.base import paths
from hud.install import scripts
from hud.install.change import Change
from hud.install.record import InstallRecord


def install(change: Change, installs: InstallRecord) -> None:
    installs.note_missing([Path(paths.installed_hooks()), change.file.real_path.parent])
    if change.record:
        installs.files[change.target.path] = change.record
    installs.save()
    scripts.copy_hooks()
    if change.is_needed:
        change.file.write(change.text)


def uninstall(change: Change, installs: InstallRecord) -> None:
    if change.is_needed:
        change.file.write(change.text)
    if change.record is None:
        installs.files.pop(change.target.path, None)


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
