"""Find what is wrong with hud's install, its settings and every configured hook. It runs none of your hooks.

It exits 1 if it finds an error. Warnings and notes leave the exit code at 0.

examples:
  hud doctor
  hud doctor --agent gemini --json
  hud doctor --ci              # only what the project shares; annotates on GitHub Actions
  hud doctor plugins/review    # a plugin, a settings file or another project
  hud doctor --fix
"""

import argparse
import difflib
import os
import shlex
import sys

from hud.agents import NAMES, client
from hud.base.redaction import redact
from hud.base.text import cut_middle, one_line, plural, printable
from hud.cli import annotations
from hud.cli.output import add_json_flag, add_yes_flag, confirm, print_json
from hud.diagnose import doctor, inventory, own_settings, targets
from hud.diagnose.doctor import Examination
from hud.diagnose.findings import Finding
from hud.diagnose.inventory import Inventory
from hud.services import doctor_fixes
from hud.ui.settings import UiSettings

_HOOK_KEYS = ("agent", "event", "hook", "command", "file", "line")
_SHOWN_COMMAND_CHARACTERS = 300


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "path", nargs="?", metavar="PATH", help="check only this project, plugin or settings file"
    )
    parser.add_argument("--ci", action="store_true", help="leave out hud's own set-up and your own files")
    parser.add_argument(
        "--github", action="store_true", help="print GitHub annotations; --ci does on Actions"
    )
    parser.add_argument(
        "--fix", action="store_true", help="preview the mechanical fixes, and ask to make them"
    )
    parser.add_argument("--agent", choices=NAMES, type=str.lower, help="check this client only")
    add_yes_flag(parser)
    add_json_flag(parser)


def run(args: argparse.Namespace) -> int:
    agents = [args.agent] if args.agent else list(NAMES)
    fixed = _fix(args, agents) if args.fix else None
    if shared := _shared_hooks(args, agents):
        examination = doctor.examine_only(shared)
    else:
        schemas = {**own_settings.SCHEMAS, "ui": UiSettings}  # diagnose may not import the ui
        examination = doctor.examine(agents, os.getcwd(), schemas)

    if args.json:
        print_json(_as_json(examination, fixed))
    else:
        annotate = args.github or (args.ci and annotations.is_github())
        _print_examination(examination, annotate)
        if not args.fix and examination.can_be_fixed:
            print("Add --fix to preview the fixes that hud can make for you.")
    return 1 if examination.at_level("error") else 0


def _shared_hooks(args: argparse.Namespace, agents: list[str]) -> Inventory | None:
    """None unless the user has narrowed the check."""
    if args.path is not None:
        return inventory.take_from(targets.at(args.path, agents))
    if args.ci:
        return inventory.take_from(targets.around(os.getcwd(), agents))
    return None


def _fix(args: argparse.Namespace, agents: list[str]) -> list[str]:
    """The files that it changed."""
    found = _shared_hooks(args, agents) or inventory.take(agents, os.getcwd())
    plan = doctor_fixes.plan(found.hooks)
    output = sys.stderr if args.json else sys.stdout
    for line in _preview(plan):
        print(line, file=output)
    if plan.is_empty:
        print("There is nothing that --fix can put right.\n", file=output)
        return []
    confirm("Make these changes?", args.yes)
    plan.apply()
    changed = [edit.file.path for edit in plan.edits] + plan.executables
    print(f"Changed {plural(len(changed), 'file')}.\n", file=output)
    return changed


def _preview(plan: doctor_fixes.Plan) -> list[str]:
    lines: list[str] = []
    for edit in plan.edits:
        before = edit.file.text.splitlines()
        after = edit.new_text.splitlines()
        lines += difflib.unified_diff(before, after, edit.file.path, edit.file.path, n=0, lineterm="")
    lines += [f"chmod +x {shlex.quote(path)}" for path in plan.executables]
    lines += [f"warning: {warning}" for warning in plan.warnings]
    return [printable(redact(line)) for line in lines]


def _as_json(examination: Examination, fixed: list[str] | None) -> dict[str, object]:
    errors = examination.at_level("error")
    faults = errors + examination.at_level("warning")
    return {
        "ok": not errors,
        "findings": [_finding_as_json(finding) for finding in faults],
        "notes": [_finding_as_json(finding) for finding in examination.at_level("note")],
        "hooks_checked": examination.hooks_checked,
        "delivered": examination.delivered,
        "fixed": fixed,
    }


def _finding_as_json(finding: Finding) -> dict[str, object]:
    return {
        **{key: getattr(finding, key) for key in ("level", "kind", "text", "fix", *_HOOK_KEYS)},
        "hooks": [{key: getattr(member, key) for key in _HOOK_KEYS} for member in finding.members],
    }


def _print_examination(examination: Examination, annotate: bool) -> None:
    for finding in examination.findings:
        headline = _headline(finding)
        details = _details(finding)
        if annotate:
            print(annotations.annotation(finding, [headline, *details]))
            continue
        print(one_line(f"{finding.level}: {headline}"))
        for detail in details:
            print(f"  {detail}")
        print()
    if examination.delivered:
        clients = ", ".join(client(agent).title for agent in examination.delivered)
        print(f"A test event went through the installed hook and the FIFO for {clients}.")
    print(f"Checked {plural(examination.hooks_checked, 'hook')}: {_verdict(examination)}.")


def _verdict(examination: Examination) -> str:
    errors = len(examination.at_level("error"))
    warnings = len(examination.at_level("warning"))
    if errors or warnings:
        return f"{plural(errors, 'error')}, {plural(warnings, 'warning')}"
    return "all is well" if examination.hooks_checked else "none was found"


def _headline(finding: Finding) -> str:
    if finding.others:
        return f"{finding.hook} and {plural(len(finding.others), 'more hook')}: {finding.text}"
    if finding.hook is not None:
        return f"{finding.hook} ({finding.agent}, {finding.event}): {finding.text}"
    return finding.text


def _details(finding: Finding) -> list[str]:
    details = []
    if finding.others:
        details.append(_detail("for:", ", ".join(dict.fromkeys(str(each.hook) for each in finding.members))))
    elif finding.command and finding.command != finding.hook:
        details.append(_detail("runs:", cut_middle(finding.command, _SHOWN_COMMAND_CHARACTERS)))
    details += [_detail("in:", place) for place in _places(finding)]
    if finding.fix:
        details.append(_detail("fix:", finding.fix))
    return details


def _places(finding: Finding) -> list[str]:
    """Each file once, with its lines."""
    lines_by_file: dict[str, set[int]] = {}
    for each in (finding, *finding.others):
        if each.file:
            lines = lines_by_file.setdefault(each.file, set())
            if each.line:
                lines.add(each.line)
    return [
        f"{file}:{', '.join(map(str, sorted(lines)))}".removesuffix(":")
        for file, lines in lines_by_file.items()
    ]


def _detail(label: str, detail: str) -> str:
    return f"{label:5} {one_line(detail)}"
