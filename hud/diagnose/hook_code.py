"""The code that a hook runs, as far as it can be read: its command and its scripts."""

import os
import re
from collections.abc import Iterator
from typing import NamedTuple

from hud.diagnose.inventory import ListedHook
from hud.hookconfig import startability
from hud.hookconfig.sampling import SampleContext
from hud.hookconfig.startability import Script

SHELLS = ("sh", "bash", "dash", "zsh")

_COMMENT_LINE = re.compile(r"^[ \t]*(?:#(?!!)|//|/?\*\s).*", re.MULTILINE)


class Code(NamedTuple):
    text: str  # of a script, only the start
    interpreter: str  # as the command or the #! line gives it; empty if we can't tell
    path: str | None = None  # None for the command itself

    @property
    def program(self) -> str:
        return os.path.basename(self.interpreter)

    @property
    def without_comments(self) -> str:
        """With its lines where they were."""
        return _COMMENT_LINE.sub("", self.text)

    @property
    def subject(self) -> str:
        """For the start of a sentence."""
        return "its command" if self.path is None else os.path.basename(self.path)

    def line_at(self, text: str, offset: int) -> int | None:
        """In a script, the line of a place in `text`, which is its own with or without comments."""
        if self.path is None:
            return None
        return text.count("\n", 0, offset) + 1


def of(listed: ListedHook) -> list[Code]:
    return list(dict.fromkeys(_pieces(listed)))


def _pieces(listed: ListedHook) -> Iterator[Code]:
    hook = listed.hook
    shell = ""
    if hook.arguments is None:
        shell = hook.text("shell") or listed.sampler.launch(hook, SampleContext(listed.directory)).shell
    yield Code(hook.command, shell)
    for script in startability.scripts(hook, listed.sampler, listed.directory, conditional=True):
        text = startability.head(script.path)
        is_binary = "\0" in text
        if text and not is_binary:
            yield Code(text, _interpreter(script, text, shell), script.path)


def _interpreter(script: Script, text: str, shell: str) -> str:
    if script.interpreter in (".", "source"):
        return shell
    if script.interpreter:
        return script.interpreter
    first_line = text.partition("\n")[0]
    if not first_line.startswith("#!"):
        return shell if script.path.endswith(".sh") else ""  # others may be meant for two systems at once
    return next(reversed(startability.interpreters(first_line)), "")
