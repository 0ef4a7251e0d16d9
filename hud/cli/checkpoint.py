"""Snapshots of this working tree, taken around every turn and kept outside it.

examples:
  hud checkpoint list
  hud checkpoint create -m "before the rewrite"   named ones are never pruned automatically
  hud checkpoint diff                             the latest checkpoint against the files now
  hud checkpoint diff 13 14 -- src/auth           what one turn did to a folder
  hud checkpoint restore 13                       previews, asks, and can be undone
  hud checkpoint restore last-good src/app.py     one file, from the last tree whose tests passed
  hud checkpoint prune --keep 10
"""

import argparse
import os
import re
import sys
import time
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any

from hud import checkpoints
from hud.base import paths
from hud.base.errors import HudError
from hud.base.text import age, one_line, plural, printable, size
from hud.checkpoints import Checkpoint, Plan, Pruning
from hud.checkpoints.commands import comparing
from hud.checkpoints.log import Log
from hud.checkpoints.timeline import running_sessions
from hud.cli.output import add_json_flag, add_yes_flag, confirm, print_json, print_table

_AUTHORS = {"user": "you", "unknown": "?"}
_VERDICTS = {True: "✓", False: "✗", None: ""}


class _ActionParser(argparse.ArgumentParser):
    """Lets options stand between words, and keeps apart the words after `--`. argparse does neither."""

    def parse_known_args(self, args: Any = None, namespace: Any = None) -> tuple[Any, list[str]]:
        end = args.index("--") if "--" in args else len(args)
        parsed, rest = super().parse_known_args(args[:end], namespace)
        if not hasattr(parsed, "words"):
            return parsed, rest + args[end + 1 :]
        parsed.words += [word for word in rest if not word.startswith("-")]
        parsed.paths = args[end + 1 :]
        return parsed, [word for word in rest if word.startswith("-")]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.set_defaults(action=_list, json=False)
    actions = parser.add_subparsers(title="actions", metavar="ACTION", parser_class=_ActionParser)

    def action(
        name: str, function: object, summary: str, usage: str | None = None
    ) -> argparse.ArgumentParser:
        added = actions.add_parser(name, help=summary, description=summary, usage=usage)
        added.set_defaults(action=function)
        add_json_flag(added)
        return added

    create = action("create", _create, "take a checkpoint now")
    create.add_argument("-m", "--message", default="", metavar="NAME", help="name it, which also keeps it")
    action("list", _list, "list this project's checkpoints and the space that they use")
    diff = action("diff", _diff, "show what changed", "%(prog)s [--stat] [--json] [A] [B] [-- PATH...]")
    diff.add_argument("words", nargs="*", metavar="A B", help="by default the latest, and the files now")
    diff.add_argument("--stat", action="store_true", help="list the files only")
    restore = action("restore", _restore, "bring files back to a checkpoint")
    restore.add_argument("id", metavar="ID", help="a checkpoint's number, or last-good")
    restore.add_argument("words", nargs="*", metavar="PATH", help="only these files and folders")
    prune = action("prune", _prune, "drop what is past the limits, and the checkpoints of deleted projects")
    prune.add_argument("words", nargs="*", metavar="ID", help="drop just these, named or not")
    prune.add_argument("--keep", type=_whole_number, metavar="N", help="keep this many unnamed checkpoints")
    prune.add_argument("--days", type=_whole_number, metavar="N", help="drop those older than this")
    for destructive in (restore, prune):
        add_yes_flag(destructive)
        destructive.add_argument("-n", "--dry-run", action="store_true", help="preview only")


def run(args: argparse.Namespace) -> int:
    try:
        project = paths.project_root(os.getcwd())
    except FileNotFoundError:
        raise HudError("the current folder is gone; make it again with mkdir, and cd into it") from None
    if args.action is not _create and not os.path.lexists(os.path.join(project, ".git")):
        project = _nearest_with_checkpoints(project)
    return int(args.action(project, args) or 0)


def _nearest_with_checkpoints(start: str) -> str:
    """Outside a repository, nothing else marks the top of a project."""
    folder = start
    while not os.path.exists(checkpoints.log_path(folder)):
        if folder == "/":
            return start
        folder = os.path.dirname(folder)
    return folder


def _whole_number(word: str) -> int:
    if not word.isdecimal():
        raise argparse.ArgumentTypeError(f"{word!r} is not a whole number, 0 or more")
    return int(word)


def _in_project(project: str, words: Sequence[str]) -> list[str]:
    """Relative to the project; empty for all of it. A link in the project means itself, not its target."""
    found = []
    for word in words:
        if not word:
            raise HudError("a path is empty; use . for this folder")
        path = above = os.path.abspath(word)
        while not (path + "/").startswith(project + "/") and above != "/":
            if os.path.realpath(above) == project:  # reached through a link, as /tmp is on macOS
                path = project + path[len(above) :]
            above = os.path.dirname(above)
        if not (path + "/").startswith(project.rstrip("/") + "/"):
            raise HudError(f"{word} is outside {project}; name a path inside it")
        found.append(os.path.relpath(path, project))
    return [] if "." in found else found


def _objects(rows: Iterable[Any]) -> list[dict[str, object]]:
    return [row._asdict() for row in rows]


def _create(project: str, args: argparse.Namespace) -> None:
    taken = checkpoints.create(project, args.message)
    number = taken.checkpoint.id
    if args.json:
        names, reasons = [path for path, _ in taken.skipped], dict(taken.skipped)
        print_json({"id": number, "new": taken.new, "skipped": names, "reasons": reasons})
        return
    print(f"Took checkpoint {number}." if taken.new else f"Nothing has changed since checkpoint {number}.")
    for path, reason in taken.skipped:
        print(one_line(f"Skipped {path} ({reason})"))


def _list(project: str, args: argparse.Namespace) -> None:
    listed, space = checkpoints.list_checkpoints(project), checkpoints.space_used(project)
    interrupted = checkpoints.interrupted_restore(project)
    if args.json:
        rows = [c._asdict() | {"skipped": _objects(c.skipped), "verdict": c.verdict} for c in listed]
        print_json(
            {"project": project, "bytes": space, "interrupted": bool(interrupted), "checkpoints": rows}
        )
        return
    if not listed:
        print(one_line(f"No checkpoints of {project} yet. `hud checkpoint create` takes one."))
        return
    header = ("ID", "AGE", "BY", "FILES", "LINES", "OK", "WHAT")
    print_table(header, map(_row, listed), right=("ID", "AGE", "FILES"))
    print(f"\n{plural(len(listed), 'checkpoint')}, using {size(space)}.")
    if interrupted:
        print(interrupted)


def _row(checkpoint: Checkpoint) -> list[object]:
    first = checkpoint.files is None
    notes = [
        f"holds {plural(checkpoint.total_files, 'file')}" if first else "",
        "named" if checkpoint.name else "",
        "late: may have missed the moment" if checkpoint.late else "",
        f"{checkpoint.skipped_count:,} skipped" if checkpoint.skipped_count else "",
    ]
    return [
        checkpoint.id,
        age(time.time() - checkpoint.at),
        _AUTHORS.get(checkpoint.author, checkpoint.author) if checkpoint.files else "",
        "" if first else checkpoint.files,
        f"+{checkpoint.added} −{checkpoint.removed}" if checkpoint.files else "",
        _VERDICTS[checkpoint.verdict],
        " ".join([checkpoint.title, *(f"({note})" for note in notes if note)]),
    ]


def _diff(project: str, args: argparse.Namespace) -> None:
    words = list(args.words)
    ids: list[str] = []
    # As in git, `--` may be left out before a path that exists.
    while words and len(ids) < 2 and (words[0].isdecimal() or not os.path.lexists(words[0])):
        ids.append(words.pop(0))
    old, new = [*ids, None, None][:2]
    with comparing(project, old, new, _in_project(project, words + args.paths)) as comparison:
        patch = "" if args.stat else comparison.patch()
    if args.json:
        print_json({"files": _objects(comparison.changes), "patch": None if args.stat else patch})
    elif not comparison.changes:
        print("No differences.", file=sys.stderr)
    elif args.stat:
        rows = (
            (status, "binary" if added is None else f"+{added} −{removed}", path)
            for path, status, added, removed in comparison.changes
        )
        print_table(("CHANGE", "LINES", "PATH"), rows)
    else:
        _print_patch(patch)


def _print_patch(patch: str) -> None:
    # Tabs and line ends stay as they are, so that the patch applies.
    safe = re.sub(r"[^\t\n\r]+|\r(?!\n)", lambda found: printable(found[0]), patch)
    if sys.stdout.isatty() and not os.environ.get("NO_COLOR"):
        for start, colour in ((r"diff --git |--- |\+\+\+ ", 1), ("@@", 36), (r"\+", 32), ("-", 31)):
            safe = re.sub(rf"(?m)^(?:{start}).*", f"\x1b[{colour}m\\g<0>\x1b[m", safe)
    sys.stdout.write(safe)


def _restore(project: str, args: argparse.Namespace) -> int:
    chosen = _in_project(project, args.words + args.paths)
    plan = checkpoints.plan_restore(project, args.id, chosen, _agents_at_work(project))
    interrupted = checkpoints.interrupted_restore(project)
    if not (args.json and (args.yes or args.dry_run)):
        text = "\n".join(filter(None, [interrupted, checkpoints.preview(plan)]))
        print(text, file=sys.stderr if args.json else sys.stdout, flush=True)
    restored = None
    if not args.dry_run and (plan.steps or interrupted):
        confirm("Restore?", args.yes)
        try:
            restored = checkpoints.apply_restore(plan)
        except BaseException:
            if advice := checkpoints.interrupted_restore(project):
                print(advice, file=sys.stderr)
            raise
    if args.json:
        print_json(_restore_report(plan, restored))
    elif restored:
        print(checkpoints.outcome(restored))
    if restored and restored.failed:
        raise HudError(
            f"{plural(len(restored.failed), 'file')} could not be restored; put that right and repeat"
        )
    return 0


def _restore_report(plan: Plan, restored: checkpoints.Restored | None) -> dict[str, object]:
    return {
        "id": plan.target.id,
        "steps": _objects(plan.steps),
        "left": _objects(plan.left),
        "not_held": _objects(plan.not_held),
        "warnings": plan.warnings,
        "safety": restored and restored.safety,
        "undo": restored and restored.undo,
        "failed": _objects(restored.failed if restored else ()),
    }


def _agents_at_work(project: str) -> list[str]:
    """History also knows of interruptions and exits. Without it, the turns that checkpoints saw must do."""
    import sqlite3

    from hud.feed.ingest import ingest_pending
    from hud.history.store import History

    log = Log.of(project)
    agents = {session: log.turns[session].agent for session in running_sessions(log)}
    with suppress(HudError, OSError, sqlite3.Error):  # trouble with history must not stop a restore
        ingest_pending()
        with History() as history:
            for row in history.sessions():
                if row.status in ("working", "waiting") and (row.project + "/").startswith(project + "/"):
                    agents[row.id] = row.agent
                elif row.status == "ended" or (row.turns and row.status in ("idle", "interrupted")):
                    agents.pop(row.id, None)
    return [f"{agent} {session[:8]}" for session, agent in agents.items()]


def _prune(project: str, args: argparse.Namespace) -> None:
    limits = {key: value for key in ("keep", "days") if (value := getattr(args, key)) is not None}
    plans = checkpoints.plan_prune(project, args.words + args.paths, **limits)
    losses = [plan for plan in plans if plan.ids]
    if not (args.json and (args.yes or args.dry_run)):
        text = "\n".join(map(_describe_loss, losses)) or "No checkpoint is past the limits."
        print(text, file=sys.stderr if args.json else sys.stdout)
    freed = None
    if not args.dry_run:
        if losses:
            confirm("Drop them for good?", args.yes)
        freed = checkpoints.apply_prune(plans)
    if args.json:
        print_json({"dropped": _objects(losses), "freed_bytes": freed})
    elif freed is not None:
        print(f"Freed {size(freed)}.")


def _describe_loss(plan: Pruning) -> str:
    count = plural(len(plan.ids), "checkpoint") + (f" ({plan.named} named)" if plan.named else "")
    which = ", which no longer exists" if plan.gone else f": {', '.join(map(str, plan.ids))}"
    return one_line(f"Drop {count} of {plan.project}{which}")
