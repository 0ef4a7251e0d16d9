"""Trees to take checkpoints of, and ways to look at them."""

import json
import os
import stat
import subprocess
import sys
import time
from pathlib import Path

from hud import checkpoints
from hud.base import own_hooks, paths
from hud.checkpoints import automatic
from hud.checkpoints.log import Log
from hud.checkpoints.model import Occasion
from hud.checkpoints.restore import apply_restore, plan_restore
from hud.checkpoints.store import Store


def write(root, name, content="text\n", mode=None):
    path = Path(root) / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    if mode is not None:
        path.chmod(mode)
    return path


def picture(root, git_files=False):
    """Mode and content by name, of the files outside every .git, or of those inside."""
    found = {}
    for folder, folders, names in os.walk(root):
        for path in (Path(folder, name) for name in folders + names):
            relative, mode = path.relative_to(root), path.lstat().st_mode
            if (".git" in relative.parts) == git_files and (stat.S_ISREG(mode) or stat.S_ISLNK(mode)):
                found[str(relative)] = os.readlink(path) if path.is_symlink() else (mode, path.read_bytes())
    return found


def create(project, name=""):
    return checkpoints.create(str(project), name).checkpoint.id


def plan(project, target, *chosen, **options):
    return plan_restore(str(project), target, chosen, **options)


def restore(project, target, *chosen):
    return apply_restore(plan(project, target, *chosen))


def listed(project):
    return checkpoints.list_checkpoints(str(project))


def ids(project):
    return [checkpoint.id for checkpoint in reversed(listed(project))]


def backdate(project, days):
    log = Log.of(str(project))
    log.records = [record._replace(seen=record.seen - days * 86400) for record in log.records]
    log.save()
    Path(paths.state("checkpoints", "swept")).unlink(missing_ok=True)


def stored_bytes(project):
    """Every object in the store, unpacked."""
    return Store.of(str(project)).git("cat-file", "--batch-all-objects", "--batch")


def start_hook(cwd, event, session="one", prompt="", **options):
    """The hook as it is installed, fed one payload."""
    hooks = Path(paths.installed_hooks())
    if not hooks.exists():
        write(hooks, "run-hook.sh", Path(paths.packaged_hooks(), "run-hook.sh").read_bytes())
        write(hooks, "python", sys.executable + "\n")
    payload = {"session_id": session, "cwd": str(cwd), "hook_event_name": event, "prompt": prompt}
    command = ["sh", "-c", own_hooks.command(str(hooks), "claude", "create-checkpoint")]
    done = subprocess.run(
        command, input=json.dumps(payload).encode(), capture_output=True, check=True, **options
    )
    assert done.stdout == b""


def reported(kind):
    """The events of one type that wait in the spool, oldest first."""
    records = (path.read_bytes() for path in Path(paths.state("spool")).glob("*"))
    payloads = (json.loads(record.partition(b"\n")[2][:-1]) for record in records if record.endswith(b"\0"))
    events = [event for payload in payloads for event in payload["events"] if event["type"] == kind]
    return sorted(events, key=lambda event: event["at"])


def turn(project, moment, session="one", prompt=""):
    """What the hook's detached process does, here and with no deadline to miss."""
    automatic.take_and_prune(str(project), Occasion(moment, "claude", session, prompt, at=time.time()))
