"""Programs whose output can be foreseen, so that it can be followed into a file, a path or a shell."""

import os
import re

from hud.guard import places
from hud.guard.programs.call import Call, as_lines, first, table
from hud.shell import globs, marks
from hud.shell.words import unescape


def _echo(call: Call) -> str:
    flags = first(call.args)
    if flags not in ("-n", "-e", "-ne", "-en"):
        return " ".join(call.args) + "\n"
    text = " ".join(call.args[1:])
    if "e" in flags:
        text = unescape(text)
    return text + "\n"


def _printf(call: Call) -> str:
    """The template is used again for as long as there are values."""
    args = call.args[1:] if first(call.args) == "--" else call.args
    *before_slots, ending = re.split(r"%[-\d.]*[a-z]", unescape(first(args)))
    if not before_slots:
        return ending
    values = args[1:] or [""]
    remaining = iter(values)
    output = ""
    for _ in range(0, len(values), len(before_slots)):
        for text in before_slots:
            output += text + next(remaining, "")
        output += ending
    return output


def _pwd(call: Call) -> str:
    return call.cwd + "\n"


def _whoami(call: Call) -> str:
    return os.path.basename(call.check.places.home) + "\n"


def _which(call: Call) -> str:
    return as_lines(call.options().operands)


def _mktemp(call: Call) -> str:
    options = call.options("-p --suffix")
    template = options.first_operand
    folder = "".join(options.values("-p --tmpdir")[-1:])
    if not folder and (not template or options.has("-t --tmpdir")):
        folder = call.shell.scope.variable("TMPDIR").replace(marks.UNSET, "") or "/tmp"
    name = call.check.scratch.fresh_name(os.path.join(folder, template or "tmp.XXXXXXXX"))
    call.check.scratch.note_made(call.absolute(name))
    if options.has("-d --directory") and not options.has("-u --dry-run"):
        call.shell.scope.note_made(call.absolute(name))
    return name + "\n"


def _realpath(call: Call) -> str:
    word = call.options().first_operand.rstrip("/")
    return places.resolve(call.absolute(word)) + "\n"


def _path_part(call: Call) -> str | None:
    word = call.options().first_operand.rstrip("/")
    if "**" in word:
        return f"./{marks.UNKNOWN}\n"
    if marks.is_vague(word):
        return None
    if call.name == "basename":
        return os.path.basename(word) + "\n"
    return (os.path.dirname(word) or ".") + "\n"


def _ls(call: Call) -> str:
    options = call.options()
    words = options.operands or ["."]
    lines = []
    if words == ["."] and options.has("-a -A"):
        lines.append("./.*")
    for word in words:
        lines.append(_listed(call, word, opens_folders=not options.has("-d")))
    return as_lines(lines)


def _listed(call: Call, word: str, opens_folders: bool) -> str:
    """A glob for what ls prints for one operand."""
    if word and (not opens_folders or globs.is_pattern(word)):
        return word
    if word == ".":
        return "./*"
    if os.path.isdir(call.absolute(word)):
        return f"./{marks.UNKNOWN}"
    return word


CHECKS = table(
    ("echo", _echo),
    ("printf", _printf),
    ("pwd", _pwd),
    ("whoami", _whoami),
    ("which", _which),
    ("mktemp", _mktemp),
    ("realpath readlink", _realpath),
    ("dirname basename", _path_part),
    ("ls", _ls),
)
