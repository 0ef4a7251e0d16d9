"""Tries find's expression on the files that exist, to tell which of them one of its actions would get."""

import math
import os
import re
import stat
import time
from collections.abc import Callable, Sequence
from fnmatch import fnmatchcase

from hud.guard.removals import Choice

_PRINTS = ("-print", "-print0")
_RUNS = ("-exec", "-execdir", "-ok", "-okdir")
_ALWAYS_TRUE = ("-true", "-depth", "-xdev", "-mount", "-follow", "-delete", "-ls", "-daystart", *_PRINTS)
_TAKE_NO_VALUE = ("-false", "-nouser", "-nogroup", "-readable", "-writable", "-executable", "-quit")
_TYPES = {"f": stat.S_ISREG, "d": stat.S_ISDIR, "l": stat.S_ISLNK}
_SIZE_UNITS = {"": 512, "b": 512, "c": 1, "k": 1 << 10, "M": 1 << 20, "G": 1 << 30}
_AGES = ("-mtime", "-atime", "-ctime", "-mmin", "-amin", "-cmin")
_NUMBER = r"([+-]?)(\d{1,18})([bckMG]?)"
_PLAIN_REGEX = r"(?:(?:[\w/.~-]|\\\.)\*?)+\$?"  # it means the same in every dialect
_DAY = 86_400


class _Unknown(Exception):
    """The result depends on a test that we can't try."""


class _File:
    def __init__(self, path: str, shown: str) -> None:
        self.path = path
        self.shown = shown  # as find prints it
        self.reached_action = False
        self.is_pruned = False


Test = Callable[[_File], bool]


class Expression:
    """A Selector. `action` is the action's place among `words`; None stands for what find prints."""

    def __init__(self, root: str, top: str, words: Sequence[str], action: int | None) -> None:
        """`top` is where `root`, as it was written, lies on the disk."""
        self._root = root.rstrip("/")
        self._top = top.rstrip("/")
        self._words = words
        self._action = action
        self._at = 0
        self._depths = {"-mindepth": 0, "-maxdepth": math.inf}
        self._selects_by_result = action is None and not any(word in _PRINTS for word in words)
        self._expression = self._any_of()

    def __call__(self, path: str) -> Choice:
        below = path.removeprefix(self._top).rstrip("/")
        depth = below.count("/")
        file = _File(path, self._root + below)
        is_selected = depth >= self._depths["-mindepth"] and self._selects(file)
        return Choice(is_selected, descends=not file.is_pruned and depth < self._depths["-maxdepth"])

    def _selects(self, file: _File) -> bool | None:
        try:
            result = self._expression(file)
        except (_Unknown, OSError):
            return file.reached_action or None
        return result if self._selects_by_result else file.reached_action

    def _peek(self) -> str | None:
        return self._words[self._at] if self._at < len(self._words) else None

    def _take(self) -> str:
        word = self._peek()
        self._at += 1
        return word or ""

    def _any_of(self) -> Test:
        branches = [self._all_of()]
        while self._peek() in ("-o", "-or"):
            self._take()
            branches.append(self._all_of())
        return lambda file: any(branch(file) for branch in branches)

    def _all_of(self) -> Test:
        tests = []
        while self._peek() not in (None, "-o", "-or", ")"):
            tests.append(self._term())
        return lambda file: all(test(file) for test in tests)

    def _term(self) -> Test:
        is_action = self._at == self._action
        word = self._take()
        if word in ("!", "-not"):
            negated = self._term()
            return lambda file: not negated(file)
        if word == "(":
            group = self._any_of()
            self._take()
            return group
        if word in _RUNS:
            while self._take() not in (";", "+") and self._peek() is not None:
                pass
        if is_action or (self._action is None and word in _PRINTS):
            return _reach_action
        return self._test(word)

    def _test(self, word: str) -> Test:
        if word in _ALWAYS_TRUE or word in ("-a", "-and"):
            return lambda file: True
        if word == "-prune":
            return _prune
        if word == "-empty":
            return _is_empty
        if word in _RUNS or word in _TAKE_NO_VALUE:
            return _unknown
        value = self._take()
        if word in self._depths and value.isdecimal():
            self._depths[word] = int(value)
            return lambda file: True
        return lambda file: _passes(file, word, value)


def _passes(file: _File, test: str, value: str) -> bool:
    match test:
        case "-name":
            return fnmatchcase(os.path.basename(file.shown), value)
        case "-iname":
            return fnmatchcase(os.path.basename(file.shown).lower(), value.lower())
        case "-path" | "-wholename":
            return fnmatchcase(file.shown, value)
        case "-ipath":
            return fnmatchcase(file.shown.lower(), value.lower())
        case "-regex" if re.fullmatch(_PLAIN_REGEX, value):
            return bool(re.fullmatch(value, file.shown))
        case "-type" if value in _TYPES:
            return _TYPES[value](os.lstat(file.path).st_mode)
    number = re.fullmatch(_NUMBER, value)
    if number and test == "-size":
        return _compares(math.ceil(os.lstat(file.path).st_size / _SIZE_UNITS[number[3]]), number)
    if number and test in _AGES:
        seconds = time.time() - getattr(os.lstat(file.path), f"st_{test[1]}time")
        return _compares(seconds // (_DAY if test.endswith("time") else 60), number)
    raise _Unknown


def _compares(measured: float, number: re.Match[str]) -> bool:
    sign = number[1]
    wanted = int(number[2])
    if sign == "+":
        return measured > wanted
    if sign == "-":
        return measured < wanted
    return measured == wanted


def _is_empty(file: _File) -> bool:
    """Only a folder counts, as the point is what would be lost."""
    return os.path.isdir(file.path) and not os.listdir(file.path)


def _prune(file: _File) -> bool:
    file.is_pruned = True
    return True


def _reach_action(file: _File) -> bool:
    file.reached_action = True
    return True


def _unknown(file: _File) -> bool:
    raise _Unknown
