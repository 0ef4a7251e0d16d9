"""The programs that a hook's command line is sure to start, found without running it."""

import os
import re
from collections.abc import Iterator
from typing import NamedTuple

import tree_sitter
import tree_sitter_bash

from hud.base import paths

MAX_COMMAND = 20_000

_PARSER = tree_sitter.Parser(tree_sitter.Language(tree_sitter_bash.language()))
_SEQUENCES = ("program", "list", "pipeline", "redirected_statement", "subshell", "variable_assignments")
_IGNORED = ("comment", "file_redirect", "heredoc_redirect", "herestring_redirect")
# What follows one of these may not run, or may run with a PATH that we can't know.
_LAST_CERTAIN = ("[", "test", "command", "which", "type", "hash", "grep", "exit", "eval", ".", "source")
_PARAMETER = re.compile(r"\$(?:(\w+)|\{(\w+)(?::?-(.*))?\})", re.DOTALL)


class Word(NamedTuple):
    text: str | None  # None: only running it would tell
    splits: str = ""  # an unquoted expansion in it whose value holds a space


class Call(NamedTuple):
    words: list[Word]
    directory: str
    path: str  # the PATH in which its program is looked up


class Walk:
    """Follows a command line up to its first condition."""

    def __init__(self, environment: dict[str, str], directory: str) -> None:
        self.variables: dict[str, str | None] = {**environment, "PWD": directory}
        self._directory = directory
        self._over = False

    def calls(self, command: str) -> list[Call]:
        if len(command) > MAX_COMMAND:
            return []
        tree = _PARSER.parse(command.encode(errors="replace"))
        try:
            return [] if tree.root_node.has_error else list(self._statement(tree.root_node))
        except RecursionError:
            return []

    def _statement(self, node: tree_sitter.Node) -> Iterator[Call]:
        if self._over or node.type in _IGNORED:
            return
        if node.type in (*_SEQUENCES, "declaration_command"):
            for child in node.children:
                self._over |= child.type == "||"
                if child.is_named:
                    yield from self._statement(child)
        elif node.type == "variable_assignment":
            value = node.child_by_field_name("value")
            self.variables[_source(node).partition("=")[0]] = self._word(value).text if value else ""
        elif node.type == "command":
            yield from self._command(node)
        else:
            if _source(node).startswith("[["):  # to dash, that is the name of a program
                yield Call([Word("[[")], self._directory, "")
            self._over = True

    def _command(self, node: tree_sitter.Node) -> Iterator[Call]:
        nodes = [*node.children_by_field_name("name"), *node.children_by_field_name("argument")]
        words, path = [self._word(child) for child in nodes], self.variables.get("PATH", os.defpath)
        if not words or path is None or re.search(r"(?:^|\s)PATH=", _source(node)):
            return
        yield Call(words, self._directory, path)
        if words[0].text == "cd":
            target = os.path.join(self._directory, words[-1].text or "\0")
            self._over = not os.path.isdir(target)
            self._directory = self.variables["PWD"] = os.path.normpath(target)
        self._over |= words[0].text in _LAST_CERTAIN

    def _word(self, node: tree_sitter.Node, quoted: bool = False) -> Word:
        source = _source(node)
        if node.type in ("command_name", "concatenation", "string"):
            pieces = [self._word(child, node.type == "string") for child in node.named_children]
            texts = [piece.text for piece in pieces if piece.text is not None]
            splits = next((piece.splits for piece in pieces if piece.splits), "")
            return Word("".join(texts) if len(texts) == len(pieces) else None, splits)
        if node.type == "raw_string":
            return Word(source[1:-1])
        if node.type == "string_content":
            return Word(re.sub(r'\\([$`"\\])', r"\1", source))
        if node.type in ("word", "number") and not re.search(r"[*?\[{]", source):
            text = re.sub(r"\\(.)", r"\1", source)
            return Word(os.path.expanduser(text) if source.startswith("~") else text)
        value = self._expand(source.lstrip())
        if value is not None and source[:1].isspace():  # the grammar counts a space before it as its own
            value = source[: len(source) - len(source.lstrip())] + value
        return Word(value, source if value and " " in value and not quoted else "")

    def _expand(self, source: str) -> str | None:
        if re.fullmatch(r"\$\(git rev-parse --show-toplevel\)", source):
            return paths.project_root(self._directory)
        if not (found := _PARAMETER.fullmatch(source)):
            return None
        name, default = found[1] or found[2], found[3]
        if name in self.variables and (self.variables[name] != "" or default is None):
            return self.variables[name]
        if default is None:
            # An unknown variable may be set when the hook runs, unless it is another client's or a plugin's.
            return "" if name.endswith(("_PROJECT_DIR", "PLUGIN_ROOT")) else None
        expanded = re.sub(r"\$(\w+)", lambda inner: self.variables.get(inner[1]) or inner[0], default)
        return None if re.search(r"[$`'\"~]", expanded) else expanded


def _source(node: tree_sitter.Node) -> str:
    return (node.text or b"").decode()
