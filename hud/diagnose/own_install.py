"""Doctor's checks of hud's own install."""

import filecmp
import json
import os
import shutil
from collections.abc import Iterator, Mapping, Sequence

from hud.agents import client, discovery
from hud.agents.plugin_style import loader
from hud.base import own_hooks, paths, process
from hud.diagnose.findings import Finding
from hud.diagnose.inventory import ListedHook, by_agent
from hud.hookconfig.documents import Dialect, read_json
from hud.hookconfig.hook_tables import Hook
from hud.install.plan import hooks_table

REINSTALL = "run: hud install"

_IMPORT_SECONDS = 30

Installed = Mapping[str, Sequence[ListedHook]]  # our hooks, by the client that has them


def registered(hooks: Sequence[ListedHook]) -> Installed:
    ours = [listed for listed in hooks if listed.own_name]
    return by_agent(listed for listed in ours if not (listed.hook.borrowed and listed.hook.disabled))


def check(installed: Installed) -> Iterator[Finding]:
    if not installed:
        yield Finding("error", "not_installed", "hud's hooks are not installed", REINSTALL)
    for agent, ours in installed.items():
        yield from _check_complete(agent, ours)
        yield from _check_genuine(agent, ours)
    if _uses_installed_scripts(installed):
        yield from _check_scripts(installed)
        yield from _check_python()
    if not shutil.which("git"):
        what = "git is not on PATH, so there are no checkpoints"
        yield Finding("warning", "git_missing", what, "install git")


def is_genuine(hook: Hook) -> bool:
    """Whether its command is to the letter one that hud installs, or that its plugin ships."""
    if not hook.plugin.startswith("hud@"):
        return discovery.is_ours(hook.command)
    shipped = read_json(os.path.join(paths.packaged_hooks(), "plugin-hooks.json"), Dialect())
    return json.dumps(hook.command) in json.dumps(shipped.content)


def _check_complete(agent: str, ours: Sequence[ListedHook]) -> Iterator[Finding]:
    title = client(agent).title
    first = ours[0].hook
    running = [listed for listed in ours if not listed.hook.disabled]
    if not running:
        what = f"{title} runs none of hud's hooks: {first.disabled}"
        yield Finding("error", "not_running", what, "put that right, as the other findings say", agent)
    elif missing := _missing_hooks(agent, running):
        what = f"hud's hooks for {title} are incomplete, without {', '.join(missing)}"
        fix = f"{REINSTALL} --agent {agent}"
        yield Finding("warning", "install_incomplete", what, fix, agent, file=first.source)


def _missing_hooks(agent: str, running: Sequence[ListedHook]) -> list[str]:
    """Of those that a plain `hud install` registers."""
    present = {(listed.hook.event, listed.own_name) for listed in running}
    missing = []
    for event, groups in hooks_table(agent).items():
        for group in groups:
            name = own_hooks.name_of(group["hooks"][0]["command"])
            if (event, name) not in present and event not in client(agent).setup.minor_events:
                missing.append(f"{name} on {event}")
    return missing


def _check_genuine(agent: str, ours: Sequence[ListedHook]) -> Iterator[Finding]:
    foreign = next((listed.hook for listed in ours if not is_genuine(listed.hook)), None)
    if foreign:
        what = f"hud's hooks here were edited, or don't use this user's scripts in {paths.installed_hooks()}"
        fix = f"{REINSTALL} --agent {agent} --scope {foreign.scope}"
        yield Finding("error", "install_foreign", what, fix, agent, file=foreign.source)


def _uses_installed_scripts(installed: Installed) -> bool:
    """A plugin brings its own."""
    return any(not listed.hook.plugin for ours in installed.values() for listed in ours)


def _needed_scripts(installed: Installed) -> list[str]:
    names = [f"{script}.sh" for script in (*own_hooks.SCRIPTS, "run-hook", "common")]
    plugins = [loader.plugin_name(agent) for agent in installed if not client(agent).rules.has_command_hooks]
    if plugins:
        names += [*plugins, "common.js", "relay.sh"]
    return names


def _check_scripts(installed: Installed) -> Iterator[Finding]:
    for name in _needed_scripts(installed):
        path = os.path.join(paths.installed_hooks(), name)
        packaged = os.path.join(paths.packaged_hooks(), name)
        if not os.path.isfile(path) or not os.access(path, os.R_OK):
            what = f"hud's script {name} is missing or unreadable, so its hook does nothing"
            yield Finding("error", "script_missing", what, REINSTALL, file=path)
        elif not filecmp.cmp(path, packaged, shallow=False):
            yield Finding("warning", "script_outdated", f"{name} is not this hud's", REINSTALL, file=path)


def _check_python() -> Iterator[Finding]:
    pointer = os.path.join(paths.installed_hooks(), "python")
    if not _python_has_hud(pointer):
        what = "the Python that hud's hooks start is gone or has no hud: the guard and the others can't run"
        yield Finding("error", "python_missing", what, REINSTALL, file=pointer)


def _python_has_hud(pointer: str) -> bool:
    """`pointer` is the file that holds the interpreter's path."""
    try:
        with open(pointer, "rb") as file:
            python = os.fsdecode(file.readline().rstrip(b"\n"))
        attempt = process.run([python, "-I", "-c", "import hud.runner.hook"], timeout=_IMPORT_SECONDS)
    except (OSError, ValueError):
        return False
    return attempt.exit_code == 0
