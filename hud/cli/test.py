"""Run committed cases against the project's hooks, and read each reply as each client would.

The hooks really run; no client or model does. It exits 1 if a case fails. Cases stand in hook-tests.toml or
hook-tests/*.toml:

  [[case]]
  name = "refuses a force push"
  command = "git push --force"   # or file, prompt, event, or payload = "saved.json"
  decision = "deny"              # or allow, ask, halt; contains = "text"; max_ms = 500

examples:
  hud test
  hud test -k push --agent codex
  hud test --junit hook-tests.xml
"""

import argparse
import os
from collections import Counter
from collections.abc import Sequence

from hud.agents import NAMES
from hud.base import text
from hud.base.errors import HudError
from hud.cli import junit
from hud.cli.output import add_json_flag, print_json
from hud.diagnose.cases.judging import HookResult, Result
from hud.diagnose.inventory import place
from hud.services.hook_tests import Suite

_MARKS = {"passed": "ok", "failed": "FAIL", "skipped": "skip"}
_INDENT = " " * 6


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs="*", metavar="FILE", help="a file of cases, or a folder of them")
    parser.add_argument(
        "-k", dest="keyword", default="", metavar="TEXT", help="only cases with this in their name"
    )
    parser.add_argument("--agent", choices=NAMES, type=str.lower, help="only as this client reads them")
    parser.add_argument("--hooks", metavar="PATH", help="test this project, plugin or settings file")
    parser.add_argument("--junit", metavar="FILE", help="also write JUnit XML")
    add_json_flag(parser)


def run(args: argparse.Namespace) -> int:
    suite = Suite(os.getcwd(), args.hooks)
    results = []
    for result in suite.run(suite.collect(args.files, args.keyword, args.agent)):
        results.append(result)
        if not args.json:
            _print_result(result)
    counts = Counter(result.status for result in results)
    if args.json:
        totals = {status: counts[status] for status in ("passed", "failed", "skipped")}
        print_json({"ok": not counts["failed"], **totals, "tests": [_as_json(each) for each in results]})
    else:
        totals_said = ", ".join(f"{number} {status}" for status, number in counts.most_common())
        print(f"{text.plural(len(results), 'test')}: {totals_said}.")
    if args.junit:
        _write_junit(args.junit, results)
    return 1 if counts["failed"] else 0


def _print_result(result: Result) -> None:
    line = f"{_MARKS[result.status]:5} {result.case.name} ({result.agent})"
    if result.duration_ms is not None:
        line += f"  {text.duration(result.duration_ms)}"
    elif result.status == "passed" and not result.hooks:
        line += "  no hook ran"
    details = list(result.reasons)
    if result.status == "failed":
        details += [_describe(each) for each in result.hooks]
        details.append(f"in {place(os.path.relpath(result.case.path), result.case.line)}")
    print(text.one_line(line), flush=True)
    for detail in details:
        print(_INDENT + text.one_line(detail))


def _describe(result: HookResult) -> str:
    run = result.run
    facts: list[str] = [run.verdict.decision or "none"]
    if run.exit_code is not None:
        facts.append(f"exit {run.exit_code}")
    facts.append(text.duration(run.duration_ms))
    return f"{result.listed.name}: {', '.join(facts)}"


def _as_json(result: Result) -> dict[str, object]:
    return {
        "name": result.case.name,
        "file": result.case.path,
        "line": result.case.line,
        "agent": result.agent,
        "event": result.event,
        "status": result.status,
        "reasons": result.reasons,
        "decision": result.decision,
        "duration_ms": result.duration_ms,
        "hooks": [_hook_as_json(each) for each in result.hooks],
    }


def _hook_as_json(result: HookResult) -> dict[str, object]:
    return {
        "name": result.listed.name,
        "command": result.listed.command,
        "outcome": result.run.verdict.outcome,
        "exit_code": result.run.exit_code,
        "decision": result.run.verdict.decision or "none",
        "duration_ms": result.run.duration_ms,
    }


def _write_junit(path: str, results: Sequence[Result]) -> None:
    try:
        os.makedirs(os.path.dirname(os.path.abspath(path)), exist_ok=True)
        with open(path, "wb") as file:
            file.write(junit.render(results))
    except OSError as error:
        raise HudError(f"{path}: {error.strerror}; give --junit a file that can be written") from None
