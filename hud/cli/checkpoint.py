"""Snapshots of this working tree, taken around every turn and kept outside it.

examples:
  hud checkpoint list
  hud checkpoint create -m "before the rewrite"   named ones are never pruned automatically
  hud checkpoint diff                             the latest checkpoint against the files now
  hud checkpoint diff 13 14 -- src/auth           what one turn did to a folder
  hud checkpoint restore 13                       previews, asks, and can be undone
  hud checkpoint restore last-good src/app.py     one file, from the last tree whose tests passed
  hud checkpoint revert 14                        take back its changes alone, and keep all later ones
  hud checkpoint prune --keep 10
"""

import argparse
import os
import sys
import time
from collections.abc import Callable, Iterable
from typing import Any

from hud.base.errors import HudError
from hud.base.text import age, one_line, plural, size
from hud.checkpoints import Change, Checkpoint, PrunePlan, messages
from hud.checkpoints.restore import OfCheckpoint, RestorePlan, RestoreResult
from hud.cli import patches
from hud.cli.output import add_json_flag, add_yes_flag, confirm, print_json, print_table
from hud.services import checkpoints, restore, restore_text, review

_AUTHORS = {"user": "you", "unknown": "?"}
_VERDICTS = {True: "✓", False: "✗", None: ""}
_PREVIEWED_LINES = 200  # of a diff before a question; --dry-run prints them all


class _ActionParser(argparse.ArgumentParser):
    """Lets options stand between words, and keeps apart the words after `--`. argparse does neither."""

    def parse_known_args(self, args: Any = None, namespace: Any = None) -> tuple[Any, list[str]]:
        dashes = args.index("--") if "--" in args else len(args)
        after_dashes = args[dashes + 1 :]
        parsed, unknown = super().parse_known_args(args[:dashes], namespace)
        if not hasattr(parsed, "words"):
            return parsed, unknown + after_dashes
        parsed.words += [word for word in unknown if not word.startswith("-")]
        parsed.paths = after_dashes
        unknown_options = [word for word in unknown if word.startswith("-")]
        return parsed, unknown_options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.set_defaults(action=_list, json=False)
    actions = parser.add_subparsers(title="actions", metavar="ACTION", parser_class=_ActionParser)

    def action(
        name: str, function: Callable[[argparse.Namespace], None], summary: str, usage: str | None = None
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

    restoring = action("restore", _restore, "bring files back to a checkpoint")
    restoring.add_argument("id", metavar="ID", help="a checkpoint's number, or last-good")
    restoring.add_argument("words", nargs="*", metavar="PATH", help="only these files and folders")

    reverting = action("revert", _revert, "take back one checkpoint's changes, and keep all others")
    reverting.add_argument("id", metavar="ID", help="a checkpoint's number")
    reverting.add_argument("words", nargs="*", metavar="PATH", help="only these files and folders")
    part = reverting.add_mutually_exclusive_group()
    part.add_argument("--hunk", type=_whole_number, metavar="N", help="only the file's Nth hunk")
    part.add_argument("--turn", action="store_true", help="with the other checkpoints of its turn")

    prune = action("prune", _prune, "drop what is past the limits, and the checkpoints of deleted projects")
    prune.add_argument("words", nargs="*", metavar="ID", help="drop just these, named or not")
    prune.add_argument("--keep", type=_whole_number, metavar="N", help="keep this many unnamed checkpoints")
    prune.add_argument("--days", type=_whole_number, metavar="N", help="drop those older than this")

    for destructive in (restoring, reverting, prune):
        add_yes_flag(destructive)
        destructive.add_argument("-n", "--dry-run", action="store_true", help="preview only")


def run(args: argparse.Namespace) -> int:
    args.action(args)
    return 0


def _whole_number(word: str) -> int:
    if not word.isdecimal():
        raise argparse.ArgumentTypeError(f"{word!r} is not a whole number, 0 or more")
    return int(word)


def _json_objects(rows: Iterable[Any]) -> list[dict[str, object]]:
    return [row._asdict() for row in rows]


def _tell(text: str, args: argparse.Namespace) -> None:
    """Words for a person, which must stay out of JSON output."""
    print(text, file=sys.stderr if args.json else sys.stdout, flush=True)


def _wants_preview(args: argparse.Namespace) -> bool:
    """Beside JSON, only if a question follows."""
    will_ask = not args.yes and not args.dry_run
    return will_ask or not args.json


def _create(args: argparse.Namespace) -> None:
    result = checkpoints.create(args.message)
    id = result.checkpoint.id
    if result.repair:
        _tell(one_line(result.repair), args)
    if args.json:
        reasons = dict(result.skipped)
        print_json({"id": id, "new": result.new, "skipped": list(reasons), "reasons": reasons})
        return
    if result.new:
        print(f"Took checkpoint {id}.")
    else:
        print(f"Nothing has changed since checkpoint {id}.")
    for skipped in result.skipped:
        print(one_line(f"Skipped {skipped.path} ({skipped.reason})"))


def _list(args: argparse.Namespace) -> None:
    project = checkpoints.nearest_project()
    listed = checkpoints.read_list(project)
    store = checkpoints.summarize_store(project)
    if store.list_is_lost:
        print("The list of checkpoints is damaged; the next checkpoint starts it afresh.", file=sys.stderr)
    if args.json:
        print_json(
            {
                "project": project,
                "bytes": store.bytes_used,
                "interrupted": bool(listed.interrupted),
                "checkpoints": [_checkpoint_json(checkpoint) for checkpoint in listed.checkpoints],
            }
        )
        return
    if not listed.checkpoints:
        print(one_line(f"No checkpoints of {project} yet. `hud checkpoint create` takes one."))
        return
    header = ("ID", "AGE", "BY", "FILES", "LINES", "OK", "WHAT")
    print_table(header, map(_checkpoint_row, listed.checkpoints), right=("ID", "AGE", "FILES"))
    print(f"\n{plural(len(listed.checkpoints), 'checkpoint')}, using {size(store.bytes_used)}.")
    if listed.interrupted:
        print(listed.interrupted)


def _checkpoint_json(checkpoint: Checkpoint) -> dict[str, object]:
    fields = checkpoint._asdict()
    fields["skipped"] = _json_objects(checkpoint.skipped)
    fields["verdict"] = checkpoint.verdict
    return fields


def _checkpoint_row(checkpoint: Checkpoint) -> list[object]:
    author = ""
    lines = ""
    if checkpoint.files:
        author = _AUTHORS.get(checkpoint.author, checkpoint.author)
        lines = f"+{checkpoint.added} −{checkpoint.removed}"
    files = "" if checkpoint.files is None else checkpoint.files
    what = checkpoint.title
    for note in _notes(checkpoint):
        what += f" ({note})"
    elapsed = age(time.time() - checkpoint.at)
    return [checkpoint.id, elapsed, author, files, lines, _VERDICTS[checkpoint.verdict], what]


def _notes(checkpoint: Checkpoint) -> list[str]:
    notes = []
    if checkpoint.files is None:
        notes.append(f"holds {plural(checkpoint.total_files, 'file')}")
    if checkpoint.name:
        notes.append("named")
    if checkpoint.damage:
        notes.append("damaged")
    if checkpoint.late:
        notes.append("late: may have missed the moment")
    if checkpoint.skipped_count:
        notes.append(f"{checkpoint.skipped_count:,} skipped")
    return notes


def _diff(args: argparse.Namespace) -> None:
    project = checkpoints.nearest_project()
    words = list(args.words)
    old = _pop_checkpoint_name(words)
    new = _pop_checkpoint_name(words)
    chosen = checkpoints.paths_in_project(project, words + args.paths)
    difference = checkpoints.compare(project, old, new, chosen, with_patch=not args.stat)
    if args.json:
        print_json({"files": _json_objects(difference.changes), "patch": difference.patch})
    elif not difference.changes:
        print("No differences.", file=sys.stderr)
    elif difference.patch is None:
        print_table(("CHANGE", "LINES", "PATH"), map(_change_row, difference.changes))
    else:
        sys.stdout.write(patches.coloured(review.safe_text(difference.patch)))


def _pop_checkpoint_name(words: list[str]) -> str | None:
    """The first word, unless it is a path. As in git, `--` may be left out before a path that exists."""
    if not words:
        return None
    if os.path.lexists(words[0]) and not words[0].isdecimal():
        return None
    return words.pop(0)


def _change_row(change: Change) -> list[str]:
    lines = "binary" if change.added is None else f"+{change.added} −{change.removed}"
    return [change.status, lines, change.path]


def _restore(args: argparse.Namespace) -> None:
    project = checkpoints.nearest_project()
    chosen = checkpoints.paths_in_project(project, args.words + args.paths)
    _carry_out(restore.plan(project, restore.RestoreRequest(args.id, chosen)), args)


def _revert(args: argparse.Namespace) -> None:
    project = checkpoints.nearest_project()
    chosen = checkpoints.paths_in_project(project, args.words + args.paths)
    _carry_out(restore.plan(project, OfCheckpoint(args.id, chosen, args.hunk, args.turn)), args)


def _carry_out(plan: RestorePlan, args: argparse.Namespace) -> None:
    if _wants_preview(args):
        _tell(_previewed_patch(plan, args) + restore_text.preview(plan), args)
    result = None
    if plan.has_work and not args.dry_run:
        confirm("Revert?" if plan.revert else "Restore?", args.yes)
        result = _apply_or_advise(plan)
    if args.json:
        print_json(_restore_json(plan, result))
    elif result:
        print(restore_text.outcome(result))
    if plan.revert and plan.revert.conflicts:
        paths = messages.first_few([conflict.path for conflict in plan.revert.conflicts])
        raise HudError(
            f"conflict in {paths}, so nothing was changed; name other files, or revert the later first"
        )
    if result and result.failed:
        files = plural(len(result.failed), "file")
        raise HudError(
            f"{files} could not be {'reverted' if plan.revert else 'restored'}; put that right and repeat"
        )


def _previewed_patch(plan: RestorePlan, args: argparse.Namespace) -> str:
    """It comes first, so that the list of files and the warnings stand next to the question."""
    if plan.patch is None:
        return f"{restore_text.NO_DIFF}\n"
    if not plan.patch:
        return ""
    lines = plan.patch.removesuffix("\n").split("\n")
    hidden = len(lines) - _PREVIEWED_LINES
    if hidden > 0 and not args.dry_run:
        lines[_PREVIEWED_LINES:] = [f"… and {plural(hidden, 'more line')}; --dry-run shows them all"]
    return patches.coloured(review.safe_text("\n".join(lines))) + "\n\n"


def _apply_or_advise(plan: RestorePlan) -> RestoreResult:
    try:
        return restore.apply(plan)
    except BaseException:  # Ctrl-C too
        advice = restore.advice_if_interrupted(plan.project)
        if advice:
            print(advice, file=sys.stderr)
        raise


def _restore_json(plan: RestorePlan, result: RestoreResult | None) -> dict[str, object]:
    report: dict[str, object] = {
        "id": plan.target.id,
        "steps": _json_objects(plan.steps),
        "left": _json_objects(plan.left),
        "not_held": _json_objects(plan.not_held),
        "warnings": plan.warnings,
        "patch": plan.patch,
    }
    if plan.revert:
        report["conflicts"] = _json_objects(plan.revert.conflicts)
    else:
        report["dropped"] = [checkpoint.id for checkpoint in plan.dropped]
    if result is None:
        return report | {"safety": None, "undo": None, "failed": []}
    return report | {"safety": result.safety, "undo": result.undo, "failed": _json_objects(result.failed)}


def _prune(args: argparse.Namespace) -> None:
    project = checkpoints.nearest_project()
    ids = args.words + args.paths
    if not ids:
        _warn_of_broken_limits(project)
    plans = checkpoints.plan_prune(project, ids, args.keep, args.days)
    losses = [plan for plan in plans if plan.ids]
    if _wants_preview(args):
        _tell("\n".join(map(_describe_loss, losses)) or "No checkpoint is past the limits.", args)
    freed = None
    if not args.dry_run:
        if losses:
            confirm("Drop them for good?", args.yes)
        freed = checkpoints.prune(plans)
    if args.json:
        print_json({"dropped": _json_objects(losses), "freed_bytes": freed})
    elif freed is not None:
        print(f"Freed {size(freed)}.")


def _warn_of_broken_limits(project: str) -> None:
    mistake = checkpoints.mistake_in_limits(project)
    if mistake:
        print(one_line(f"Warning: {mistake}"), file=sys.stderr)
        print("Until that is put right, no default limit applies. --keep and --days do.", file=sys.stderr)


def _describe_loss(plan: PrunePlan) -> str:
    count = plural(len(plan.ids), "checkpoint")
    if plan.named:
        count += f" ({plan.named} named)"
    if plan.gone:
        return one_line(f"Drop {count} of {plan.project}, which no longer exists")
    ids = ", ".join(map(str, plan.ids))
    return one_line(f"Drop {count} of {plan.project}: {ids}")
