"""find and fd. What they select becomes globs, such as `src/**/*.pyc`, for the actions to be checked on."""

import os
from itertools import takewhile

from hud.guard import marks
from hud.guard.deletion import delete
from hud.guard.programs.call import Call, table

_ACTIONS = ("-exec", "-execdir", "-ok", "-okdir")
_NAMES = ("-name", "-iname")
_PATHS = ("-path", "-ipath", "-wholename")
# Tests that leave out most files, unlike -type f or -maxdepth.
_NARROWING = tuple(
    "-regex -iregex -empty -size -mtime -mmin -atime -amin -ctime -cmin -newer -perm -user -group -nouser "
    "-inum -samefile -lname -xtype -links -executable".split()
)
_FD_ACTIONS = ("-x", "-X", "--exec", "--exec-batch")


def _find(call: Call) -> str:
    args = [word for word in call.args if word not in ("-L", "-H", "-P", "-E")]
    roots = list(takewhile(lambda word: not word.startswith("-") and word not in ("(", "!"), args))
    rest = iter(args[len(roots) :])
    earlier: list[str] = []  # what the branches before the last -o select
    names: list[str] = []
    negated = pruned = acted = False
    output = ""

    def selected() -> list[str]:
        return [
            os.path.join(root, "**", name) for root in roots or ["."] for name in earlier + names or ["*"]
        ]

    for word in rest:
        if word in _NAMES + _PATHS:
            pattern = next(rest, "")
            if not negated:
                names.append(pattern if word in _NAMES else pattern.lstrip("*./") or "*")
        elif word.startswith(_NARROWING) or (word == "-type" and next(rest, "") == "l"):
            names = [name for name in names if name != "*"] or [marks.UNKNOWN]
        elif word in ("-o", "-or"):
            earlier, names, pruned = [] if pruned else earlier + names, [], False
        elif word == "-prune":
            pruned = True
        elif word == "-delete":
            acted = True
            for path in selected():
                delete(call.check, path, call.cwd, recursive=False)
        elif word in _ACTIONS:
            acted = True
            command = list(takewhile(lambda word: word not in (";", "+"), rest))
            for path in selected():
                output += call.run([part.replace("{}", path) for part in command])
            names = names or [marks.UNKNOWN]  # its exit status is a test
        negated = word in ("!", "-not")
    return output if acted else "".join(f"{path}\n" for path in selected())


def _fd(call: Call) -> str:
    split = next((index for index, word in enumerate(call.args) if word in _FD_ACTIONS), len(call.args))
    options = call._replace(args=call.args[:split]).options("-e -t -d -E --extension --type --exclude")
    pattern, *roots = options.operands or [""]
    names = [f"*.{extension}" for extension in options.values("-e --extension")]
    names = names or ["*" if pattern in ("", ".") else pattern.replace("\\", "").strip("^$")]
    paths = [os.path.join(root, "**", name) for root in roots or ["."] for name in names]
    if command := call.args[split + 1 :]:
        command += [] if "{}" in "".join(command) else ["{}"]
        return "".join(call.run([part.replace("{}", path) for part in command]) for path in paths)
    return "".join(f"{path}\n" for path in paths)


CHECKS = table(("find gfind", _find), ("fd fdfind", _fd))
