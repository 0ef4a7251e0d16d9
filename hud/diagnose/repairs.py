"""The mechanical fixes for a hook: a script's mode, a timeout's unit, quoting and anchored paths."""

import os
import re
import shlex
from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from hud.base import paths
from hud.base.errors import TooBig
from hud.base.text import storable
from hud.diagnose import portability, timeouts
from hud.diagnose.inventory import ListedHook
from hud.hookconfig import startability
from hud.hookconfig.startability import Obstacle
from hud.shell import parser
from hud.shell.certain import MAX_COMMAND

_FOLDER = re.compile(r"\$(?P<brace>\{)?(?P<name>\w+_PROJECT_DIR|\w*PLUGIN_ROOT|HOME)(?(brace)\})")
_GIT_TOP = "$(git rev-parse --show-toplevel)"
_NOT_ENTERED = ("comment", "raw_string", "heredoc_body", "variable_assignment")


class Repair(NamedTuple):
    listed: ListedHook
    values: dict[str, object]  # new ones for the handler's keys
    executables: list[str]  # files that must become so


class _Edit(NamedTuple):
    start: int  # in bytes
    end: int
    text: str


def of(listed: ListedHook) -> Repair:
    """A command is changed only if it then starts the same scripts."""
    hook = listed.hook
    values: dict[str, object] = {}
    if (timeout := timeouts.in_right_unit(hook)) is not None:
        values["timeout"] = timeout
    if not hook.is_command:
        return Repair(listed, values, [])
    changes = _exec_form(listed) if hook.arguments is not None else _shell_form(listed)
    if changes and _is_no_worse(listed, listed.with_handler(changes)):
        values |= changes
    return Repair(listed, values, _not_executable(listed.with_handler(values)))


def _exec_form(listed: ListedHook) -> dict[str, object]:
    """No shell reads these words, so they need no quotes."""
    hook = listed.hook
    anchor = portability.anchor(listed)
    relative = {script.name for script in portability.relative_scripts(listed)}
    names_folder = portability.is_shared(listed) and portability.names_own_folder(listed)

    def anchored(word: object) -> object:
        if not isinstance(word, str):
            return word
        if word in relative:
            return f"{anchor}/{os.path.normpath(word)}"
        if names_folder:
            return portability.own_folder_pattern(listed).sub(lambda _: anchor, word)
        return word

    new = {"command": anchored(hook.handler["command"]), "args": list(map(anchored, hook.handler["args"]))}
    return {key: value for key, value in new.items() if value != hook.handler[key]}


def _shell_form(listed: ListedHook) -> dict[str, object]:
    original = listed.hook.command
    if len(original) > MAX_COMMAND or storable(original) != original:
        return {}
    for step in (_quote_literal_path, _quote_variables, _anchor_paths):
        listed = listed.with_handler({"command": step(listed)})
    if listed.hook.command == original:
        return {}
    return {"command": listed.hook.command}


def _quote_literal_path(listed: ListedHook) -> str:
    command = listed.hook.command
    obstacle = _obstacle(listed)
    if obstacle and obstacle.kind == "unquoted_path" and obstacle.subject:
        return command.replace(obstacle.subject, shlex.quote(obstacle.subject))
    return command


def _quote_variables(listed: ListedHook) -> str:
    """With braces too: a client may quote the bare form itself."""
    command = listed.hook.command
    obstacle = _obstacle(listed)
    breaks_here = obstacle is not None and obstacle.kind == "unquoted_path"
    breaks_there = portability.is_shared(listed) and startability.breaks_on_spaces(
        listed.hook, listed.sampler
    )
    if not breaks_here and not breaks_there:
        return command
    edits = []
    for node in _nodes(command, ("simple_expansion", "expansion", "command_substitution")):
        written = _text(node).lstrip()  # the grammar counts a space before it as its own
        start = node.end_byte - len(written.encode())
        if folder := _FOLDER.fullmatch(written):
            written = f"${{{folder['name']}}}"
        elif written != _GIT_TOP:
            continue
        is_quoted = node.parent is not None and node.parent.type == "string"
        edits.append(_Edit(start, node.end_byte, written if is_quoted else f'"{written}"'))
    return _edited(command, edits)


def _anchor_paths(listed: ListedHook) -> str:
    command = listed.hook.command
    relative = {script.name for script in portability.relative_scripts(listed)}
    folder = portability.anchor_folder(listed)
    names_folder = portability.is_shared(listed) and portability.names_own_folder(listed)
    anchor = f'"{portability.anchor(listed)}"'
    edits = []
    for node in _nodes(command, ("word", "string", "raw_string")):
        is_part = node.parent is not None and node.parent.type == "concatenation"
        word = _literal(node)
        if is_part or word is None:
            continue
        if word in relative:
            name = os.path.normpath(word)
        elif names_folder and os.path.join(word, "").startswith(os.path.join(folder, "")):
            name = os.path.relpath(word, folder)
        else:
            continue
        path = anchor if name == "." else f"{anchor}/{shlex.quote(name)}"
        edits.append(_Edit(node.start_byte, node.end_byte, path))
    return _edited(command, edits)


def _nodes(command: str, types: tuple[str, ...]) -> Iterator[Node]:
    """In order, and none inside another. There are none where the parser had to alter the text."""
    try:
        script = parser.parse(command)
    except TooBig:
        return
    if script.root.has_error or script.source != command.encode(errors="replace"):
        return
    waiting = [script.root]
    while waiting:
        node = waiting.pop()
        if node.type in types:
            yield node
        elif node.type not in _NOT_ENTERED:
            waiting.extend(reversed(node.children))


def _text(node: Node) -> str:
    return (node.text or b"").decode(errors="replace")


def _literal(node: Node) -> str | None:
    """A word without its quotes, unless the shell would make more of it."""
    written = _text(node)
    if node.type == "raw_string":
        return written[1:-1]
    if re.search(r"[$`\\*?\[{~]", written):
        return None
    return written.strip('"')


def _edited(command: str, edits: list[_Edit]) -> str:
    if not edits:
        return command
    source = command.encode(errors="replace")
    for edit in reversed(edits):
        source = source[: edit.start] + edit.text.encode() + source[edit.end :]
    return source.decode()


def _obstacle(listed: ListedHook) -> Obstacle | None:
    return startability.obstacle_on_disk(listed.hook, listed.sampler, listed.directory)


def _is_no_worse(before: ListedHook, after: ListedHook) -> bool:
    was = _obstacle(before)
    now = _obstacle(after)
    if was and was.kind == "unquoted_path":
        return now is None or now.kind == "not_executable"
    return _scripts(before) == _scripts(after)


def _scripts(listed: ListedHook) -> list[str]:
    found = startability.scripts(listed.hook, listed.sampler, listed.directory, conditional=True)
    return [script.path for script in found]


def _not_executable(listed: ListedHook) -> list[str]:
    """A project's hook can't have us make a file outside the project executable."""
    obstacle = _obstacle(listed)
    if obstacle is None or obstacle.kind != "not_executable":
        return []
    inside = os.path.join(paths.project_root(listed.directory), "")
    if listed.hook.scope != "user" and not os.path.realpath(obstacle.subject).startswith(inside):
        return []
    return [obstacle.subject]
