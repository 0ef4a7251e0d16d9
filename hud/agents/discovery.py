"""Every hook that a client would find."""

import os
import re

from msgspec.structs import replace

from hud import agents
from hud.base import own_hooks, paths
from hud.base.errors import HudError
from hud.base.redaction import redact
from hud.base.text import storable
from hud.events import ConfiguredHook
from hud.hookconfig.hook_tables import Found, Hook


def find(agent: str, directory: str) -> Found:
    """All that `agent` would load if it were started in `directory`."""
    return agents.client(agent).settings.find(os.path.realpath(directory))


def with_command_hooks(chosen: str | None = None) -> list[str]:
    """The clients whose hooks can be listed and run, or the one that the user chose. Raises HudError."""
    able = [name for name in agents.NAMES if agents.client(name).rules.has_command_hooks]
    if chosen is None:
        return able
    if chosen not in able:
        raise HudError(f"{without_command_hooks(chosen)}; `hud doctor --agent {chosen}` checks hud's own")
    return [chosen]


def without_command_hooks(agent: str) -> str:
    return f"{agents.client(agent).title} has no command hooks, only plugins"


def starting_folder(agent: str, directory: str) -> str:
    """Where a person in `directory` most likely starts `agent`: the nearest folder with settings for it."""
    settings_folder = agents.hook_io(agent).settings_folder
    root = paths.project_root(directory)
    folder = os.path.realpath(directory)
    while folder != root and not os.path.isdir(os.path.join(folder, settings_folder)):
        folder = os.path.dirname(folder)
    return folder


def configured_hooks(agent: str, project: str) -> list[ConfiguredHook]:
    """The hooks of a session started in the folder `project`, fit to be stored. Never raises."""
    if agent not in agents.NAMES:
        return []
    try:
        return [_summarise_with_obstacle(hook, project) for hook in find(agent, project).hooks]
    except (OSError, ValueError):  # such as a NUL in a path that some file names
        return []


def summarise(hook: Hook, directory: str) -> ConfiguredHook:
    return ConfiguredHook(
        event=_kept(hook.event),
        command=_kept(hook.command),
        source=_kept(hook.source),
        matcher=_kept(hook.matcher),
        name=_kept(hook.name),
        description=_kept(hook.text("description")),
        timeout_ms=hook.timeout_ms,
        disabled=bool(hook.disabled),
        background=hook.background,
        scope=hook.scope,
        scripts_digest=_scripts_digest(hook, directory),
        type=hook.text("type"),
        condition=_kept(hook.condition),
        plugin=_kept(hook.plugin),
        skill=_kept(hook.skill),
        subagent=_kept(hook.subagent),
        place=hook.place,
    )


def is_ours(command: str) -> bool:
    """Whether a command is exactly one that `hud install` writes; a look-alike is someone else's."""
    name = own_hooks.name_of(command)
    if name is None:
        return False
    without_origin = re.sub(r";? hud_origin=\w+;", ";", command, count=1)
    folder = paths.installed_hooks()
    return any(without_origin in own_hooks.every_form(folder, agent, name) for agent in agents.NAMES)


def _summarise_with_obstacle(hook: Hook, directory: str) -> ConfiguredHook:
    obstacle = _kept(_obstacle(hook, directory))
    relative_script = _kept(_relative_script(hook, directory))
    return replace(summarise(hook, directory), obstacle=obstacle, relative_script=relative_script)


def _relative_script(hook: Hook, directory: str) -> str:
    if not hook.is_command or hook.disabled or own_hooks.name_of(hook.command):
        return ""
    words = re.findall(r"""[^\s"';&|()]+""", hook.command)
    if not any(_is_file_below(directory, word) for word in words):  # spares most hooks the shell parser
        return ""
    sampler = agents.client(hook.agent).sampler
    if not sampler.follows_cd:
        return ""
    from hud.hookconfig import startability

    if "cd" in words:  # it chooses its own folder
        return ""
    names = (script.name for script in startability.scripts(hook, sampler, directory))
    return next((name for name in names if _is_file_below(directory, name)), "")


def _is_file_below(directory: str, name: str) -> bool:
    return not os.path.isabs(name) and os.path.isfile(os.path.join(directory, name))


def _obstacle(hook: Hook, directory: str) -> str:
    """Where a client keeps quiet about a hook that can't start, the disk has to tell."""
    if agents.client(hook.agent).traits.records_failures or hook.disabled or own_hooks.name_of(hook.command):
        return ""
    from hud.hookconfig import startability  # loads the shell parser

    found = startability.obstacle_on_disk(hook, agents.client(hook.agent).sampler, directory)
    if found is None:
        return ""
    return f"{found.text}; {found.fix}"


def _scripts_digest(hook: Hook, directory: str) -> str:
    if not hook.belongs_to_project or not hook.is_command or is_ours(hook.command):
        return ""
    from hud.hookconfig import script_digests  # loads the shell parser

    return script_digests.of(hook, agents.client(hook.agent).sampler, directory)


def _kept(text: str) -> str:
    return redact(storable(text))
