"""What each program does with its arguments. A module's CHECKS table names the programs that it knows."""

import os
import re

from hud.guard import marks, places
from hud.guard.inspection import Inspection
from hud.guard.programs import code, files, find, git, printers, readers, search, system, wrappers
from hud.guard.programs.call import Call

_CHECKS = {
    name: check
    for module in (code, files, find, git, printers, readers, search, system, wrappers)
    for name, check in module.CHECKS.items()
}
_RISKY = (
    r"(?<![\w.-])(?:rm|dd|mkfs|shred|wipefs|chmod|chown|sudo|eval|-delete|--hard|--force)(?![\w-])"
    r"|\bgit (?:clean|restore|(?:checkout|push) [-.+])|\|\s*(?:ba|z|da)?sh\b"
    r"|>\s*/(?:etc/|dev/(?!null|std|tty|fd))"
)


def inspect(call: Call) -> str:
    """Check one run of a program, and return what it prints."""
    call.check.run(call.name)
    name = os.path.basename(call.name).lower()
    if marks.is_vague(name):
        _unknown_name(call)
    family = "mkfs" if name.startswith(("mkfs.", "newfs")) else name.rstrip("0123456789.")
    name = family if name not in _CHECKS and family in ("mkfs", *code.CHECKS) else name
    if name not in _CHECKS and "/" in call.name and call.check.saved(call.name, call.cwd):
        output = wrappers.own_script(call)
    else:
        output = _CHECKS.get(name, readers.unknown)(call._replace(name=name))
    return marks.derived(call.stdin) + "\n" if output is None else output


def first_risk(check: Inspection, text: str, cwd: str) -> str | None:
    """For text that could not be parsed: the first word in it that could do harm."""
    if found := re.search(_RISKY, text):
        return found[0]
    words = dict.fromkeys(re.findall(r"[\w.~/-]*[./][\w.~/-]+", text))
    return next((word for word in words if check.secret(os.path.expanduser(word), cwd)), None)


def _unknown_name(call: Call) -> None:
    if wrappers.flag_unseen(call, call.name):
        return
    whole = ("/", call.check.places.home)
    for word in call.args:
        folder = places.split_pattern(word)[0].rstrip("/") or word[:1]
        if folder in whole or word in ("--hard", "--no-preserve-root", "-rf", "-fr", "-Rf"):
            call.check.flag("unclear-command", f"a program named at run time, with {word}")
