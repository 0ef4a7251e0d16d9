"""Ask the guard what it would say about a shell command, or list its rules. Nothing is run or logged.

examples:
  hud guard explain 'git push --force origin main'
  hud guard explain --agent codex --json 'cat .env'
  hud guard rules
"""

import argparse
import os
import shlex

from hud.agents import NAMES
from hud.base import guard_settings, paths
from hud.base.request import Request, ToolRequest
from hud.cli.output import add_json_flag, print_json, print_table
from hud.guard.rules import RULES
from hud.runner.jobs import guard


def add_arguments(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", metavar="ACTION", required=True)
    explain = actions.add_parser("explain", help="show the verdict on a command, and why")
    explain.add_argument("command", nargs="+", metavar="COMMAND", help="quote it, or put -- before it")
    explain.add_argument("--agent", choices=NAMES, default=NAMES[0], help="as this client would be answered")
    add_json_flag(explain)
    add_json_flag(actions.add_parser("rules", help="list the rules and whether they are on"))


def run(args: argparse.Namespace) -> int:
    project = paths.project_root(os.getcwd())
    if args.action == "explain":
        _explain(args, project)
    else:
        _list_rules(args, project)
    return 0


def _explain(args: argparse.Namespace, project: str) -> None:
    command = args.command[0] if len(args.command) == 1 else shlex.join(args.command)
    request = Request(args.agent, "manual", os.getcwd(), project)
    replies = guard.replies(request, ToolRequest("", "shell", command))
    findings = [{"verdict": reply.decision, "rule": reply.rule, "reason": reply.reason} for reply in replies]
    if args.json:
        gravest = findings[0] if findings else {"verdict": "pass", "rule": None, "reason": None}
        print_json({**gravest, "findings": findings})
    elif not replies:
        print(
            "pass: no rule applies, so the guard would allow it and leave it to the client's own permissions"
        )
    else:
        for reply in replies:
            print(f"{reply.decision}: {reply.reason}")


def _list_rules(args: argparse.Namespace, project: str) -> None:
    disabled = guard_settings.load(project)[0].disabled_rules
    rows = [
        {
            "id": name,
            "verdict": rule.decision,
            "enabled": name not in disabled,
            "stops": rule.harm.format("…"),
        }
        for name, rule in RULES.items()
    ]
    if args.json:
        print_json(rows)
    else:
        cells = ((row["id"], row["verdict"] if row["enabled"] else "off", row["stops"]) for row in rows)
        print_table(("RULE", "VERDICT", "REASON"), cells)
