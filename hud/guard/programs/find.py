"""find and fd. What they select becomes globs, such as `src/**/*.pyc`, for the actions to be checked on."""

import os
from collections.abc import Iterator
from functools import partial
from itertools import takewhile
from operator import length_hint

from hud.guard.deletion import delete
from hud.guard.programs.call import Call, Options, as_lines, table
from hud.guard.removals import Choice, Selector
from hud.shell import globs, marks

_ACTIONS = ("-exec", "-execdir", "-ok", "-okdir")
_NAMES = ("-name", "-iname")
_PATHS = ("-path", "-ipath", "-wholename")
# Tests that leave out most files, unlike -type f or -maxdepth.
_NARROWING = tuple(
    "-regex -iregex -empty -size -mtime -mmin -atime -amin -ctime -cmin -newer -perm -user -group -nouser "
    "-inum -samefile -lname -xtype -links -executable".split()
)
_FD_ACTIONS = ("-x", "-X", "--exec", "--exec-batch")


class _Selection:
    """The names that find's tests have selected so far."""

    def __init__(self, roots: list[str]) -> None:
        self.roots = roots or ["."]
        self._earlier_names: list[str] = []  # of the branches before the last -o
        self._names: list[str] = []
        self._pruned = False

    def paths(self) -> list[str]:
        return [path for root in self.roots for path in self.paths_below(root)]

    def paths_below(self, root: str) -> list[str]:
        return _paths_below([root], self._earlier_names + self._names or ["*"])

    def apply_test(self, word: str, rest: Iterator[str], negated: bool) -> None:
        """Takes the test's value from `rest`."""
        if word in _NAMES or word in _PATHS:
            pattern = next(rest, "")
            if word in _PATHS:
                pattern = pattern.lstrip("*./") or "*"
            if not negated:
                self._names.append(pattern)
        elif word.startswith(_NARROWING):
            self._narrow()
        elif word == "-type":
            if next(rest, "") == "l":
                self._narrow()
        elif word in ("-o", "-or"):
            self._start_branch()
        elif word == "-prune":
            self._pruned = True

    def apply_exit_status(self) -> None:
        """The command of an -exec is a test too."""
        self._names = self._names or [marks.UNKNOWN]

    def _narrow(self) -> None:
        self._names = [name for name in self._names if name != "*"] or [marks.UNKNOWN]

    def _start_branch(self) -> None:
        if self._pruned:
            self._earlier_names = []
        else:
            self._earlier_names += self._names
        self._names = []
        self._pruned = False


def _find(call: Call) -> str:
    args = [word for word in call.args if word not in ("-L", "-H", "-P", "-E")]
    roots = list(takewhile(_is_root, args))
    selection = _Selection(roots)
    expression = args[len(roots) :]
    rest = iter(expression)
    negated = False
    acted = False
    output = ""
    for word in rest:
        if word == "-delete" or word in _ACTIONS:
            _note_search(call, selection, expression, action=len(expression) - length_hint(rest) - 1)
        if word == "-delete":
            acted = True
            for path in selection.paths():
                delete(call.check, path, call.cwd, recursive=False)
        elif word in _ACTIONS:
            acted = True
            if word.endswith("dir"):  # the command runs in folders that we don't follow it to
                call.check.may_ask_git = False
            command = list(takewhile(lambda word: word not in (";", "+"), rest))
            output += call.run_each(command, "{}", selection.paths())
            selection.apply_exit_status()
        else:
            selection.apply_test(word, rest, negated)
        negated = word in ("!", "-not")
    if acted:
        return output
    _note_search(call, selection, expression, action=None)
    return as_lines(selection.paths())


def _note_search(call: Call, selection: _Selection, expression: list[str], action: int | None) -> None:
    def search(root: str, top: str) -> Selector:
        from hud.guard.programs.find_tests import Expression  # only a deletion of the results pays for it

        return Expression(top if globs.is_pattern(root) else root, top, expression, action)

    for root in selection.roots:
        search_root = partial(search, root)
        for path in selection.paths_below(root):
            call.check.removals.note_search(call.absolute(path), search_root)


def _is_root(word: str) -> bool:
    return not word.startswith("-") and word not in ("(", "!")


def _fd(call: Call) -> str:
    own_args = list(takewhile(lambda word: word not in _FD_ACTIONS, call.args))
    command = call.args[len(own_args) + 1 :]
    options = Options(own_args, "-e -t -d -E --extension --type --exclude")
    paths = _paths_below(options.operands[1:], _fd_names(options))
    if not options.has("-I -u --no-ignore --no-ignore-vcs --unrestricted"):
        for path in paths:
            call.check.removals.note_search(call.absolute(path), lambda top: _nothing)
    if not command:
        return as_lines(paths)
    if "{}" not in "".join(command):
        command.append("{}")
    return call.run_each(command, "{}", paths)


def _nothing(path: str) -> Choice:
    """fd passes over what git ignores."""
    return Choice(is_selected=False, descends=False)


def _fd_names(options: Options) -> list[str]:
    if extensions := options.values("-e --extension"):
        return [f"*.{extension}" for extension in extensions]
    pattern = options.first_operand
    if pattern in ("", "."):
        return ["*"]
    return [pattern.replace("\\", "").strip("^$")]


def _paths_below(roots: list[str], names: list[str]) -> list[str]:
    return [os.path.join(root, "**", name) for root in roots or ["."] for name in names]


CHECKS = table(("find gfind", _find), ("fd fdfind", _fd))
