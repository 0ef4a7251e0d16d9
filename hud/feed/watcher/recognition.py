"""Which configured hook a process runs, told by its arguments.

A client starts `SHELL -c COMMAND`. But bash replaces itself with a command's last program, and the kernel
puts a script's interpreter in front, so what is seen may be only that program with its words expanded.
"""

import glob
import os
import re
from collections.abc import Mapping, Sequence
from fnmatch import fnmatchcase
from typing import NamedTuple

from hud import agents
from hud.agents import discovery
from hud.base import own_hooks
from hud.events import ConfiguredHook
from hud.hookconfig import startability
from hud.hookconfig.hook_tables import Hook
from hud.hookconfig.sampling import SampleContext, substitute
from hud.shell import simple

_SHELL_OPTION = re.compile(r"-l?c")
_INTERPRETER_WORDS = 3  # the most that stand before a script: `/usr/bin/env -S …`, `python3 -u`
_EXPANSION = re.compile(r"(\$\{[^}]*\}|\$\w+|\$\([^)]*\)|`[^`]*`|^~|\*)")
_WRAPPERS = ("exec", "env", "nice", "nohup", "command")  # each replaces itself with the rest
_ASSIGNMENT = re.compile(r"\w+=.*", re.DOTALL)
_BINARY = "\x7fELF"


class Signature(NamedTuple):
    hook: ConfiguredHook
    written: Hook
    commands: frozenset[str]  # what may follow the shell's -c
    programs: tuple[str, ...]  # patterns for the words of a program that takes the shell's place
    scripts: tuple[str, ...]  # files that it opens as it starts


def signatures(agent: str, folder: str, earlier: Sequence[Signature] = ()) -> list[Signature]:
    """Of other people's command hooks. Ours report themselves."""
    try:
        hooks = list(filter(_is_watchable, discovery.find(agent, folder).hooks))
        if hooks == [each.written for each in earlier]:
            return list(earlier)
        return [_signature(hook, folder) for hook in hooks]
    except (OSError, ValueError):  # such as a NUL in a path that some file names
        return []


def recognise(known: Sequence[Signature], arguments: Sequence[str]) -> list[Signature]:
    """Several where one command stands on several events, or where commands end alike."""
    is_shell = len(arguments) == 3 and _SHELL_OPTION.fullmatch(arguments[1])
    if is_shell and (exact := [each for each in known if arguments[2] in each.commands]):
        return exact
    endings = _endings(arguments)
    found = []
    for each in known:
        if any(fnmatchcase(ending, pattern) for pattern in each.programs for ending in endings):
            found.append(each)
    return found


def _endings(arguments: Sequence[str]) -> list[str]:
    """The arguments from each word on that may be the program, with and without its folder."""
    endings = []
    for index, word in enumerate(arguments[: _INTERPRETER_WORDS + 1]):
        if _SHELL_OPTION.fullmatch(word):  # what follows is some other command
            break
        rest = arguments[index + 1 :]
        endings += [" ".join([word, *rest]), " ".join([os.path.basename(word), *rest])]
        if (
            index and not word.startswith("-") and not arguments[0].endswith("/env")
        ):  # no interpreter's option
            break
    return endings


def _is_watchable(hook: Hook) -> bool:
    return hook.is_command and not hook.disabled and not own_hooks.name_of(hook.command)


def _signature(hook: Hook, folder: str) -> Signature:
    sampler = agents.client(hook.agent).sampler
    launch = sampler.launch(hook, SampleContext(folder))
    # The agent's other variables may differ from ours.
    values = {name: value for name, value in launch.environment.items() if name == "HOME" or value == folder}
    values.update(hook.variables)
    if hook.arguments is None:
        commands = {hook.command, launch.shell_command}
        programs = _last_programs(launch.shell_command)
    else:
        commands = set(launch.arguments[2:3])  # it may itself be a shell
        programs = [launch.arguments]
    patterns = (" ".join(_pattern(word, values) for word in words) for words in programs)
    paths = (script.path for script in startability.scripts(hook, sampler, folder))
    return Signature(
        hook=discovery.summarise(hook, folder),
        written=hook,
        commands=frozenset(commands | {substitute(command, values) for command in commands}),
        programs=tuple(pattern for pattern in patterns if pattern.strip("* ")),
        scripts=tuple(path for path in paths if not startability.head(path).startswith(_BINARY)),
    )


def _last_programs(command: str) -> list[Sequence[str]]:
    """The words of each program that may take the shell's place."""
    commands = simple.split(command).commands
    programs: list[Sequence[str]] = []
    for each in commands:
        if each is commands[-1] or each.words[:1] == ("exec",):
            words = _without_wrappers(each.words)
            programs.append(words)
            if words and each.words[0] == "exec" and "/" in words[0] and words[0][0] not in "/$~":
                programs.append([f"*/{words[0].removeprefix('./')}", *words[1:]])  # bash makes it absolute
            if len(words) == 3 and _SHELL_OPTION.fullmatch(words[1]):
                programs += _last_programs(words[2])
    return programs


def _without_wrappers(words: Sequence[str]) -> Sequence[str]:
    while words and (os.path.basename(words[0]) in _WRAPPERS or _ASSIGNMENT.fullmatch(words[0])):
        words = words[1:]
    return words


def _pattern(word: str, values: Mapping[str, str]) -> str:
    pattern = ""
    for piece in _EXPANSION.split(word):
        name = "HOME" if piece == "~" else piece.strip("${}")
        if not _EXPANSION.fullmatch(piece):
            pattern += glob.escape(piece)
        elif name in values:
            pattern += glob.escape(values[name])
        else:
            pattern += "*"
    return pattern
