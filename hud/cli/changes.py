"""What a session changed, and which prompt wrote each hunk.

examples:
  hud changes                     the latest session, up to the files now
  hud changes --stat              only the files
  hud changes --session 3f9a
  hud changes 12 15 src/auth      from checkpoint 12 to 15, in one folder
  hud changes --mark src/app.py   mark it as reviewed, until it changes again
  hud changes --new               only what has changed since you marked it
"""

import argparse
import gc
import sys
from collections.abc import Iterator
from functools import cache

from hud.base.errors import HudError
from hud.base.text import one_line, plural, printable
from hud.checkpoints.review.model import FileChange, Hunk, Review, Scope
from hud.cli import patches
from hud.cli.output import add_json_flag, print_table, stream_json
from hud.services import checkpoints, review

_origin_words = cache(review.origin_words)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s [options] [A [B]] [PATH...]"
    parser.add_argument(
        "words", nargs="*", metavar="A B PATH", help="from checkpoint A to B or the files now"
    )
    parser.add_argument(
        "--session", default="", metavar="ID", help="this session; the start of its id will do"
    )
    parser.add_argument("--new", action="store_true", help="only what is new since you marked each file")
    parser.add_argument("--stat", action="store_true", help="list the files only")
    marking = parser.add_mutually_exclusive_group()
    marking.add_argument("--mark", action="store_true", help="mark the files as reviewed, and list them")
    marking.add_argument("--unmark", action="store_true", help="take their marks off, and list them")
    add_json_flag(parser)


def run(args: argparse.Namespace) -> int:
    gc.disable()  # a large change makes many small objects, and none of them is garbage
    project = checkpoints.nearest_project()
    if args.session:
        project = review.project_with_session(args.session, project)
    found = review.read(project, _scope(project, args))
    is_marking = args.mark or args.unmark
    if is_marking:
        review.mark(found, found.files, reviewed=args.mark)
        found = found._replace(files=[file._replace(reviewed=args.mark) for file in found.files])
    with_hunks = not (args.stat or is_marking)
    if args.json:
        _print_json(found, with_hunks)
    elif not found.files:
        print(f"No {'new ' if args.new else ''}changes in {review.span_words(found)}.")
    elif with_hunks:
        print(_summary(found))
        for file in found.files:
            sys.stdout.write(patches.coloured("".join(_patch(file))))
    else:
        print_table(("CHANGE", "LINES", "SEEN", "PATH", "BY"), map(_row, found.files))
        print(f"\n{_summary(found)}")
    return 0


def _scope(project: str, args: argparse.Namespace) -> Scope:
    words = list(args.words)
    old = _pop_checkpoint(words)
    new = _pop_checkpoint(words)
    if old and args.session:
        raise HudError("give checkpoints or --session, not both")
    paths = checkpoints.paths_in_project(project, words)
    return Scope(args.session, old=old, new=new, unreviewed=args.new, paths=tuple(paths))


def _pop_checkpoint(words: list[str]) -> str | None:
    """Any other word is a path, as that of a deleted file must be."""
    if words and (words[0].removeprefix("#").isdecimal() or words[0] == "last-good"):
        return words.pop(0)
    return None


def _summary(found: Review) -> str:
    size = f"{plural(len(found.files), 'file')}, +{found.added:,} −{found.removed:,}"
    return f"Changes in {review.span_words(found)}: {size}"


def _row(file: FileChange) -> list[str]:
    lines = "binary" if file.added is None else f"+{file.added} −{file.removed}"
    writers = [f"{review.checkpoint_words(each)} {review.WRITERS[each.author]}" for each in file.origins]
    return [file.status, lines, "✓" if file.reviewed else "", file.path, ", ".join(writers)]


def _patch(file: FileChange) -> Iterator[str]:
    """A unified diff, with each hunk's origins where git names its function."""
    path = file.path if file.path.isprintable() else printable(file.path).replace("\n", "␊")
    yield f"\ndiff --git a/{path} b/{path}\n"
    if file.reviewed:
        yield "reviewed\n"
    if note := review.note_on(file):
        yield one_line(f"{file.status}, {note}: {_origin_words(file.origins)}") + "\n"
    if not file.hunks:
        return
    yield f"--- a/{path}\n" if file.before else "--- /dev/null\n"
    yield f"+++ b/{path}\n" if file.after else "+++ /dev/null\n"
    for hunk in file.hunks:
        yield f"{hunk.header} {_origin_words(hunk.origins)}\n"
        yield review.safe_lines(hunk.body + b"\n")


def _print_json(found: Review, with_hunks: bool) -> None:
    stream_json(
        {
            "project": found.project,
            "session": found.session or None,
            "from": found.old,
            "to": found.new,
            "added": found.added,
            "removed": found.removed,
            "files": (_file_json(file, with_hunks) for file in found.files),
        }
    )


def _file_json(file: FileChange, with_hunks: bool) -> dict[str, object]:
    return {
        "path": file.path,
        "status": file.status,
        "added": file.added,
        "removed": file.removed,
        "reviewed": file.reviewed,
        "origins": [origin._asdict() for origin in file.origins],
        "hunks": [_hunk_json(hunk) for hunk in file.hunks] if with_hunks else None,
    }


def _hunk_json(hunk: Hunk) -> dict[str, object]:
    return {
        "old_start": hunk.old_start,
        "old_count": hunk.old_count,
        "new_start": hunk.new_start,
        "new_count": hunk.new_count,
        "origins": [origin._asdict() for origin in hunk.origins],
        "patch": hunk.body.decode(errors="replace") + "\n",
    }
