"""One shell's variables and working folder, and the builtins that change them."""

import os
from collections.abc import Callable, Sequence

from hud.shell import globs, marks

_MAX_APPENDED = 100_000  # characters that a variable keeps under `+=`, which a loop may repeat
_MAX_POSITION_DIGITS = 3
_NO_EFFECT = ("true", "false", ":", "exit", "return", "break", "continue", "shift", "wait")


class Scope:
    def __init__(self, cwd: str, variables: dict[str, str], inherited: Callable[[str], str]) -> None:
        """`inherited` gives the value of a variable that is not in `variables` and that no step has set."""
        self.folders: tuple[str, ...] = (cwd,)  # a second one is where a failed `cd` would leave us
        self.arguments: Sequence[str] = (marks.UNKNOWN,)  # $0 first
        self.exit_traps: list[str] = []
        self.fallback_folders: tuple[str, ...] = ()  # where we are if a `cd` failed in an earlier `&&` list
        self._left_in_list: tuple[str, ...] = ()
        self._variables = variables
        self._inherited = inherited
        self._tested_paths: set[str] = set()
        self._made_folders: set[str] = set()
        self._pushed_folders: tuple[str, ...] = ()
        self._exits_on_error = False

    @property
    def cwd(self) -> str:
        return self.folders[0]

    def subshell(self) -> "Scope":
        """What is known of the disk stays shared."""
        inner = Scope.__new__(Scope)
        vars(inner).update(vars(self))
        inner._variables = dict(self._variables)
        inner.exit_traps = []
        return inner

    def variable(self, name: str) -> str:
        if name == "PWD":
            return self.cwd
        if name in ("@", "*"):
            return marks.BREAK.join(self.arguments[1:])
        if name.isdecimal() and len(name) <= _MAX_POSITION_DIGITS:
            return self._argument(int(name))
        if name in self._variables:
            return self._variables[name]
        return self._inherited(name)

    def _argument(self, position: int) -> str:
        if position < len(self.arguments):
            return self.arguments[position]
        return marks.UNSET

    def assign(self, name: str, value: str) -> None:
        self._variables[name] = value

    def append(self, name: str, value: str) -> None:
        """`+=`, taken as adding to an array."""
        joined = self.variable(name) + marks.BREAK + value
        self.assign(name, joined[-_MAX_APPENDED:])

    def note_tested(self, word: str) -> None:
        self._tested_paths.add(globs.normalised(word, self.cwd))

    def was_tested(self, word: str, cwd: str) -> bool:
        """Whether the script has asked if this file exists."""
        return globs.normalised(word, cwd) in self._tested_paths

    def note_made(self, folder: str) -> None:
        """A `cd` to it, or to a folder above it, will succeed."""
        folder = os.path.normpath(folder)
        while folder not in self._made_folders:
            self._made_folders.add(folder)
            folder = os.path.dirname(folder)

    def apply_builtin(self, words: list[str], stdin: str, chained: bool) -> bool:
        """Apply what the command does to this shell. True if that is all it does."""
        name = words[0]
        operands = [word for word in words[1:] if word == "-" or not word.startswith("-")]
        match name:
            case "cd":
                self._cd(operands, chained)
            case "pushd":
                self._pushed_folders += (self.cwd,)
                self._cd(operands, chained)
            case "popd":
                self._popd()
            case "set":
                self._set(words[1:])
            case "read":
                self._read(operands, stdin)
            case "test":
                for word in operands:
                    self.note_tested(word)
            case "mkdir":
                for word in operands:
                    self.note_made(globs.absolute(word, self.cwd))
                return False
            case _:
                return name in _NO_EFFECT
        return True

    def change_folder(self, word: str, chained: bool) -> None:
        """`chained`: the next step runs only if this one succeeds."""
        if word == "-":
            word = self.variable("OLDPWD")
        elif word.startswith(marks.UNSET):
            word = marks.UNKNOWN + word[1:]
        folder = globs.normalised(word, self.cwd)
        self.assign("OLDPWD", self.cwd)
        if self._may_be_entered(folder):
            self.folders = (folder,)
            if word.startswith("/"):
                self.fallback_folders = ()
        elif chained:
            self._left_in_list += self.folders
            self.folders = (folder,)
        elif self._exits_on_error:
            self.folders = (folder,)
        else:
            self.folders = (folder, self.folders[-1])

    def end_list(self, handles_failure: bool) -> None:
        """What follows a list runs even if a step of it failed, and `set -e` doesn't change that."""
        if not handles_failure:
            self.fallback_folders += self._left_in_list
        self._left_in_list = ()

    def _may_be_entered(self, folder: str) -> bool:
        return globs.is_pattern(folder) or folder in self._made_folders or os.path.isdir(folder)

    def _cd(self, operands: list[str], chained: bool) -> None:
        target = operands[0] if operands else self.variable("HOME")
        self.change_folder(target, chained)

    def _popd(self) -> None:
        if self._pushed_folders:
            self.folders = self._pushed_folders[-1:]
            self._pushed_folders = self._pushed_folders[:-1]

    def _set(self, arguments: list[str]) -> None:
        if arguments and arguments[0].startswith("-") and "e" in arguments[0]:
            self._exits_on_error = True
        if "--" in arguments:
            self.arguments = arguments[arguments.index("--") :]

    def _read(self, names: list[str], stdin: str) -> None:
        """Each name gets all the lines, so that one pass over a loop's body stands for every pass."""
        lines = [line for line in stdin.split("\n") if line]
        for name in names or ["REPLY"]:
            self.assign(name, marks.BREAK.join(lines) or marks.UNKNOWN)
