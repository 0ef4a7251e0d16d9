"""Programs whose output can be foreseen, so that it can be followed into a file, a path or a shell."""

import os
import re

from hud.guard import marks, places
from hud.guard.programs.call import Call, table
from hud.guard.shell.words import unescape


def _echo(call: Call) -> str:
    flags = call.args[0] if call.args and call.args[0] in ("-n", "-e", "-ne", "-en") else ""
    text = " ".join(call.args[bool(flags) :])
    return (unescape(text) if "e" in flags else text) + "\n"


def _printf(call: Call) -> str:
    template, *values = call.args[call.args[:1] == ["--"] :] or [""]
    pieces = re.split(r"%[-\d.]*[a-z]", unescape(template))
    if len(pieces) == 1:
        return pieces[0]
    values += [""] * (-len(values) % (len(pieces) - 1) if values else len(pieces) - 1)
    output = ""
    for index, value in enumerate(values):
        slot = index % (len(pieces) - 1)
        output += pieces[slot] + value + (pieces[-1] if slot == len(pieces) - 2 else "")
    return output


def _mktemp(call: Call) -> str:
    template = "".join(call.options("-p -t --suffix").operands[:1])
    return (template or "/tmp/tmp.XXXXXXXX") + "\n"


def _path_part(call: Call) -> str | None:
    word = "".join(call.options().operands[:1]).rstrip("/")
    if call.name in ("realpath", "readlink"):
        return places.resolve(places.absolute(word, call.cwd)) + "\n"
    if marks.is_vague(word) or "**" in word:
        return f"./{marks.UNKNOWN}\n" if "**" in word else None
    return (os.path.basename(word) if call.name == "basename" else os.path.dirname(word) or ".") + "\n"


def _ls(call: Call) -> str:
    options = call.options()
    words = options.operands or ["."]
    listed = [word if options.has("-d") or places.is_pattern(word) else None for word in words]
    hidden = "./.*\n" if words == ["."] and options.has("-a -A") else ""
    return hidden + "".join(
        f"{name or ('./*' if word == '.' else _entry(call, word))}\n"
        for name, word in zip(listed, words, strict=True)
    )


def _entry(call: Call, word: str) -> str:
    return f"./{marks.UNKNOWN}" if os.path.isdir(places.absolute(word, call.cwd)) else word


CHECKS = table(
    ("echo", _echo),
    ("printf", _printf),
    ("pwd", lambda call: call.cwd + "\n"),
    ("mktemp", _mktemp),
    ("dirname basename realpath readlink", _path_part),
    ("which", lambda call: "".join(f"{word}\n" for word in call.options().operands)),
    ("whoami", lambda call: os.path.basename(call.check.places.home) + "\n"),
    ("ls", _ls),
)
