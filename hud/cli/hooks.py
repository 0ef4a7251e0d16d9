"""List every hook that your agents would load here, with its cost and effect.

examples:
  hud hooks                  with the time that each took in the last 7 days
  hud hooks --days 30 --all  a longer period, and hud's own hooks event by event
"""

import argparse
import os
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from hud.agents import NAMES, discovery
from hud.base import text
from hud.base.errors import HudError
from hud.base.redaction import redact
from hud.cli.output import add_json_flag, marked, print_error, print_json, table_lines
from hud.diagnose.hook_history import Cost
from hud.diagnose.inventory import ListedHook
from hud.history.store import HookCost
from hud.services import hook_costs
from hud.services.hook_advice import Advice
from hud.services.hook_costs import CostedHook, Listing
from hud.state import hook_effects
from hud.state.attribution import sibling_names
from hud.state.hook_effects import Tally

_WEEK_DAYS = 7
_MAX_DAYS = 36500  # a century
_NAME_WIDTH = 32
_MATCHER_WIDTH = 36


class _Row(NamedTuple):
    """One hook, or one of hud's own on all its events."""

    listed: ListedHook
    events: int
    cost: Cost | None
    effects: Tally
    advice: Sequence[Advice]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--agent", choices=NAMES, type=str.lower, help="list this client's only")
    parser.add_argument("--days", type=int, default=7, metavar="N", help="the period for costs (default: 7)")
    parser.add_argument("--all", action="store_true", help="give hud's own hooks a row for each event")
    add_json_flag(parser)


def run(args: argparse.Namespace) -> int:
    if not 1 <= args.days <= _MAX_DAYS:
        raise HudError(f"--days is {args.days}; it must be from 1 to {_MAX_DAYS}")
    agents = discovery.with_command_hooks(args.agent)
    listing = hook_costs.list_hooks(agents, os.getcwd(), args.days, _period(args.days))
    if listing.history_error is not None:
        print_error(f"costs are unknown: {listing.history_error}")
    if args.json:
        print_json(_listing_as_json(listing, args.days))
    else:
        _print_hooks(listing, every_event=args.all)
        _print_summary(listing, _period(args.days))
        if not args.agent:
            _print_plugin_clients(listed=agents)
    for problem in listing.problems:
        print_error(problem)
    return 1 if listing.problems else 0


def _listing_as_json(listing: Listing, days: int) -> dict[str, object]:
    return {
        "days": days,
        "hooks": [_hook_as_json(hook) for hook in listing.hooks],
        "other_costs": [cost._asdict() for cost in listing.other_costs],
        "problems": [text.one_line(problem) for problem in listing.problems],
    }


def _hook_as_json(costed: CostedHook) -> dict[str, object]:
    listed, cost, outcome = costed
    hook = listed.hook
    summary = discovery.summarise(hook, listed.directory)
    return {
        "agent": hook.agent,
        "name": listed.own_name or summary.name or listed.name,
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
        "if": summary.condition or None,
        "skill": summary.skill or None,
        "subagent": summary.subagent or None,
        "disabled": bool(hook.disabled),
        "disabled_because": hook.disabled or None,
        "broken": listed.obstacle or None,
        "untrusted": bool(hook.untrusted),
        "background": hook.background,
        "novelty": listed.novelty or None,
        "cost": cost._asdict() if cost else None,
        "effects": hook_effects.as_json(outcome.effects) if outcome and cost else None,
        "advice": [advice._asdict() for advice in outcome.advice] if outcome else [],
    }


def _print_hooks(listing: Listing, every_event: bool) -> None:
    if not listing.hooks and not listing.problems:  # a refused file may hold any number
        print("No hooks are configured here.")
    for heading, of_file in groupby(listing.hooks, _heading):
        print(text.one_line(heading))
        _print_rows(_rows(list(of_file), every_event))
        print()


def _print_plugin_clients(listed: Sequence[str]) -> None:
    """Only those that hud is installed in."""
    for agent in NAMES:
        if agent not in listed and (ours := discovery.find(agent, os.getcwd()).hooks):
            print(text.one_line(f"{discovery.without_command_hooks(agent)}. hud's is {ours[0].source}"))


def _heading(costed: CostedHook) -> str:
    hook = costed.listed.hook
    origin = f"{hook.scope} {hook.plugin}".strip()
    return f"{hook.rules.title}, {origin}: {hook.source}"


def _rows(hooks: Sequence[CostedHook], every_event: bool) -> list[_Row]:
    """The user's hooks first, then hud's own."""
    theirs = [hook for hook in hooks if not hook.listed.own_name]
    ours = [hook for hook in hooks if hook.listed.own_name]
    if every_event:
        return [_row([hook]) for hook in (*theirs, *ours)]
    rows = [_row([hook]) for hook in theirs]
    rows += [_row(same_hook) for same_hook in _across_events(ours)]
    return rows


def _across_events(ours: Sequence[CostedHook]) -> Iterable[list[CostedHook]]:
    groups: dict[object, list[CostedHook]] = {}
    for costed in ours:
        name_and_state = (costed.listed.own_name, costed.listed.hook.disabled)
        groups.setdefault(name_and_state, []).append(costed)
    return groups.values()


def _row(same_hook: Sequence[CostedHook]) -> _Row:
    first = same_hook[0]
    advice = first.outcome.advice if first.outcome else ()
    effects = hook_costs.combined_effects(same_hook)
    return _Row(first.listed, len(same_hook), hook_costs.combined(same_hook), effects, advice)


def _print_rows(rows: Sequence[_Row]) -> None:
    """A table, with what is too long for a column under its row."""
    figures = ("Timeout", "Runs", "Time")
    titles = ("Name", "Event", "Matcher", *figures, "State")
    name_width = sibling_names.width_for((row.listed.name for row in rows), _NAME_WIDTH)
    header, *lines = table_lines(titles, (_cells(row, name_width) for row in rows), right=figures)
    print(f"  {header}")
    for row, line in zip(rows, lines, strict=True):
        print(f"  {line}")
        for remark in (*_remarks(row.listed), *_findings(row)):
            print(f"    {text.one_line(remark)}")


def _cells(row: _Row, name_width: int) -> list[str]:
    hook = row.listed.hook
    name = f"hud {row.listed.own_name}" if row.listed.own_name else row.listed.name
    event = hook.event if row.events == 1 else f"{row.events} events"
    timeout = "default" if hook.timeout_ms is None else text.duration(hook.timeout_ms)
    return [
        text.cut_middle(name, name_width),
        event,
        text.cut_middle(hook.matcher or "*", _MATCHER_WIDTH),
        timeout,
        *_cost_cells(row.cost),
        ", ".join(_states(row)) or "on",
    ]


def _cost_cells(cost: Cost | None) -> list[str]:
    if cost is None:
        return ["-", "-"]
    time = _time(cost) if cost.total_ms else "-"
    return [f"{cost.runs:,}", time]


def _states(row: _Row) -> Iterator[str]:
    hook = row.listed.hook
    if hook.disabled:
        yield "disabled"
    if hook.awaits_trust:
        yield "not trusted yet"
    if row.listed.obstacle:
        yield "broken"
    if hook.background:
        yield "async"
    if row.listed.novelty:
        yield row.listed.novelty
    if row.cost and row.cost.failures:
        yield f"{row.cost.failures} failed"


def _remarks(listed: ListedHook) -> Iterator[str]:
    if listed.hook.condition:
        yield f"only if {redact(listed.hook.condition)}"
    if listed.hook.skill:
        yield f"only once the skill {listed.hook.skill} has been used"
    if listed.hook.subagent:
        yield f"only in the subagent {listed.hook.subagent}"
    if description := redact(listed.hook.text("description")):
        yield description
    if not _name_tells_the_command(listed):
        yield f"$ {listed.command}"
    if trouble := listed.hook.disabled or listed.obstacle:
        yield trouble


def _findings(row: _Row) -> Iterator[str]:
    if row.effects:
        yield f"Effect: {hook_effects.in_words(row.effects)}"
    for advice in row.advice:
        yield f"Advice: {advice.text}"


def _name_tells_the_command(listed: ListedHook) -> bool:
    if listed.own_name and listed.hook.plugin:
        return True
    return listed.command in (text.cut_middle(listed.name, _NAME_WIDTH), f"hud {listed.own_name}")


def _period(days: int) -> str:
    if days == _WEEK_DAYS:
        return "this week"
    return f"in the last {text.plural(days, 'day')}"


def _print_summary(listing: Listing, period: str) -> None:
    if listing.other_costs or any(hook.cost for hook in listing.hooks):
        print(f"Runs and Time are those recorded {period}; ~ marks an estimate.")
    elif listing.hooks:
        print(f"No run was recorded {period}; `hud profile` measures hooks now.")
    costliest = listing.costliest()
    if costliest and costliest.cost:
        print(text.one_line(f"The costliest, {costliest.listed.name}, {_took(costliest.cost, period)}"))
    for cost in listing.other_costs:
        if cost.total_ms:
            print(text.one_line(f"{_owner(cost)} ({cost.agent}, {cost.event}) {_took(cost, period)}"))


def _owner(cost: HookCost) -> str:
    names = sibling_names.of_commands(cost.command.split(" or "))
    if len(names) > 1:
        return f"One of {', '.join(names)}"
    return f"{names[0]}, not listed above"


def _took(cost: Cost | HookCost, period: str) -> str:
    return f"took {_time(cost)} {period}, in {text.plural(cost.runs, 'run')}."


def _time(cost: Cost | HookCost) -> str:
    return marked(text.duration(cost.total_ms), cost.estimated)
