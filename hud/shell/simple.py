"""A command line taken apart into its simple commands, as they were written. Nothing is expanded."""

import re
import shlex
from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from hud.base.errors import TooBig
from hud.shell import marks, parser
from hud.shell.parser import Script
from hud.shell.walk import word_nodes

_PLAIN_NODES = frozenset(
    "program list pipeline command command_name redirected_statement file_redirect file_descriptor "
    "variable_assignment variable_name word number string string_content raw_string concatenation".split()
)
_INSIDE_A_WORD = ("command_substitution", "process_substitution")
_NAMES_NO_FILE = r"\d?>&\d|[\d&]?>>? ?/dev/null"
_PATTERN = r"[*?\[{]|^~"


class Simple(NamedTuple):
    assignments: tuple[str, ...]  # those in front, as written
    written: tuple[str, ...]  # the program and its arguments, with their quotes
    words: tuple[str, ...]  # and without
    text: str  # without its redirects
    piped: bool  # it reads what another prints


class CommandLine(NamedTuple):
    commands: tuple[Simple, ...] = ()
    plain: bool = False  # fixed words, joined by `&&`, `||`, `;` or `|`, and no file is redirected
    redirects: bool = False  # as `2>&1` does
    has_patterns: bool = False  # a glob, braces or a `~`


def split(text: str) -> CommandLine:
    try:
        script = parser.parse(marks.shown(text))
    except TooBig:
        return CommandLine()
    nodes = list(_in_order(script.root))
    words = [script.text(node) for node in nodes if node.type == "word"]
    return CommandLine(
        commands=tuple(_simple(script, node) for node in nodes if node.type == "command"),
        plain=not script.root.has_error and all(_is_plain(script, node) for node in nodes),
        redirects=any(node.type == "file_redirect" for node in nodes),
        has_patterns=any(re.search(_PATTERN, word) for word in words),
    )


def _in_order(root: Node) -> Iterator[Node]:
    pending = [root]
    while pending:
        node = pending.pop()
        yield node
        if node.type not in _INSIDE_A_WORD:
            pending += reversed(node.children)


def _is_plain(script: Script, node: Node) -> bool:
    if not node.is_named:
        return node.type not in ("&", "|&", "$")
    if node.type == "file_redirect":
        return bool(re.fullmatch(_NAMES_NO_FILE, script.text(node).strip()))
    if node.type == "variable_assignment":  # alone, it changes what the later commands do
        return node.parent is not None and node.parent.type == "command"
    return node.type in _PLAIN_NODES


def _simple(script: Script, node: Node) -> Simple:
    assignments = [script.text(child) for child in node.children if child.type == "variable_assignment"]
    written = [script.text(word) for word in word_nodes(node)]
    return Simple(
        assignments=tuple(assignments),
        written=tuple(written),
        words=tuple(map(_unquoted, written)),
        text=script.text(node),
        piped=_follows_a_pipe(node),
    )


def _follows_a_pipe(node: Node) -> bool:
    while node.prev_sibling is None and node.parent is not None:
        node = node.parent
    return node.prev_sibling is not None and node.prev_sibling.type in ("|", "|&")


def _unquoted(word: str) -> str:
    try:
        return " ".join(shlex.split(word))
    except ValueError:
        return word
