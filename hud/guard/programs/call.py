"""One run of a program, as its check sees it."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from hud.guard.inspection import Inspection
from hud.shell import globs
from hud.shell.walk import Walker


class Options:
    """Arguments read as getopt would, though without knowing every option.

    Wherever names are asked for, they are one string with blanks between them: "-f --force".
    """

    def __init__(self, args: Sequence[str], valued: str = "", in_front: bool = False) -> None:
        """`valued` names the options that take a value. With `in_front`, the first operand ends them."""
        self.operands: list[str] = []
        self._given: list[tuple[str, str]] = []  # a name, and its value if it takes one
        self._valued = set(valued.split())
        rest = iter(args)
        for word in rest:
            if word == "--":
                self.operands += rest
            elif word in self._valued:
                self._given.append((word, next(rest, "")))
            elif word.startswith("--"):
                name, _, value = word.partition("=")
                self._given.append((name, value))
            elif word.startswith("-") and word != "-":
                self._read_letters(word, rest)
            else:
                self.operands.append(word)
                if in_front:
                    self.operands += rest

    def _read_letters(self, word: str, rest: Iterator[str]) -> None:
        """As in `-rf`, `-n5` and `-xf FILE`."""
        for end, letter in enumerate(word[1:], 2):
            name = f"-{letter}"
            if name in self._valued:
                self._given.append((name, word[end:] or next(rest, "")))
                return
            self._given.append((name, ""))

    @property
    def first_operand(self) -> str:
        return first(self.operands)

    def has(self, names: str) -> bool:
        return bool(self.values(names))

    def has_prefix(self, prefix: str) -> bool:
        return any(name.startswith(prefix) for name, _ in self._given)

    def values(self, names: str) -> list[str]:
        wanted = names.split()
        return [value for name, value in self._given if name in wanted]


class Call(NamedTuple):
    name: str
    args: list[str]
    stdin: str
    cwd: str
    check: Inspection
    shell: Walker

    def options(self, valued: str = "", in_front: bool = False) -> Options:
        return Options(self.args, valued, in_front)

    def absolute(self, word: str) -> str:
        return globs.absolute(word, self.cwd)

    def run(self, words: Sequence[str], cwd: str = "") -> str:
        """Check a program that this one starts."""
        return self.shell.run(words, self.stdin, cwd or self.cwd)

    def run_each(self, command: Sequence[str], slot: str, items: Sequence[str]) -> str:
        """Check the command once for each item, put in the place of `slot`."""
        output = ""
        for item in items:
            output += self.run([word.replace(slot, item) for word in command])
        return output

    def script(self, text: str, arguments: Sequence[str] = ("sh",)) -> str:
        """Follow `text` in a shell of its own."""
        return self.shell.follow_in_new_shell(text, self.stdin, arguments, self.cwd)


# A check returns what the program prints, or None if that is unknown.
Check = Callable[[Call], str | None]


def table(*rows: tuple[str, Check]) -> dict[str, Check]:
    return {name: check for names, check in rows for name in names.split()}


def first(words: Sequence[str]) -> str:
    """Empty if there is none."""
    return words[0] if words else ""


def as_lines(words: Sequence[str]) -> str:
    return "".join(f"{word}\n" for word in words)
