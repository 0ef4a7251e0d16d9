"""What each program does with its arguments. A module's CHECKS table names the programs that it knows."""

import os
import re

from hud.guard.inspection import Inspection
from hud.guard.programs import code, files, find, git, printers, readers, search, system, wrappers
from hud.guard.programs.call import Call
from hud.shell import marks
from hud.shell.globs import Glob

_CHECKS = {
    name: check
    for module in (code, files, find, git, printers, readers, search, system, wrappers)
    for name, check in module.CHECKS.items()
}
_RISKY_TEXT = (
    r"(?<![\w.-])(?:rm|dd|mkfs|shred|wipefs|chmod|chown|sudo|eval|-delete|--hard|--force)(?![\w-])"
    r"|\bgit (?:clean|restore|(?:checkout|push) [-.+])|\|\s*(?:ba|z|da)?sh\b"
    r"|>\s*/(?:etc/|dev/(?!null|std|tty|fd))"
)
_RISKY_OPTIONS = ("--hard", "--no-preserve-root", "-rf", "-fr", "-Rf")
_PATH_LIKE = r"[\w.~/-]*[./][\w.~/-]+"


def inspect(call: Call) -> str:
    """Check one run of a program, and return what it prints."""
    call.check.start_program(call.name)
    name = os.path.basename(call.name).lower()
    if marks.is_vague(name):
        _check_unknown_name(call)
    name = _family(name)
    known = name in _CHECKS
    call.check.note_program(name, call.args, call.cwd, known)
    if not known and "/" in call.name and call.check.saved(call.name, call.cwd):
        output = wrappers.saved_script(call)
    else:
        check = _CHECKS.get(name, readers.unknown)
        output = check(call._replace(name=name))
    if output is None:
        return marks.derived(call.stdin) + "\n"
    return output


def knows(program: str) -> bool:
    """Whether the guard has a check of its own for what this program does with its arguments."""
    return _family(program.lower()) in _CHECKS


def first_risk(check: Inspection, text: str, cwd: str) -> str | None:
    """For text that could not be parsed: the first word in it that could do harm."""
    if found := re.search(_RISKY_TEXT, text):
        return found[0]
    words: list[str] = re.findall(_PATH_LIKE, text)
    for word in dict.fromkeys(words):
        if check.secret_named(os.path.expanduser(word), cwd):
            return word
    return None


def _family(name: str) -> str:
    """The name in the tables: mkfs for mkfs.ext4, and python for python3.12."""
    if name in _CHECKS:
        return name
    unversioned = name.rstrip("0123456789.")
    if name.startswith(("mkfs.", "newfs")) or unversioned == "mkfs":
        return "mkfs"
    if unversioned in code.CHECKS:
        return unversioned
    return name


def _check_unknown_name(call: Call) -> None:
    if wrappers.flag_unseen(call, call.name):
        return
    for word in call.args:
        folder = Glob(word).folder.rstrip("/") or word[:1]
        if folder in ("/", call.check.places.home) or word in _RISKY_OPTIONS:
            call.check.flag("unclear-command", f"a program named at run time, with {word}")
