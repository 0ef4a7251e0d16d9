"""The options and the output that `hud install` and `hud uninstall` share."""

import argparse
import difflib
import os
import sys
from collections.abc import Iterable, Sequence

from hud import agents
from hud.base import own_hooks
from hud.base.errors import HudError
from hud.base.redaction import redact
from hud.base.text import one_line, printable
from hud.cli.output import add_json_flag, print_json
from hud.install import plan, status_line, targets
from hud.install.changes import Change
from hud.install.targets import Target

_PARTS = {"checks": own_hooks.CHECKS} | {name: (name,) for name in (*plan.OPTIONAL_HOOKS, status_line.NAME)}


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


def targets_in(scope: str, names: Iterable[str]) -> list[Target]:
    found = [target for name in dict.fromkeys(names) if (target := targets.find(name, scope, os.curdir))]
    if found:
        return found
    if any(scope in agents.part(name, "setup").PROJECT_FILES for name in names):
        raise HudError("your home folder is not a project; change to one, or use --scope user")
    raise HudError(f"there are no {scope} settings for {' or '.join(names)}; use --scope project or user")


def report(
    args: argparse.Namespace, done: list[Change], verb: str, notes: list[str], errors: list[HudError]
) -> int:
    """Print what was done to each file, then the notes and the errors, and return the exit code."""
    if args.json:
        files = [
            {**change.target._asdict(), "changed": change.is_needed, "hooks": _hooks(change)}
            for change in done
        ]
        print_json({"dry_run": args.dry_run, "files": files, "notes": notes, "errors": [*map(str, errors)]})
    else:
        for change in done:
            state = f"would be {verb}" if args.dry_run else verb
            if not change.is_needed:
                state = "no change" if change.record else "not installed"
            extras = [name for name in _hooks(change) if name in _PARTS]
            having = f" (with {', '.join(extras)})" if extras else ""
            print(f"{change.target.setup.TITLE}: {state}{having}: {one_line(change.target.path)}")
            if args.dry_run and change.is_needed:
                _print_diff(change)
        if notes:
            print("", *map(one_line, notes), sep="\n")
    sys.stdout.flush()
    for error in errors:
        print(f"hud: {one_line(str(error))}", file=sys.stderr)
    return 1 if errors else 0


def _hooks(change: Change) -> list[str]:
    return sorted(targets.contents(change.file))


def _print_diff(change: Change) -> None:
    path = change.target.path
    before, after = change.file.text.splitlines(), (change.text or "").splitlines()
    # No context lines: the neighbours of our entries may be the user's keys.
    print(printable(redact("\n".join(difflib.unified_diff(before, after, path, path, n=0, lineterm="")))))


def _parts(text: str) -> list[str]:
    words = text.lower().replace(",", " ").split()
    for word in words or [text]:
        if word not in _PARTS:
            raise argparse.ArgumentTypeError(f"unknown part {word!r}; choose from {', '.join(_PARTS)}")
    return [name for word in words for name in _PARTS[word]]
