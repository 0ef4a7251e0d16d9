"""Patterns for commands, as the tables and `ask_commands` write them: a program, then words.

    volume rm|prune   its first operands, in order. `a|b` is either, `*` is any text, and `[*]` a star.
    ...               any number of operands
    -v|--volumes      an option, wherever it stands. `--env=prod*` also fits `--env production`.
    !--check          an option, operand or NAME=value that must not be there

Which options take a value is not known, so a word after an option may or may not be an operand.
"""

import os
import re
from collections.abc import Sequence
from typing import NamedTuple

_GAP = "..."
_REHEARSALS = "--help|-help|--dry-run|-dry-run|--dryrun|--dryRun|--pretend|--what-if|--preview-only"
_TURNED_OFF = ("false", "none")  # as in --dry-run=none
_ENDINGS = (".sh", ".exe", ".js", ".phar")


def program_name(word: str) -> str:
    """Without its folder, version or ending. The package `@railway/cli@4` is "railway"."""
    word = word.lower().removeprefix("npm:")
    if word.startswith("@"):
        word = word[1:].partition("/")[0]
    name = os.path.basename(word).partition("@")[0].partition("==")[0]
    if name.endswith(_ENDINGS):
        return name.rpartition(".")[0]
    if name.startswith(("python", "php")):
        return name.rstrip("0123456789.")
    return name


class Arguments:
    """A program's arguments, and the NAME=value words before it."""

    def __init__(self, words: Sequence[str], assignments: Sequence[str] = ()) -> None:
        self.words = words
        self.assignments = [word.replace('"', "").replace("'", "") for word in assignments]
        self.options: list[str] = []  # each by its name, and again as name=value
        for word, following in zip(words, [*words[1:], ""], strict=False):
            if _is_option(word):
                self._add_option(word, following)

    def _add_option(self, word: str, following: str) -> None:
        name, equals, value = word.partition("=")
        if value.lower() not in _TURNED_OFF:
            self.options.append(name)
        self.options.append(word if equals else f"{name}={following}")
        if re.fullmatch(r"-[A-Za-z]{2,4}", word):  # as in -fv
            self.options += [f"-{letter}" for letter in word[1:]]

    def option(self, choices: str) -> str | None:
        return next((option for option in self.options if _fits(option, choices)), None)

    def values(self, names: str) -> list[str]:
        pairs = (option.partition("=") for option in self.options)
        return [value for name, equals, value in pairs if equals and _fits(name, names)]

    def holds(self, choices: str) -> bool:
        return any(_fits(word, choices) for word in (*self.words, *self.options, *self.assignments))

    def may_be_value(self, place: int) -> bool:
        before = self.words[place - 1] if place else ""
        return _is_option(before) and "=" not in before and before != "--"

    @property
    def is_rehearsal(self) -> bool:
        """A dry run, or a call for help. Before other words, -h names a host."""
        if not self.words:
            return False
        asks_for_help = self.words[0] == "help" or self.words[-1] in ("help", "-h")
        return asks_for_help or self.option(_REHEARSALS) is not None


class Match(NamedTuple):
    words: tuple[str, ...]  # what fitted the pattern's own words: no value, and so no password
    end: int  # the place after the last operand that it took


class Pattern:
    def __init__(self, line: str) -> None:
        programs, *words = line.split()
        self.programs = programs.split("|")
        self.options = [word for word in words if word.startswith("-")]
        self._excluded = [word[1:] for word in words if word.startswith("!")]
        self._operands = [word.lower() for word in words if not word.startswith(("-", "!"))]

    def match(self, arguments: Arguments) -> Match | None:
        found = self._follow(arguments).get(len(self._operands))
        if found is None or any(map(arguments.holds, self._excluded)):
            return None
        words = found.words
        for choices in self.options:
            option = arguments.option(choices)
            if option is None:
                return None
            words += (option.partition("=")[0],)
        return Match(words, found.end)

    def could_match(self, arguments: Arguments) -> bool:
        """Whether it would match with some more arguments after these."""
        return bool(self._follow(arguments)) and not any(map(arguments.holds, self._excluded))

    def _follow(self, arguments: Arguments) -> dict[int, Match]:
        """Every reading of the arguments that fits so far, by how many of the pattern's words it has used."""
        readings = self._past_gaps({0: Match((), 0)})
        for place, word in enumerate(arguments.words):
            if not readings or len(self._operands) in readings:
                break
            if _is_option(word):
                continue
            following: dict[int, Match] = {}
            for used, reading in readings.items():
                wanted = self._operands[used]
                if wanted == _GAP or arguments.may_be_value(place):
                    following.setdefault(used, reading)
                if wanted != _GAP and _fits(word.lower(), wanted):
                    following[used + 1] = Match((*reading.words, _shown(word, wanted)), place + 1)
            readings = self._past_gaps(following)
        return readings

    def _past_gaps(self, readings: dict[int, Match]) -> dict[int, Match]:
        """A gap may also stand for nothing."""
        for used, wanted in enumerate(self._operands):
            if wanted == _GAP and used in readings:
                reading = readings[used]
                readings[used + 1] = reading._replace(words=(*reading.words, "…"))
        return readings


def _is_option(word: str) -> bool:
    return word.startswith("-") and word != "-"


def _shown(word: str, choices: str) -> str:
    """What fitted a wildcard may be an address with a password in it."""
    is_plain = word.lower() in choices.split("|") or re.fullmatch(r"[a-z][a-z:/._-]{0,40}", word)
    return word if is_plain and choices != "*" else "…"


def _fits(word: str, choices: str) -> bool:
    if "*" not in choices:
        return word in choices.split("|")
    return any(_fits_glob(word, choice) for choice in choices.split("|"))


def _fits_glob(word: str, glob: str) -> bool:
    """fnmatch would compile an expression for each, which costs more than all the rest."""
    word = word.replace("*", "\0")
    start, *pieces = glob.replace("[*]", "\0").split("*")
    if not pieces:
        return word == start
    if not word.startswith(start):
        return False
    rest = word[len(start) :]
    for piece in filter(None, pieces[:-1]):
        _, found, rest = rest.partition(piece)
        if not found:
            return False
    return rest.endswith(pieces[-1])
