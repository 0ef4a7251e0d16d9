"""The options and the output that `hud install` and `hud uninstall` share."""

import argparse
import difflib
import os
import sys
from collections.abc import Sequence

from hud import agents
from hud.base import own_hooks
from hud.base.redaction import redact
from hud.base.text import one_line, printable
from hud.cli.output import add_json_flag, print_error, print_json
from hud.install import plan, status_line
from hud.install.change import Change
from hud.services.install import Options, Outcome

_OPTIONAL_PARTS = (*plan.OPTIONAL_HOOKS, status_line.NAME)
_PARTS = {"checks": own_hooks.CHECKS} | {name: (name,) for name in _OPTIONAL_PARTS}  # what each word means


def add_shared(parser: argparse.ArgumentParser, scopes: Sequence[str], parts_flag: str, verb: str) -> None:
    parser.add_argument(
        "--agent", action="append", type=str.lower, choices=agents.NAMES, help="only this agent; may repeat"
    )
    parser.add_argument(
        "--scope", type=str.lower, choices=scopes, default="user", help="whose settings (default: user)"
    )
    parser.add_argument(
        parts_flag,
        dest="parts",
        metavar="PARTS",
        action="extend",
        type=_parts,
        default=[],
        help=f"{verb} these, with commas between: {', '.join(_PARTS)}",
    )
    parser.add_argument("--dry-run", action="store_true", help="show the changes and make none")
    add_json_flag(parser)


def options_from(args: argparse.Namespace) -> Options:
    return Options(args.agent or (), args.scope, args.parts, os.curdir, args.dry_run)


def report(args: argparse.Namespace, outcome: Outcome, verb: str) -> int:
    """Print what was done to each file, then the notes and the errors, and return the exit code."""
    if args.json:
        print_json(_as_json(outcome, args.dry_run))
    else:
        for change in outcome.changes:
            _print_change(change, verb, args.dry_run)
        if outcome.notes:
            print()
        for note in outcome.notes:
            print(one_line(note))
    sys.stdout.flush()
    for error in outcome.errors:
        print_error(str(error))
    return 1 if outcome.errors else 0


def _as_json(outcome: Outcome, dry_run: bool) -> dict[str, object]:
    files = [
        {**change.target._asdict(), "changed": change.is_needed, "hooks": change.parts}
        for change in outcome.changes
    ]
    errors = [str(error) for error in outcome.errors]
    return {"dry_run": dry_run, "files": files, "notes": outcome.notes, "errors": errors}


def _print_change(change: Change, verb: str, dry_run: bool) -> None:
    state = _state(change, verb, dry_run)
    extras = [name for name in change.parts if name in _OPTIONAL_PARTS]
    if extras:
        state += f" (with {', '.join(extras)})"
    print(f"{change.target.client.title}: {state}: {one_line(change.target.path)}")
    if dry_run and change.is_needed:
        _print_diff(change)


def _state(change: Change, verb: str, dry_run: bool) -> str:
    if not change.is_needed:
        return "no change" if change.record else "not installed"
    if dry_run:
        return f"would be {verb}"
    return verb


def _print_diff(change: Change) -> None:
    path = change.target.path
    before = change.file.text.splitlines()
    after = (change.text or "").splitlines()
    # No context lines: the neighbours of our entries may be the user's keys.
    diff = difflib.unified_diff(before, after, path, path, n=0, lineterm="")
    print(printable(redact("\n".join(diff))))


def _parts(text: str) -> list[str]:
    words = text.lower().replace(",", " ").split()
    names: list[str] = []
    for word in words or [text]:
        if word not in _PARTS:
            raise argparse.ArgumentTypeError(f"unknown part {word!r}; choose from {', '.join(_PARTS)}")
        names += _PARTS[word]
    return names
