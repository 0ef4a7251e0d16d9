"""List every hook that Claude Code, Gemini CLI and Codex would load here, and what each has cost.

examples:
  hud hooks                  with the time that each took in the last 7 days
  hud hooks --days 30 --all  a longer period, and hud's own hooks event by event
"""

import argparse
import io
import os
import sys
from collections.abc import Sequence
from contextlib import redirect_stdout
from itertools import groupby

from hud.agents import NAMES, discovery, part
from hud.base import paths, text
from hud.base.errors import HudError
from hud.base.redaction import redact
from hud.cli.output import add_json_flag, print_json, print_table
from hud.diagnose import inventory
from hud.diagnose.inventory import Listed
from hud.diagnose.past import Cost, Costs
from hud.feed.ingest import ingest_pending
from hud.history.store import HookCost
from hud.state.hook_runs import short_name

Row = tuple[Listed, Cost | None]

_WORTH_A_HEADLINE_MS = 1000


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--agent", choices=NAMES, type=str.lower, help="list this client's only")
    parser.add_argument("--days", type=int, default=7, metavar="N", help="the period for costs (default: 7)")
    parser.add_argument("--all", action="store_true", help="give hud's own hooks a row for each event")
    add_json_flag(parser)


def run(args: argparse.Namespace) -> int:
    if not 1 <= args.days <= 36500:
        raise HudError(f"--days is {args.days}; it must be from 1 to 36500")
    agents = [args.agent] if args.agent else NAMES
    hooks, problems, _ = inventory.take(agents, os.getcwd())
    costs = _costs(args.days)
    rows = [(listed, costs.of(listed) if costs else None) for listed in hooks]
    others = [row for row in costs.unassigned(hooks) if row.agent in agents] if costs else []
    complaints = [text.one_line(inventory.describe(problem)) for problem in problems]
    if args.json:
        listing = [_as_json(listed, cost) for listed, cost in rows]
        unassigned = [row._asdict() for row in others]
        print_json({"days": args.days, "hooks": listing, "other_costs": unassigned, "problems": complaints})
    else:
        period = "this week" if args.days == 7 else f"in the last {text.plural(args.days, 'day')}"
        if not rows and not problems:  # a refused file may hold any number
            print("No hooks are configured here.")
        _show(rows, args.all)
        _sum_up(rows, others, period)
    for complaint in complaints:
        print(f"hud: {complaint}", file=sys.stderr)
    return int(bool(problems))


def _costs(days: int) -> Costs | None:
    try:
        if os.path.isdir(paths.state("spool")):
            ingest_pending()
        return Costs(paths.project_root(os.getcwd()), days)
    except (HudError, OSError) as error:
        print(f"hud: costs are unknown: {text.one_line(str(error))}", file=sys.stderr)
        return None


def _as_json(listed: Listed, cost: Cost | None) -> dict[str, object]:
    hook, summary = listed.hook, discovery.summarise(listed.hook)
    return {
        "agent": hook.agent,
        "name": listed.own or summary.name or listed.name,
        "description": summary.description or None,
        "event": hook.event,
        "matcher": hook.matcher or None,
        "type": hook.text("type"),
        "command": summary.command,
        "timeout_ms": hook.timeout_ms,
        "source": hook.source,
        "line": hook.line,
        "scope": hook.scope,
        "plugin": hook.plugin or None,
        "disabled": bool(hook.disabled),
        "disabled_because": hook.disabled or None,
        "broken": listed.obstacle or None,
        "untrusted": bool(hook.untrusted),
        "background": hook.background,
        "novelty": listed.novelty or None,
        "cost": cost and cost._asdict(),
    }


def _show(rows: Sequence[Row], every_event: bool) -> None:
    for heading, group in groupby(rows, _heading):
        print(text.one_line(heading))
        merged: dict[object, list[Row]] = {}
        for listed, cost in sorted(group, key=lambda row: bool(row[0].own)):
            key = (listed.own, listed.hook.disabled) if listed.own and not every_event else id(listed)
            merged.setdefault(key, []).append((listed, cost))
        _print_file(list(merged.values()))


def _sum_up(rows: Sequence[Row], others: Sequence[HookCost], period: str) -> None:
    def took(cost: Cost | HookCost) -> str:
        time = "~" * cost.estimated + text.duration(cost.total_ms)
        return f"took {time} {period}, in {text.plural(cost.runs, 'run')}."

    recorded = [(listed.name, cost) for listed, cost in rows if cost]
    if recorded or others:
        print(f"Runs and Time are those recorded {period}; ~ marks an estimate.")
    elif rows:
        print(f"No run was recorded {period}; `hud profile` measures hooks now.")
    if recorded:
        name, dearest = max(recorded, key=lambda pair: pair[1].total_ms)
        if dearest.total_ms >= max([_WORTH_A_HEADLINE_MS, *(cost.total_ms for cost in others)]):
            print(text.one_line(f"The costliest, {name}, {took(dearest)}"))
    for cost in (cost for cost in others if cost.total_ms):
        names = [text.cut_middle(short_name(command), 32) for command in cost.command.split(" or ")]
        who = f"One of {', '.join(names)}" if len(names) > 1 else f"{names[0]}, not listed above"
        print(text.one_line(f"{who} ({cost.agent}, {cost.event}) {took(cost)}"))


def _heading(row: Row) -> str:
    hook = row[0].hook
    return f"{part(hook.agent, 'rules').TITLE}, {f'{hook.scope} {hook.plugin}'.strip()}: {hook.source}"


def _print_file(entries: Sequence[Sequence[Row]]) -> None:
    """A table, with what is too long for a column under its row."""
    header = ("Name", "Event", "Matcher", "Timeout", "Runs", "Time", "State")
    with redirect_stdout(io.StringIO()) as table:
        print_table(header, map(_cells, entries), right=("Timeout", "Runs", "Time"))
    remarks = [[], *(_remarks(same[0][0]) for same in entries)]
    for line, beneath in zip(table.getvalue().splitlines(), remarks, strict=True):
        print(f"  {line}", *(f"    {text.one_line(remark)}" for remark in beneath), sep="\n")
    print()


def _cells(same: Sequence[Row]) -> list[str]:
    listed, costs = same[0][0], [cost for _, cost in same if cost]
    hook, total_ms, failures = listed.hook, sum(c.total_ms for c in costs), sum(c.failures for c in costs)
    states = {
        "disabled": hook.disabled,
        "not trusted yet": hook.untrusted and not hook.disabled,
        "broken": listed.obstacle,
        "async": hook.background,
        listed.novelty: listed.novelty,
        f"{failures} failed": failures,
    }
    return [
        text.cut_middle(f"hud {listed.own}" if listed.own else listed.name, 32),
        hook.event if len(same) == 1 else f"{len(same)} events",
        text.cut_middle(hook.matcher or "*", 36),
        "default" if hook.timeout_ms is None else text.duration(hook.timeout_ms),
        f"{sum(cost.runs for cost in costs):,}" if costs else "-",
        "~" * any(cost.estimated for cost in costs) + text.duration(total_ms) if total_ms else "-",
        ", ".join(state for state, holds in states.items() if holds) or "on",
    ]


def _remarks(listed: Listed) -> list[str]:
    hook = listed.hook
    said = listed.command in (text.cut_middle(listed.name, 32), f"hud {listed.own}") or (
        listed.own and hook.plugin
    )
    command = "" if said else f"$ {listed.command}"
    return list(filter(None, (redact(hook.text("description")), command, hook.disabled or listed.obstacle)))
