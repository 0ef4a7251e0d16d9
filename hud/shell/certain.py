"""The calls that a command line is sure to make: those before its first condition."""

import os
import re
from contextlib import suppress
from typing import NamedTuple

from tree_sitter import Node

from hud.base import paths
from hud.base.errors import TooBig
from hud.shell import marks
from hud.shell.scope import Scope
from hud.shell.walk import Streams, Walker, word_nodes

MAX_COMMAND = 20_000  # the parser can't be interrupted, and no real hook is this long

_UNCONDITIONAL = frozenset(
    "program list pipeline && | |& subshell command declaration_command variable_assignment "
    "variable_assignments redirected_statement file_redirect comment".split()
)
# What follows one of these may not run, or may run with a PATH that we can't know.
_LAST_CERTAIN = ("test", "command", "which", "type", "hash", "grep", "exit", "eval", ".", "source")
# An unknown variable may be set when a hook runs, unless it is another client's or a plugin's.
_SURELY_UNSET = ("_PROJECT_DIR", "PLUGIN_ROOT")


class Word(NamedTuple):
    text: str | None  # None: only running it would tell
    splits: str = ""  # an unquoted expansion in it whose value holds a space


class Call(NamedTuple):
    words: list[Word]
    directory: str
    path: str  # the PATH in which its program is looked up


def certain_calls(command: str, environment: dict[str, str], directory: str) -> list[Call]:
    return _calls(_CertainWalker(environment, directory), command)


def possible_calls(command: str, environment: dict[str, str], directory: str) -> list[Call]:
    """Those behind a condition too."""
    return _calls(_PossibleWalker(environment, directory), command)


def _calls(walker: "_CertainWalker", command: str) -> list[Call]:
    if len(command) > MAX_COMMAND:
        return []
    with suppress(_Uncertain, TooBig, RecursionError):
        walker.follow(marks.shown(command))
    return walker.calls


class _Uncertain(Exception):
    """Ends the walk: nothing from here on is sure to run."""


class _CertainWalker(Walker):
    last_programs: tuple[str, ...] = _LAST_CERTAIN

    def __init__(self, environment: dict[str, str], directory: str) -> None:
        super().__init__(Scope(directory, {"PATH": os.defpath, **environment}, _missing_variable))
        self.calls: list[Call] = []
        self._splits = ""

    def on_syntax_error(self, source: str) -> None:
        raise _Uncertain

    def on_step(self, node: Node) -> None:
        if node.type in _UNCONDITIONAL:
            return
        if self.words.script.text(node).startswith("[["):  # to dash, that is the name of a program
            self.calls.append(Call([Word("[[")], self.scope.cwd, ""))
        raise _Uncertain

    def command(self, node: Node, streams: Streams, chained: bool) -> str:
        words = [self._word(child) for child in word_nodes(node)]
        if not words:
            return marks.UNKNOWN
        path = self.variable("PATH")
        has_own_path = re.search(r"(?:^|\s)PATH=", self.words.script.text(node))
        if not has_own_path and not marks.is_vague(path):
            self.calls.append(Call(words, self.scope.cwd, path))
        program = words[0].text
        if program in self.last_programs:
            raise _Uncertain
        if program == "cd":
            self._change_folder(words[-1].text)
        return marks.UNKNOWN

    def _change_folder(self, target: str | None) -> None:
        if not target or not os.path.isdir(os.path.join(self.scope.cwd, target)):
            raise _Uncertain
        self.scope.change_folder(target, chained=True)

    def _word(self, node: Node) -> Word:
        self._splits = ""
        text = self.words.value(node, split=True)
        if marks.is_vague(text):
            return Word(None, self._splits)
        return Word(text, self._splits)

    def split(self, value: str, source: str) -> str:
        """Keep the word whole, as its author meant it, and note that the shell won't."""
        if "'" in source or '"' in source:  # as in ${A:-"b c"}, of which only a part splits
            return marks.UNKNOWN
        if " " in value and not marks.is_vague(value):
            self._splits = self._splits or source
        return value

    def glob(self, source: str) -> str:
        if re.search(r"[*?\[{]", source):
            return marks.UNKNOWN
        return source

    def variable(self, name: str) -> str:
        value = self.scope.variable(name)
        if name in ("@", "*") or marks.BREAK in value:  # any number of words
            return marks.UNKNOWN
        return value

    def substitute(self, node: Node) -> str:
        """Its calls are left out: the command goes on if they fail."""
        if self.words.script.text(node).strip() == "$(git rev-parse --show-toplevel)":
            return paths.project_root(self.scope.cwd)
        return marks.UNKNOWN

    def input(self, target: str) -> str:
        return marks.UNKNOWN


class _PossibleWalker(_CertainWalker):
    last_programs = ()

    def on_step(self, node: Node) -> None:
        pass


def _missing_variable(name: str) -> str:
    if name.endswith(_SURELY_UNSET):
        return ""
    return marks.UNSET
