"""grep and its kin. Their first operand is a pattern and no file."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from hud.guard.programs.call import Call, Options, as_lines, table
from hud.guard.programs.readers import some_lines_of
from hud.shell import globs, marks

MAX_LISTED = 2000  # of the files below a searched folder, the nearest first

_VALUED = (
    "-e -f -m -A -B -C -d -g -t --regexp --file --include --exclude --exclude-dir --glob --iglob --type "
    "--type-not --max-count --context --ignore --ignore-dir --after-context --before-context --max-depth "
    "--max-columns --max-filesize --sort --sortr --threads --type-add --encoding --ignore-file --depth"
)
_RIPGREP_VALUED = "-r -T -M -j --replace --color"
_MAX_SEARCHED = 100_000  # characters of one secret file
_PRINTS_NO_LINES = "-l -L -c -q --files-with-matches --files-without-match --count --quiet"
_NOT_LISTED = (".git", "node_modules", ".venv", "venv", "__pycache__", "target")


def search(call: Call) -> str:
    options = call.options(_VALUED if _is_grep(call) else f"{_VALUED} {_RIPGREP_VALUED}")
    if options.has("--files"):
        return f"./{marks.UNKNOWN}\n"
    files = options.operands
    if not options.has("-e -f --regexp --file"):
        files = files[1:]
    searched = files + options.values("-f --file")
    if not searched and _is_recursive(call, options) and not call.stdin:
        searched = ["."]
    for word in searched:
        _check_searched(call, options, word)
    return _output(call, options, files)


def _is_grep(call: Call) -> bool:
    """The others search whole trees by default, and skip what git ignores."""
    return call.name.endswith("grep")


def _is_recursive(call: Call, options: Options) -> bool:
    return not _is_grep(call) or options.has("-r -R --recursive")


def _check_searched(call: Call, options: Options, word: str) -> None:
    included = [glob for glob in options.values("-g --glob --iglob --include") if not glob.startswith("!")]
    if _is_recursive(call, options) and not included:
        call.check.read_tree(word, call.cwd)
        if _prints_ignored_files(call, options):
            _flag_matching_secret(call, options, call.absolute(word))
    elif os.path.basename(word) not in options.values("--exclude"):
        call.check.read(word, call.cwd)
    for glob in included:
        for name in globs.expand_braces(glob):
            call.check.read(os.path.join(word, "**", name), call.cwd)
            call.check.read_tree(os.path.join(word, name), call.cwd)


def _prints_ignored_files(call: Call, options: Options) -> bool:
    opens_them = _is_grep(call) or options.has("-u --no-ignore")
    return opens_them and not options.has(_PRINTS_NO_LINES)


def _output(call: Call, options: Options, files: list[str]) -> str:
    if options.has("-l -L --files-with-matches"):
        return as_lines([f"{word}/**/{marks.UNKNOWN}" for word in files or ["."]])
    if files:
        return marks.UNKNOWN + "\n"
    if options.has("-v --invert-match"):
        return call.stdin  # all but a few
    pattern = options.first_operand.replace("\\", "").strip("^$")
    if globs.is_pattern(pattern):
        return some_lines_of(call.stdin)
    return some_lines_of(call.stdin, pattern)


def _flag_matching_secret(call: Call, options: Options, folder: str) -> None:
    """A search that heeds no .gitignore is harmless, unless it would really print a secret file's line."""
    patterns = options.values("-e --regexp") or options.operands[:1]
    words = [word.strip("^$()") for pattern in patterns for word in re.split(r"\\?\|", pattern)]
    ignore_case = options.has("-i --ignore-case")
    left_out = [glob.lstrip("!") for glob in options.values("--exclude --exclude-dir -g --glob")]
    for path in islice(_files_below(folder, left_out), MAX_LISTED):
        if call.check.secrets.holds(path) and _contains_any(path, words, ignore_case):
            call.check.flag_path("secret-search", path)
            return


def _contains_any(path: str, words: list[str], ignore_case: bool) -> bool:
    try:
        with open(path, encoding="utf-8", errors="replace") as file:
            text = file.read(_MAX_SEARCHED)
    except OSError:
        return False
    if ignore_case:
        text = text.lower()
        words = [word.lower() for word in words]
    return any(word and word in text for word in words)


def _files_below(top: str, left_out: list[str]) -> Iterator[str]:
    from fnmatch import fnmatchcase

    folders = [os.path.normpath(top)]
    for folder in islice(folders, MAX_LISTED):  # it grows as we go
        with suppress(OSError), os.scandir(folder) as entries:
            for entry in entries:
                if entry.name in _NOT_LISTED or any(fnmatchcase(entry.name, glob) for glob in left_out):
                    continue
                if entry.is_dir(follow_symlinks=False):
                    folders.append(entry.path)
                elif entry.is_file(follow_symlinks=False):
                    yield entry.path


CHECKS = table(("grep egrep fgrep zgrep ggrep rg ag ack", search))
