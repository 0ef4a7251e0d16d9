"""The guard's walk of a shell command: it hands each redirect and each program to the checks."""

import os
from collections.abc import Sequence

from tree_sitter import Node

from hud.guard import programs
from hud.guard.deletion import empty
from hud.guard.inspection import Inspection
from hud.guard.programs.call import Call
from hud.shell import globs, marks
from hud.shell.scope import Scope
from hud.shell.walk import Streams, Walker

_NEVER_EMPTY = frozenset("$ ? # ! - RANDOM PPID UID EUID SECONDS LINENO HOSTNAME BASH_SOURCE".split())


class GuardWalker(Walker):
    def __init__(self, check: Inspection, cwd: str) -> None:
        home = check.places.home
        user = os.environ.get("USER") or os.path.basename(home)
        super().__init__(Scope(cwd, {"HOME": home, "USER": user}, _from_environment))
        self._check = check

    def on_step(self, node: Node) -> None:
        self._check.note_step()

    def on_syntax_error(self, source: str) -> None:
        self._check.start_program("a command that can't be parsed")
        if risk := programs.first_risk(self._check, source, self.scope.cwd):
            self._check.flag("unclear-command", f"its syntax is broken, and it mentions {risk}")

    def on_write(self, word: str, append: bool) -> None:
        for cwd in self.scope.folders:
            self._check.write(word, cwd, append)

    def on_output(self, word: str, text: str, append: bool) -> None:
        self._check.write_text(text)
        self._check.save(word, self.scope.cwd, text, append)
        path = globs.absolute(word, self.scope.cwd)
        if marks.is_vague(text):
            self._check.scratch.note_unknown_content(path)
        elif not append:
            self._check.scratch.note_filled(path)
        if not append and not text.strip():
            empty(self._check, word, self.scope.cwd)

    def on_fork_bomb(self) -> None:
        self._check.flag("system-halt", "a function that forks itself without end")

    def command(self, node: Node, streams: Streams, chained: bool) -> str:
        text = self.words.script.text
        assignments = [text(child) for child in node.named_children if child.type == "variable_assignment"]
        with self._check.assigning(assignments):
            return super().command(node, streams, chained)

    def run(self, words: Sequence[str], stdin: str, cwd: str) -> str:
        if not words:
            return ""
        self._check.note_step()
        name, *args = words
        with self.nested():
            return programs.inspect(Call(name, args, stdin, cwd, self._check, self))

    def read_file(self, word: str) -> str:
        for cwd in self.scope.folders:
            self._check.read(word, cwd)
        return self._check.saved(word, self.scope.cwd) or marks.UNKNOWN

    def unknown_home(self, prefix: str) -> str:
        """Judge it as the home folder that it is meant to be."""
        return "/home/" + prefix.removeprefix("~")

    def variable(self, name: str) -> str:
        return self._check.variable(name, self.scope.variable(name))


def _from_environment(name: str) -> str:
    """Of the environment we take only paths, so that no secret in it can reach a reason."""
    value = os.environ.get(name, "")
    if value.startswith("/") and ":" not in value:
        return value
    if value or name in _NEVER_EMPTY:
        return marks.UNKNOWN
    return marks.UNSET
