"""Find what is wrong with hud's install, its settings and every configured hook. It runs none of your hooks.

It exits 1 if it finds an error. Warnings and notes leave the exit code at 0.

examples:
  hud doctor
  hud doctor --agent gemini --json
"""

import argparse
import os

from hud.agents import NAMES, part
from hud.base.text import one_line, plural
from hud.cli.output import add_json_flag, print_json
from hud.diagnose import doctor, own_settings
from hud.diagnose.findings import Finding
from hud.diagnose.inventory import place
from hud.ui.settings import UiSettings


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--agent", choices=NAMES, type=str.lower, help="check this client only")
    add_json_flag(parser)


def run(args: argparse.Namespace) -> int:
    schemas = {**own_settings.SCHEMAS, "ui": UiSettings}  # diagnose may not import the ui
    result = doctor.examine([args.agent] if args.agent else NAMES, os.getcwd(), schemas)
    faults = [finding for finding in result.findings if finding.level != "note"]
    errors = sum(finding.level == "error" for finding in faults)
    if args.json:
        notes = [finding._asdict() for finding in result.findings if finding.level == "note"]
        findings = [finding._asdict() for finding in faults]
        checked = {"hooks_checked": result.hooks, "delivered": result.delivered}
        print_json({"ok": not errors, "findings": findings, "notes": notes, **checked})
        return int(bool(errors))
    for finding in result.findings:
        _show(finding)
    if result.delivered:
        clients = ", ".join(part(agent, "rules").TITLE for agent in result.delivered)
        print(f"A test event went through the installed hook and the FIFO for {clients}.")
    verdict = (
        f"{plural(errors, 'error')}, {plural(len(faults) - errors, 'warning')}" if faults else "all is well"
    )
    print(f"Checked {plural(result.hooks, 'hook')}: {verdict}.")
    return int(bool(errors))


def _show(finding: Finding) -> None:
    subject = f"{finding.hook} ({finding.agent}, {finding.event}): " if finding.hook is not None else ""
    print(one_line(f"{finding.level}: {subject}{finding.text}"))
    details = {
        "runs": finding.command if finding.command != finding.hook else None,
        "in": finding.file and place(finding.file, finding.line),
        "fix": finding.fix,
    }
    for label, detail in details.items():
        if detail:
            print(f"  {label + ':':5} {one_line(detail)}")
    print()
