"""Find what is wrong with hud's install, its settings and every configured hook. It runs none of your hooks.

It exits 1 if it finds an error. Warnings and notes leave the exit code at 0.

examples:
  hud doctor
  hud doctor --agent gemini --json
"""

import argparse
import os

from hud.agents import NAMES, client
from hud.base.text import one_line, plural
from hud.cli.output import add_json_flag, print_json
from hud.diagnose import doctor, own_settings
from hud.diagnose.doctor import Examination
from hud.diagnose.findings import Finding
from hud.diagnose.inventory import place
from hud.ui.settings import UiSettings


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--agent", choices=NAMES, type=str.lower, help="check this client only")
    add_json_flag(parser)


def run(args: argparse.Namespace) -> int:
    schemas = {**own_settings.SCHEMAS, "ui": UiSettings}  # diagnose may not import the ui
    agents = [args.agent] if args.agent else NAMES
    examination = doctor.examine(agents, os.getcwd(), schemas)
    if args.json:
        print_json(_as_json(examination))
    else:
        _print_examination(examination)
    return 1 if examination.at_level("error") else 0


def _as_json(examination: Examination) -> dict[str, object]:
    errors = examination.at_level("error")
    faults = errors + examination.at_level("warning")
    return {
        "ok": not errors,
        "findings": [finding._asdict() for finding in faults],
        "notes": [finding._asdict() for finding in examination.at_level("note")],
        "hooks_checked": examination.hooks_checked,
        "delivered": examination.delivered,
    }


def _print_examination(examination: Examination) -> None:
    for finding in examination.findings:
        _print_finding(finding)
    if examination.delivered:
        clients = ", ".join(client(agent).title for agent in examination.delivered)
        print(f"A test event went through the installed hook and the FIFO for {clients}.")
    print(f"Checked {plural(examination.hooks_checked, 'hook')}: {_verdict(examination)}.")


def _verdict(examination: Examination) -> str:
    errors = len(examination.at_level("error"))
    warnings = len(examination.at_level("warning"))
    if errors or warnings:
        return f"{plural(errors, 'error')}, {plural(warnings, 'warning')}"
    return "all is well"


def _print_finding(finding: Finding) -> None:
    subject = ""
    if finding.hook is not None:
        subject = f"{finding.hook} ({finding.agent}, {finding.event}): "
    print(one_line(f"{finding.level}: {subject}{finding.text}"))
    if finding.command and finding.command != finding.hook:
        _print_detail("runs:", finding.command)
    if finding.file:
        _print_detail("in:", place(finding.file, finding.line))
    if finding.fix:
        _print_detail("fix:", finding.fix)
    print()


def _print_detail(label: str, detail: str) -> None:
    print(f"  {label:5} {one_line(detail)}")
