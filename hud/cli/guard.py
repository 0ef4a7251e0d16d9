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
from hud.cli.output import add_json_flag, print_json, print_table
from hud.services import guard

_PASSES = "pass: no rule applies, so the guard would allow it and leave it to the client's own permissions"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", metavar="ACTION", required=True)
    explain = actions.add_parser("explain", help="show the verdict on a command, and why")
    explain.add_argument("command", nargs="+", metavar="COMMAND", help="quote it, or put -- before it")
    explain.add_argument("--agent", choices=NAMES, default=NAMES[0], help="as this client would be answered")
    add_json_flag(explain)
    add_json_flag(actions.add_parser("rules", help="list the rules and whether they are on"))


def run(args: argparse.Namespace) -> int:
    if args.action == "explain":
        _explain(args)
    else:
        _list_rules(args)
    return 0


def _explain(args: argparse.Namespace) -> None:
    objections = guard.explain(_command_line(args.command), args.agent, os.getcwd())
    if args.json:
        print_json(_explanation_json(objections))
    elif objections:
        for objection in objections:
            print(f"{objection.verdict}: {objection.reason}")
    else:
        print(_PASSES)


def _command_line(words: list[str]) -> str:
    """One word is a quoted command line. Several are its words, which the user's shell has split."""
    if len(words) == 1:
        return words[0]
    return shlex.join(words)


def _explanation_json(objections: list[guard.Objection]) -> dict[str, object]:
    findings = [objection._asdict() for objection in objections]
    if not findings:
        return {"verdict": "pass", "rule": None, "reason": None, "findings": []}
    gravest = findings[0]
    return gravest | {"findings": findings}


def _list_rules(args: argparse.Namespace) -> None:
    rules = guard.list_rules(os.getcwd())
    if args.json:
        print_json([rule._asdict() for rule in rules])
    else:
        print_table(("RULE", "VERDICT", "REASON"), map(_rule_row, rules))


def _rule_row(rule: guard.RuleStatus) -> list[str]:
    verdict = rule.verdict if rule.enabled else "off"
    return [rule.id, verdict, rule.stops]
