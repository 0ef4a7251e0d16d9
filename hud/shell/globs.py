"""Words as paths: globs and braces."""

import os
import re
from itertools import islice

from hud.base.errors import TooBig
from hud.shell import marks

MAX_BRACE_WORDS = 1000
MAX_MATCHES = 2000

_INNERMOST_BRACES = r"\{([^{},]*+,[^{}]*+)\}"
_CHARACTER_CLASS = r"\[[!^]?(.)[^\]]{0,40}\]"


class Glob:
    """A path, split before its first wildcard or unknown."""

    def __init__(self, path: str) -> None:
        parts = path.split("/")
        fixed = 0
        while fixed < len(parts) and not is_pattern(parts[fixed]):
            fixed += 1
        self.folder = "/".join(parts[:fixed])  # empty if even the start is not known
        if not self.folder and path.startswith("/"):
            self.folder = "/"
        self.parts = [part for part in parts[fixed:] if part]

    @property
    def is_whole_folder(self) -> bool:
        """Whether it names the folder itself, or everything in it."""
        return all(part in ("*", "**", "*.*", "?*") for part in self.parts)


def is_pattern(text: str) -> bool:
    return "*" in text or "?" in text or "[" in text or marks.is_vague(text)


def absolute(word: str, cwd: str) -> str:
    """A path that starts with an unknown stays relative. `..` stays too, as links are followed first."""
    if marks.is_vague(word[:1]):
        return word
    return os.path.join(cwd, word)


def normalised(word: str, cwd: str) -> str:
    return os.path.normpath(absolute(word, cwd))


def matches(path: str) -> list[str]:
    """The files that a glob names now. A whole tree (`**`) is not searched."""
    if not is_pattern(path) or marks.is_vague(path) or "**" in path:
        return []
    import glob  # most commands have none

    return list(islice(glob.iglob(path), MAX_MATCHES))


def examples(path: str) -> list[str]:
    """Names that a glob is plainly after, whether or not they exist: `.env*` is after `.env`."""
    if not is_pattern(path):
        return [path]
    folder, name = os.path.split(path)
    names = [name.replace("*", "x")]
    if not name.startswith("*.") or name.endswith("*"):  # `*.py` is not after a file named `.py`
        shortest = re.sub(_CHARACTER_CLASS, r"\1", name).replace("*", "")
        names.append(shortest)
    if name.lower().startswith(".e") and fits(".env", name):
        names.append(".env")
    return [f"{folder}/{example}" for example in names]


def fits(name: str, pattern: str) -> bool:
    """Whether the shell would expand `pattern` to `name`."""
    from fnmatch import fnmatchcase

    if name.startswith(".") and not pattern.startswith("."):
        return False
    return fnmatchcase(name, pattern.lower())


def expand_braces(text: str) -> list[str]:
    done = []
    waiting = [text]
    while waiting:
        word = waiting.pop()
        braces = "," in word and re.search(_INNERMOST_BRACES, word)
        if braces:
            before = word[: braces.start()]
            after = word[braces.end() :]
            waiting += [before + choice + after for choice in reversed(braces[1].split(","))]
        else:
            done.append(word)
        if len(done) + len(waiting) > MAX_BRACE_WORDS:
            raise TooBig(f"braces that make over {MAX_BRACE_WORDS:,} words")
    return done
