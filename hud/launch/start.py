"""Decides what one launch needs, and runs it. A fault of ours costs the HUD, never the agent."""

import os
import shutil
import signal
import sys
from contextlib import ExitStack, suppress

from hud import agents
from hud.agents import discovery
from hud.agents.launches import Additions
from hud.base import own_hooks, paths
from hud.base.errors import HudError
from hud.base.text import one_line
from hud.install import plan, scripts
from hud.launch import foreground, logs, private_tmux
from hud.pane import control, processes, settings

_ATTACH = "run `hud` in a second terminal to watch"


def start(agent: str, arguments: list[str]) -> int:
    program = shutil.which(agent)
    if program is None:
        raise HudError(f"{agent} is not on your PATH; install it, or add its folder to PATH")
    launch = agents.part(agent, "launch")
    env = {name: value for name, value in os.environ.items() if name != "HUD_RUN"}
    if not launch.starts_session(arguments):
        return _as_exit_code(foreground.run([program, *arguments], env))

    with ExitStack() as afterwards:
        additions: list[Additions] = [launch.always(arguments)]
        tmux = None
        try:
            additions.append(_hooks(agent, arguments))
            additions.append(_log(agent, arguments, afterwards))
            if os.isatty(0) and os.isatty(1) and not launch.is_headless(arguments):
                tmux = _tmux_if_needed()
        except (HudError, OSError) as error:
            _say(f"{error} (starting {agent} all the same)")
        command = [program, *(word for each in additions for word in each.arguments), *arguments]
        for each in additions:
            env.update(each.variables)
            if each.notice:
                _say(each.notice)
        status = private_tmux.run(tmux, command, launch.IN_OUR_TMUX | env) if tmux else None
        if status is None:
            if tmux:
                _say(f"tmux could not start; {_ATTACH}")
            status = foreground.run(command, env)
    return _as_exit_code(status)


def _hooks(agent: str, arguments: list[str]) -> Additions:
    launch = agents.part(agent, "launch")
    present = discovery.configured_hooks(agent, os.getcwd())
    installed = any(
        own_hooks.name_of(hook.command) == "capture-event" and not hook.disabled for hook in present
    )
    if installed and not launch.ignores_installed_hooks(arguments):
        if not os.path.isdir(paths.installed_hooks()):  # a teammate installed it in the project
            scripts.copy_hooks()
        scripts.refresh_hooks()
        return Additions()
    # The origin lets the reader drop the second copy of each event should installed hooks run as well.
    additions: Additions | None = launch.hooks(arguments, plan.hooks_table(agent, origin="run"))
    if additions is None:
        raise HudError(f"{agent} takes no hooks for one launch; run `hud install --agent {agent}` once")
    scripts.copy_hooks()
    return additions


def _log(agent: str, arguments: list[str], afterwards: ExitStack) -> Additions:
    run = logs.new_id()
    additions: Additions | None = agents.part(agent, "launch").log(arguments, logs.path_of(run))
    if additions is None:
        return Additions()
    logs.create(run)
    afterwards.callback(logs.read_and_remove)
    return additions._replace(variables=(*additions.variables, ("HUD_RUN", run)))


def _tmux_if_needed() -> str | None:
    """The tmux to start, where the terminal can't split by itself. Says why if no pane will open."""
    chosen = settings.load(paths.project_root(os.curdir))
    if not chosen.enabled:
        return None
    if (columns := os.get_terminal_size().columns) < chosen.columns_needed:
        _say(f"{columns} columns are too few for the HUD, which needs {chosen.columns_needed}; {_ATTACH}")
        return None
    if (ourselves := processes.describe(os.getpid())) and control.find_place(ourselves):
        return None
    if (tmux := shutil.which("tmux")) is None:
        _say(f"install tmux to get the HUD beside the agent, or {_ATTACH}")
    return tmux


def _as_exit_code(status: int) -> int:
    """Die of the signal that the agent died of: a shell's loop stops at that, but not at an exit code."""
    if status < 0 and -status in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGPIPE):
        signal.signal(-status, signal.SIG_DFL)
        signal.raise_signal(-status)
    return status if status >= 0 else 128 - status


def _say(text: str) -> None:
    with suppress(OSError):
        print(f"hud: {one_line(text)}", file=sys.stderr, flush=True)
