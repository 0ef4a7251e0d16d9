"""Follows one tool call with the guard's walker, and notes only what bears on secrets."""

import os
import re
import time
from collections.abc import Sequence

from hud.base.errors import TooBig
from hud.base.request import ToolRequest
from hud.base.secret_paths import SecretPaths
from hud.guard import judge
from hud.guard.exposure import Exposure
from hud.guard.inspection import Inspection
from hud.guard.walker import GuardWalker
from hud.secrets import commands
from hud.shell import globs, marks

_SECONDS = 0.5  # of the processor's time
_MAX_PROGRAMS_IN_OUTLINE = 6
# These run a command somewhere else, where the guard doesn't follow.
_RUN_ELSEWHERE = frozenset(
    "ssh docker docker-compose podman kubectl oc vagrant fly flyctl heroku op doppler aws-vault direnv mise "
    "nix-shell wsl".split()
)
# The guard passes these with a secret file as an option's value, yet they may print from it.
_RUN_ANYTHING = frozenset("dotenv uv node bun deno python python3 openssl".split())
_PRINT_ARGUMENTS = frozenset("echo printf cat tee base64 jq".split())
_LISTS_VARIABLES = (
    r"(?:^|[;&|(\n]) ?(?:set|export(?: -p)?|(?:declare|typeset) -[px]+(?: \w+)?) ?(?:$|[|;)\n])"
)
_INLINE_CODE_OPTIONS = (" -c ", " -e ", " -p ")
_READS_VARIABLE = r"""(?:environ(?:\.get)?[\[(]|getenv\(|\benv[.\[]|\bENV\[)["']?(\w+)"""


def follow(tool: ToolRequest, cwd: str, secrets: SecretPaths) -> Exposure | None:
    """None if the call can't be followed."""
    trace = _Trace(secrets, cwd)
    try:
        judge.inspect(trace, tool, cwd)
    except Exception:  # past a limit, or a fault of ours that must not cost the call its record
        return None
    if trace.is_unclear:
        return None
    outline = trace.outline()
    touches_file = trace.reads_secret or bool(trace.written_secret_file)
    shows_secret = trace.shows_secret or _shows_environment(tool.command)
    return Exposure(secret=bool(outline) or touches_file or shows_secret, outline=outline, file=touches_file)


def _shows_environment(command: str) -> bool:
    """The walk passes over the shell's own listings, and over inline code that reads a variable."""
    if re.search(_LISTS_VARIABLES, command):
        return True
    if not any(option in command for option in _INLINE_CODE_OPTIONS):
        return False
    return any(map(commands.is_secret_name, re.findall(_READS_VARIABLE, command)))


class _Trace(Inspection):
    follows_tables = False

    def __init__(self, secrets: SecretPaths, cwd: str) -> None:
        super().__init__(secrets.project or cwd, secrets, tuple)
        self.may_ask_git = False
        self.is_unclear = False
        self.reads_secret = False
        self.shows_secret = False
        self.written_secret_file = ""
        self._takes_secret = False  # as an argument
        self._writes_own_text = False  # text of the command's own goes into some file
        self._programs: dict[str, None] = {}
        self._cwd = cwd
        self._deadline = time.thread_time() + _SECONDS

    def outline(self) -> str:
        """What to keep in place of the command. Empty if its own text holds no secret."""
        fills_secret_file = self.written_secret_file and self._writes_own_text
        if not (self._takes_secret or fills_secret_file):
            return ""
        programs = ", ".join(list(self._programs)[:_MAX_PROGRAMS_IN_OUTLINE])
        target = f" > {self.written_secret_file}" if self.written_secret_file else ""
        return marks.shown(f"{programs} …{target} (text not kept)").strip()

    def note_step(self) -> None:
        if time.thread_time() > self._deadline:
            raise TooBig("too many steps")

    def variable(self, name: str, value: str) -> str:
        if marks.is_vague(value) and commands.is_secret_name(name):
            return marks.UNKNOWN + marks.SECRET
        return value

    def note_program(self, name: str, arguments: Sequence[str], cwd: str, known: bool) -> None:
        if known or commands.knows(name):  # any other word may be a stray line of the secret itself
            self._programs[name] = None
        self._look_up_command(name, arguments)
        if name in _PRINT_ARGUMENTS and any(marks.SECRET in word for word in arguments):
            self.shows_secret = True
        if name in _RUN_ELSEWHERE:
            self._follow_elsewhere(arguments, cwd)
        elif not known or name in _RUN_ANYTHING:
            for word in arguments:
                self._read_if_file(word, cwd)

    def _look_up_command(self, name: str, arguments: Sequence[str]) -> None:
        lists_environment = name in ("env", "printenv") and all(word.startswith("-") for word in arguments)
        if lists_environment or commands.prints_secret(name, arguments):
            self.shows_secret = True
        if commands.takes_secret(name, arguments):
            self._takes_secret = True

    def _read_if_file(self, word: str, cwd: str) -> None:
        """Also a file that has gone since, and one that is an option's value."""
        if " " in word or len(word) >= judge.MAX_PATH:
            return
        name = word.rpartition("=")[2]
        if "." in name or "/" in name or os.path.isfile(os.path.join(cwd, name)):
            self.read(name, cwd)

    def _follow_elsewhere(self, arguments: Sequence[str], cwd: str) -> None:
        for index, word in enumerate(arguments):
            self.note_step()
            if " " in word:
                GuardWalker(self, cwd).follow(word)
            elif arguments[index - 1] != "-i":  # ssh's key is used and never shown
                self._look_up_command(os.path.basename(word), arguments[index + 1 :])
                self._read_if_file(word, cwd)

    def flag(self, rule: str, subject: str) -> None:
        if rule.startswith("secret-") and rule != "secret-content":
            self.reads_secret = True
        elif rule == "unclear-command":
            self.is_unclear = True

    def start_program(self, program: str) -> None:
        """Which programs are allowed has no bearing on secrets."""

    def change(self, path: str, append: bool = False) -> None:
        """Nor has where they write."""

    def write(self, word: str, cwd: str, append: bool = False, may_be_secret: bool = False) -> None:
        if not may_be_secret and self.secret_named(word, cwd):
            self.written_secret_file = self.written_secret_file or word

    def write_text(self, text: str, replaced: str = "") -> None:
        self._writes_own_text = True

    def _is_own_text(self, path: str) -> bool:
        """What a command puts in its own .env may still be a secret."""
        return False

    def secret_named(self, word: str, cwd: str, follow: bool = True) -> str | None:
        """A result comes with the folder that its command ended in, so a `cd` may be counted twice."""
        if found := super().secret_named(word, cwd, follow):
            return found
        if os.path.lexists(globs.absolute(word, cwd)):
            return None
        for folder in {self._cwd, self.places.project} - {cwd}:
            may_be_meant = not os.path.isdir(cwd) or os.path.lexists(globs.absolute(word, folder))
            if may_be_meant and (found := super().secret_named(word, folder, follow)):
                return found
        return None
