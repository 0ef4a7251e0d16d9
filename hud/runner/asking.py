"""Whether a client can put a question to its user. Where it can't, the guard denies in place of asking."""

import os

from hud import agents
from hud.base.liveness import is_redirected

_SHELLS = ("sh", "bash", "dash", "zsh")


def can_ask(agent: str) -> bool:
    hook_io = agents.hook_io(agent)
    if hook_io.asks != "attended":
        return hook_io.asks == "always"
    if hook_io.asking_variable in os.environ:
        return os.environ[hook_io.asking_variable] == "1"
    if hook_io.project_variable not in os.environ:  # no client runs us: a person is trying a payload
        return True
    return _is_attended(agent)


def _is_attended(agent: str) -> bool:
    import psutil  # only a question pays for it

    try:
        ancestors = psutil.Process().parents()
        client = next(ancestor for ancestor in ancestors if ancestor.name() not in _SHELLS)
        on_terminal = bool(client.terminal()) and not is_redirected(client.pid)
        return agents.hook_io(agent).is_attended(client.cmdline()[1:], on_terminal)
    except (psutil.Error, OSError, StopIteration):
        return False
