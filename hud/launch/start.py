"""Decides what one launch needs, and runs it. A fault of ours costs the HUD, never the agent."""

import os
import shutil
import signal
import sys
from contextlib import ExitStack, suppress
from typing import NamedTuple

from hud import agents
from hud.agents import discovery, versions
from hud.agents.protocol import Additions, Client
from hud.agents.releases import Version
from hud.base import error_log, own_hooks, paths
from hud.base.errors import HudError
from hud.base.text import one_line
from hud.events import ConfiguredHook
from hud.install import plan, scripts
from hud.launch import early_pane, foreground, logs, private_tmux
from hud.pane import processes, settings, terminals
from hud.pane.notice import ATTACH
from hud.pane.shape import NoRoom, Size, shape_for

_OUR_VARIABLES = ("HUD_RUN", "HUD_NO_PANE")  # each is true of one launch
_SIGNALS_TO_DIE_OF = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGPIPE)
_SHELL_SIGNAL_BASE = 128  # a shell reports death by a signal as this plus its number


class Preparation(NamedTuple):
    additions: list[Additions]
    tmux: str | None  # the program, if the agent is to run in a private tmux
    no_pane: str  # why none will open
    opens_pane_early: bool


class NoPane(Exception):
    """The agent will run with no HUD beside it."""


def start(agent: str, arguments: list[str]) -> int:
    program = shutil.which(agent)
    if program is None:
        raise HudError(f"{agent} is not on your PATH; install it, or add its folder to PATH")
    return _as_exit_code(_launch(agent, program, arguments))


def _launch(agent: str, program: str, arguments: list[str]) -> int:
    """The agent's exit code, or minus the signal that ended it."""
    launcher = agents.client(agent).launcher
    env = {name: value for name, value in os.environ.items() if name not in _OUR_VARIABLES}
    if not launcher.starts_session(arguments):
        return foreground.run([program, *arguments], env)
    version = versions.installed(agent)
    if problem := versions.too_old(agent, version):
        _say(f"{problem}, so it starts without the HUD; upgrade it first")
        return foreground.run([program, *arguments], env)

    with ExitStack() as afterwards:
        preparation = _prepare(agent, arguments, version, afterwards)
        command = [program]
        for addition in preparation.additions:
            command += addition.arguments
            env.update(addition.variables)
            if addition.notice:
                _say(addition.notice)
        command += arguments
        if preparation.opens_pane_early:
            command = early_pane.around(agent, command)
        no_pane = preparation.no_pane
        if preparation.tmux:
            status = private_tmux.run(preparation.tmux, command, {**launcher.tmux_variables, **env})
            if status is not None:
                return status
            no_pane = "tmux could not start"
        if no_pane:
            # A full-screen agent hides our line until it ends, so its first hook repeats it.
            env["HUD_NO_PANE"] = f"{no_pane}; {ATTACH}"
            _say(env["HUD_NO_PANE"])
        return foreground.run(command, env)


def _prepare(agent: str, arguments: list[str], version: Version | None, afterwards: ExitStack) -> Preparation:
    """As much as can be prepared before the first fault."""
    launcher = agents.client(agent).launcher
    additions = [launcher.always(arguments, version)]
    tmux = None
    no_pane = ""
    opens_pane_early = False
    try:
        additions.append(_hooks(agent, arguments, version))
        additions.append(_log(agent, arguments, afterwards))
        if os.isatty(0) and os.isatty(1) and not launcher.is_headless(arguments):
            tmux = _tmux_if_needed()
            opens_pane_early = bool(agents.client(agent).traits.silent_program)
    except (NoRoom, NoPane) as error:
        no_pane = str(error)
    except Exception as error:
        _say(f"{error_log.explain('preparing the launch', error)} (starting {agent} all the same)")
    return Preparation(additions, tmux, no_pane, opens_pane_early)


def _hooks(agent: str, arguments: list[str], version: Version | None) -> Additions:
    client = agents.client(agent)
    if _installed_hooks_work(client, version) and not client.launcher.ignores_installed_hooks(arguments):
        if not os.path.isdir(paths.installed_hooks()):  # a teammate installed it in the project
            scripts.copy_hooks()
        scripts.refresh_hooks()
        return Additions()
    if client.launch_hooks is None:
        raise HudError(f"{agent} takes no hooks for one launch; run `hud install --agent {agent}` once")
    additions = client.launch_hooks(arguments, plan.launch_table(agent, version))
    scripts.copy_hooks()
    return additions


def _installed_hooks_work(client: Client, version: Version | None) -> bool:
    """Tells the user if they are there but upset the client."""
    present = discovery.configured_hooks(client.name, os.getcwd())
    ours = [hook for hook in present if own_hooks.name_of(hook.command) and not hook.disabled]
    if version and not all(client.releases.knows(version, hook.event) for hook in ours):
        _say(f"an earlier hud's hooks upset this version of {client.name}; `hud doctor` has the repair")
        return False  # it may have skipped them all
    return any(_captures_here(hook) for hook in ours)


def _captures_here(hook: ConfiguredHook) -> bool:
    """Settings that came from another machine may name a folder of scripts that isn't there."""
    is_capture = own_hooks.name_of(hook.command) == "capture-event"
    return is_capture and (hook.scope == "plugin" or discovery.is_ours(hook.command))


def _log(agent: str, arguments: list[str], afterwards: ExitStack) -> Additions:
    run = logs.new_id()
    additions = agents.client(agent).launcher.timing_log(arguments, logs.path_of(run))
    if additions is None:
        return Additions()
    logs.create(run)
    afterwards.callback(logs.read_and_remove)
    return additions._replace(variables=(*additions.variables, ("HUD_RUN", run)))


def _tmux_if_needed() -> str | None:
    """The tmux to start, where the terminal can't split by itself."""
    chosen = settings.load(paths.project_root(os.curdir))
    if not chosen.enabled:
        return None
    shape_for(Size(*os.get_terminal_size()), chosen)  # raises if none fits
    if _terminal_can_split():
        return None
    tmux = shutil.which("tmux")
    if tmux is None:
        raise NoPane("install tmux to get the HUD beside the agent")
    return tmux


def _terminal_can_split() -> bool:
    ourselves = processes.describe(os.getpid())
    try:
        return ourselves is not None and terminals.find_place(ourselves) is not None
    except HudError as error:
        error_log.record("finding the terminal's pane", error)
        return False


def _as_exit_code(status: int) -> int:
    """Die of the signal that the agent died of: a shell's loop stops at that, but not at an exit code."""
    if status >= 0:
        return status
    number = -status
    if number in _SIGNALS_TO_DIE_OF:
        signal.signal(number, signal.SIG_DFL)
        signal.raise_signal(number)
    return _SHELL_SIGNAL_BASE + number


def _say(text: str) -> None:
    with suppress(OSError):
        print(f"hud: {one_line(text)}", file=sys.stderr, flush=True)
