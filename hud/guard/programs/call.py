"""One run of a program, as its check sees it."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, Protocol

from hud.guard.inspection import Inspection


class Runner(Protocol):
    def script(
        self, text: str, stdin: str = "", arguments: Sequence[str] | None = None, cwd: str = ""
    ) -> str: ...

    def run(self, words: Sequence[str], stdin: str, cwd: str) -> str: ...

    def at_exit(self, text: str) -> None: ...

    def was_tested(self, word: str, cwd: str) -> bool: ...


class Options(NamedTuple):
    given: list[tuple[str, str]]  # "-r" or "--force", and its value if it takes one
    operands: list[str]

    def has(self, names: str) -> bool:
        return bool(self.values(names))

    def values(self, names: str) -> list[str]:
        wanted = names.split()
        return [value for name, value in self.given if name in wanted]


class Call(NamedTuple):
    name: str
    args: list[str]
    stdin: str
    cwd: str
    check: Inspection
    shell: Runner

    def options(self, valued: str = "", in_front: bool = False) -> Options:
        """Read the arguments as getopt would, though without knowing every option.

        `valued` names those that take a value. With `in_front`, the first operand ends the options.
        """
        takes_value = valued.split()
        given, operands = list[tuple[str, str]](), list[str]()
        rest = iter(self.args)
        for word in rest:
            if word == "--":
                operands += rest
            elif word in takes_value:
                given.append((word, next(rest, "")))
            elif word.startswith("--"):
                name, _, value = word.partition("=")
                given.append((name, value))
            elif word.startswith("-") and word != "-":
                for index, letter in enumerate(word[1:], 2):
                    if f"-{letter}" in takes_value:
                        given.append((f"-{letter}", word[index:] or next(rest, "")))
                        break
                    given.append((f"-{letter}", ""))
            else:
                operands += [word, *rest] if in_front else [word]
        return Options(given, operands)

    def run(self, words: Sequence[str], cwd: str = "") -> str:
        return self.shell.run(words, self.stdin, cwd or self.cwd)

    def script(self, text: str, arguments: Sequence[str] = ("sh",)) -> str:
        """Follow `text` in a shell of its own."""
        return self.shell.script(text, self.stdin, arguments, self.cwd)


# A check returns what the program prints, or None if that is unknown.
Check = Callable[[Call], str | None]


def table(*rows: tuple[str, Check]) -> dict[str, Check]:
    return {name: check for names, check in rows for name in names.split()}
