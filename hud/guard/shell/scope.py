"""One shell's variables and working folder, and the builtins that change them."""

import os
from collections.abc import Sequence

from hud.guard import marks, places

_NEVER_EMPTY = frozenset("$ ? # ! - RANDOM PPID UID EUID SECONDS LINENO HOSTNAME BASH_SOURCE".split())


class Scope:
    def __init__(self, cwd: str, home: str) -> None:
        self.folders: tuple[str, ...] = (cwd,)  # a second one is where a failed `cd` would leave us
        self.tested: set[str] = set()
        self.exit_traps: list[str] = []
        self._made: set[str] = set()
        self._variables = {"HOME": home, "USER": os.environ.get("USER") or os.path.basename(home)}
        self._arguments: Sequence[str] = (marks.UNKNOWN,)
        self._stack: tuple[str, ...] = ()
        self._exits_on_error = False

    def copy(self) -> "Scope":
        inner = Scope.__new__(Scope)
        vars(inner).update(vars(self), _variables=dict(self._variables), exit_traps=[])
        return inner

    def variable(self, name: str) -> str:
        if name == "PWD":
            return self.folders[0]
        if name in ("@", "*"):
            return marks.BREAK.join(self._arguments[1:])
        if name.isdecimal() and len(name) < 4:
            return self._arguments[int(name)] if int(name) < len(self._arguments) else marks.UNSET
        if name in self._variables:
            return self._variables[name]
        # Of the environment we take only paths, so that no secret in it can reach a reason.
        value = os.environ.get(name, "")
        if value.startswith("/") and ":" not in value:
            return value
        return marks.UNKNOWN if value or name in _NEVER_EMPTY else marks.UNSET

    def assign(self, name: str, value: str, adds: bool = False) -> None:
        self._variables[name] = marks.BREAK.join((self.variable(name), value))[-100_000:] if adds else value

    def set_arguments(self, arguments: Sequence[str]) -> Sequence[str]:
        """Returns those that were in force."""
        outer, self._arguments = self._arguments, arguments
        return outer

    def note_tested(self, word: str) -> None:
        self.tested.add(self._path(word))

    def builtin(self, words: list[str], stdin: str, chained: bool) -> bool:
        """Apply what the command does to this shell. True if that is all it does."""
        name, operands = words[0], [word for word in words[1:] if word == "-" or not word.startswith("-")]
        if name in ("cd", "pushd"):
            self._stack += self.folders[:1] if name == "pushd" else ()
            self._enter(operands[0] if operands else self.variable("HOME"), chained)
        elif name == "popd":
            self.folders, self._stack = self._stack[-1:] or self.folders, self._stack[:-1]
        elif name == "set":
            self._exits_on_error |= any(word[:1] == "-" and "e" in word for word in words[1:2])
            if "--" in words:
                self._arguments = words[words.index("--") :]
        elif name == "read":
            lines = marks.BREAK.join(filter(None, stdin.split("\n"))) or marks.UNKNOWN
            for variable in operands or ["REPLY"]:
                self.assign(variable, lines)
        elif name == "test":
            self.tested.update(map(self._path, operands))
        elif name == "mkdir":
            self._made.update(map(self._path, operands))
            return False
        else:
            return name in ("true", "false", ":", "exit", "return", "break", "continue", "shift", "wait")
        return True

    def _enter(self, word: str, chained: bool) -> None:
        if word.startswith(marks.UNSET):
            word = marks.UNKNOWN + word[1:]
        folder = self._path(self.variable("OLDPWD") if word == "-" else word)
        self.assign("OLDPWD", self.folders[0])
        sure = chained or self._exits_on_error or places.is_pattern(folder) or folder in self._made
        self.folders = (folder,) if sure or os.path.isdir(folder) else (folder, self.folders[-1])

    def _path(self, word: str) -> str:
        return os.path.normpath(places.absolute(word, self.folders[0]))
