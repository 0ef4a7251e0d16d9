"""Commands and deletions on another machine."""

import os

from hud.guard import places
from hud.guard.irreversible.elsewhere import HOME, Elsewhere, is_loss
from hud.guard.programs.call import Call, Options

_SSH_VALUED = "-B -b -c -D -E -e -F -I -i -J -L -l -m -O -o -P -p -Q -R -S -W -w"
_RSYNC_VALUED = "-e -f --rsh --exclude --include --filter --exclude-from --files-from --rsync-path --chmod"
_BUILD_OUTPUT = ("dist", "build", "out", "public", "site", "_site", "html")


def follow(call: Call, script: str) -> None:
    """Without a command, the other machine's shell reads the input."""
    if script:
        Elsewhere(call).follow(script, HOME, call.stdin)
    elif call.stdin:
        Elsewhere(call).follow(call.stdin, HOME, "")


def inspect_ssh(call: Call) -> None:
    valued = f"{_SSH_VALUED} -M" if call.name == "autossh" else _SSH_VALUED
    after_host = call.options(valued, in_front=True).operands[1:]
    follow(call, " ".join(Options(after_host, valued, in_front=True).operands))


def inspect_rsync(call: Call) -> None:
    """A mirror deletes whatever its source lacks. Deploying build output to a folder of its own passes."""
    options = call.options(_RSYNC_VALUED)
    deletes = options.has_prefix("--delete") or options.has("--del")
    if not deletes or options.has("-n --dry-run --backup-dir") or len(options.operands) < 2:
        return
    source, *_, target = options.operands
    if ":" not in target.partition("/")[0]:
        return
    folder = os.path.join(HOME, target.partition(":")[2].replace("~", HOME, 1))
    if not source.endswith(("/", ".")):
        folder = os.path.join(folder, os.path.basename(source))
    folder = os.path.normpath(folder)
    is_deploy = os.path.basename(source.rstrip("/.")) in _BUILD_OUTPUT
    is_shared = places.is_vital(folder) or os.path.dirname(folder) == "/home"
    if is_shared or (not is_deploy and is_loss(folder, recursive=True)):
        Elsewhere(call).flag_path("remote-delete", os.path.join(folder, "*"))
