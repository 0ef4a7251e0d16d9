"""grep and its kin. Their first operand is a pattern and no file."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from hud.guard import marks, places
from hud.guard.programs.call import Call, Options, table
from hud.guard.programs.readers import some_of

MAX_LISTED = 2000  # of the files below a searched folder, the nearest first

_VALUED = (
    "-e -f -m -A -B -C -d -g -t --regexp --file --include --exclude --exclude-dir --glob --iglob --type "
    "--type-not --max-count --context --ignore --ignore-dir --after-context --before-context --max-depth "
    "--max-columns --max-filesize --sort --sortr --threads --type-add --encoding --ignore-file --depth"
)
_PRINTS_NO_LINES = "-l -L -c -q --files-with-matches --files-without-match --count --quiet"
_NOT_LISTED = (".git", "node_modules", ".venv", "venv", "__pycache__", "target")


def search(call: Call) -> str:
    is_grep = call.name.endswith("grep")
    options = call.options(_VALUED + ("" if is_grep else " -r -T -M -j --replace --color"))
    files = options.operands if options.has("-e -f --regexp --file --files") else options.operands[1:]
    if options.has("--files"):
        return f"./{marks.UNKNOWN}\n"
    globs = [glob for glob in options.values("-g --glob --iglob --include") if not glob.startswith("!")]
    recursive = not is_grep or options.has("-r -R --recursive")
    for word in files + options.values("-f --file") or ["."] * (recursive and not call.stdin):
        if recursive and not globs:
            call.check.read_tree(word, call.cwd)
            if (is_grep or options.has("-u --no-ignore")) and not options.has(_PRINTS_NO_LINES):
                _flag_matching_secret(call, options, places.absolute(word, call.cwd))
        elif os.path.basename(word) not in options.values("--exclude"):
            call.check.read(word, call.cwd)
        for name in (name for glob in globs for name in places.expand_braces(glob)):
            call.check.read(os.path.join(word, "**", name), call.cwd)
            call.check.read_tree(os.path.join(word, name), call.cwd)
    if options.has("-l -L --files-with-matches"):
        return "".join(f"{word}/**/{marks.UNKNOWN}\n" for word in files or ["."])
    if files:
        return marks.UNKNOWN + "\n"
    if options.has("-v --invert-match"):
        return call.stdin  # all but a few
    pattern = "".join(options.operands[:1]).replace("\\", "").strip("^$")
    return some_of(call.stdin, "" if places.is_pattern(pattern) else pattern)


def _flag_matching_secret(call: Call, options: Options, folder: str) -> None:
    """A search that heeds no .gitignore is harmless, unless it would really print a secret file's line."""
    patterns = options.values("-e --regexp") or options.operands[:1]
    words = [word.strip("^$()") for pattern in patterns for word in re.split(r"\\?\|", pattern)]
    fold = str.lower if options.has("-i --ignore-case") else str
    left_out = [glob.lstrip("!") for glob in options.values("--exclude --exclude-dir -g --glob")]
    for path in islice(_files_below(folder, left_out), MAX_LISTED):
        if call.check.is_secret(path):
            with suppress(OSError), open(path, encoding="utf-8", errors="replace") as file:
                text = fold(file.read(100_000))
                if any(word and fold(word) in text for word in words):
                    call.check.flag_path("secret-search", path)
                    return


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
