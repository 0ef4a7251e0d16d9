"""What each program does with its arguments. `index` names the module whose CHECKS table has its check."""

import os
import re
import sys

from hud.guard.inspection import Inspection
from hud.guard.programs.call import Call, Check, first
from hud.guard.programs.index import MODULE_OF
from hud.shell import marks
from hud.shell.globs import Glob

# Of the programs with a check here, those that `irreversible` has a use for. The others never load it.
_ALSO_IN_TABLES = frozenset(
    "python pypy php ruby node deno bun npm pnpm yarn curl wget http https xh ssh rsync direnv zfs "
    "copilot".split()  # AWS has a program of that name too
)
_EVERYDAY_VERBS = ("test", "install", "ci", "add", "build", "lint")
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
    known = name in MODULE_OF
    call.check.note_program(name, call.args, call.cwd, known)
    if not known and "/" in call.name and call.check.saved(call.name, call.cwd):
        from hud.guard.programs.wrappers import saved_script

        output = saved_script(call)
    else:
        check = _check_for(name)
        output = check(call._replace(name=name))
    if call.check.follows_tables and _may_be_in_tables(name, call):
        from hud.guard.irreversible import commands

        commands.inspect(call)
    if output is None:
        return marks.derived(call.stdin) + "\n"
    return output


def knows(program: str) -> bool:
    """Whether the guard has a check of its own for what this program does with its arguments."""
    return _family(program.lower()) in MODULE_OF


def first_risk(check: Inspection, text: str, cwd: str) -> str | None:
    """For text that could not be parsed: the first word in it that could do harm."""
    if found := re.search(_RISKY_TEXT, text):
        return found[0]
    words: list[str] = re.findall(_PATH_LIKE, text)
    for word in dict.fromkeys(words):
        if check.secret_named(os.path.expanduser(word), cwd):
            return word
    return None


def _may_be_in_tables(name: str, call: Call) -> bool:
    if name not in MODULE_OF or call.check.listed_commands:
        return True
    is_everyday = name in ("npm", "pnpm", "yarn", "bun") and first(call.args) in _EVERYDAY_VERBS
    return name in _ALSO_IN_TABLES and not is_everyday


def _check_for(name: str) -> Check:
    if name not in MODULE_OF:
        from hud.guard.programs.readers import unknown

        return unknown
    module = f"{__name__}.{MODULE_OF[name]}"
    __import__(module)  # importlib is slow to load
    check: Check = sys.modules[module].CHECKS[name]
    return check


def _family(name: str) -> str:
    """The name in the tables: mkfs for mkfs.ext4, and python for python3.12."""
    if name in MODULE_OF:
        return name
    unversioned = name.rstrip("0123456789.")
    if name.startswith(("mkfs.", "newfs")) or unversioned == "mkfs":
        return "mkfs"
    if MODULE_OF.get(unversioned) == "code":
        return unversioned
    return name


def _check_unknown_name(call: Call) -> None:
    from hud.guard.programs.wrappers import flag_unseen

    if flag_unseen(call, call.name):
        return
    for word in call.args:
        folder = Glob(word).folder.rstrip("/") or word[:1]
        if folder in ("/", call.check.places.home) or word in _RISKY_OPTIONS:
            call.check.flag("unclear-command", f"a program named at run time, with {word}")
