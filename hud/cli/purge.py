"""Remove what hud has recorded, for good. It says what will go, and asks.

examples:
  hud purge --session 7d85     one session: its history, usage, audit entries and prompts
  hud purge --project .        a project: its sessions, usage, audit entries and checkpoints
  hud purge                    everything; your settings and the installed hooks stay
"""

import argparse

from hud.base.text import one_line, plural
from hud.cli import output
from hud.cli.progress import ProgressLine
from hud.services import purge
from hud.services.purge import Plan, Scope


def add_arguments(parser: argparse.ArgumentParser) -> None:
    scope = parser.add_mutually_exclusive_group()
    scope.add_argument(
        "--session", metavar="ID", default=argparse.SUPPRESS, help="the start of its id will do"
    )
    scope.add_argument("--project", metavar="DIR", nargs="?", const=".", help="default: this one")
    scope.add_argument("--all", action="store_true", help="everything, which is the default")
    output.add_yes_flag(parser)


def run(args: argparse.Namespace) -> int:
    with ProgressLine() as line:
        plan = purge.plan(Scope(args.session, args.project), line.show_scan)
    _announce(plan)
    output.confirm("Remove them for good?", args.yes)
    purge.carry_out(plan)
    _print_outcome(plan)
    return 0


def _announce(plan: Plan) -> None:
    if plan.scope.session:
        besides = "its audit entries, and its prompts in checkpoints (the files there stay)"
    else:
        besides = f"the audit entries and all checkpoints of {_projects(plan.scope)}, named ones too"
    sessions = plural(len(plan.sessions), "session")
    print(f"This removes {sessions} with {plural(plan.calls, 'tool call')}, {besides}.")
    if plan.sessions:
        print("Usage and cost go too. The agents' own logs stay, and hud won't read this from them again.")
    if plan.has_live_session:
        print("An agent is still running; what it does from now on will be recorded.")


def _print_outcome(plan: Plan) -> None:
    if plan.scope.session:
        print("Removed 1 session.")
    else:
        sessions = plural(len(plan.sessions), "session")
        print(f"Removed {sessions} and the checkpoints of {_projects(plan.scope)}.")
    if copies := purge.damaged_copies():
        print(f"A damaged history that was set aside may hold some of it: {one_line(copies[0])}")


def _projects(scope: Scope) -> str:
    return one_line(scope.project) if scope.project else "every project"
