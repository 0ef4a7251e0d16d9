"""Show what your agents asked permission for, how you answered, and how long they waited.

Where you always said yes, it prints the narrowest allow rule, for you to copy. It edits nothing.

examples:
  hud permissions
  hud permissions --days 30 --here
"""

import argparse
import time
from itertools import groupby

from hud import agents
from hud.agents.allow_protocol import Rule
from hud.base import paths, text
from hud.cli import output
from hud.cli.recorded import current_history
from hud.history import asked
from hud.services.permissions import advice, groups
from hud.services.permissions.advice import Advice
from hud.services.permissions.groups import Answer, Tally

DEFAULT_DAYS = 7

_DAY = 86_400
_MOST_DAYS = 36_500
_NAME_WIDTH = 70
_ANSWERS: dict[Answer, str] = {
    "approved": "approved",
    "refused": "refused",
    "unknown": "with no known answer",
    "waiting": "still waiting",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    help = f"how far to look back (default: {DEFAULT_DAYS})"
    parser.add_argument("--days", type=_days, default=DEFAULT_DAYS, metavar="N", help=help)
    parser.add_argument("--here", action="store_true", help="this project only")
    output.add_json_flag(parser)


def run(args: argparse.Namespace) -> int:
    project = paths.project_root(".") if args.here else None
    with current_history() as history:
        now = time.time()
        summary = groups.summarise(asked.since(history, now - args.days * _DAY, project), now)
    advised = list(advice.for_each(summary.groups))
    period = "the last day" if args.days == 1 else f"the last {args.days} days"
    if args.json:
        found = [_as_json(each) for each in advised]
        output.print_json({"days": args.days, **_tally_as_json(summary.total), "groups": found})
    elif advised:
        prompts = text.plural(summary.total.answers.total(), "permission prompt")
        print(f"{prompts} in {period}, {_waited(summary.total)}.")
        _print_by_client(advised)
    else:
        print(f"No permission prompt was recorded{' here' if args.here else ''} in {period}.")
    return 0


def _days(word: str) -> int:
    if not word.isdecimal() or not 1 <= int(word) <= _MOST_DAYS:
        raise argparse.ArgumentTypeError(f"{word!r} is not a whole number of days from 1 to {_MOST_DAYS}")
    return int(word)


def _print_by_client(advised: list[Advice]) -> None:
    for agent in agents.NAMES:
        own = [each for each in advised if each.group.agent == agent]
        if own:
            print(f"\n{agents.client(agent).title}")
        for each in own:
            _print_group(each)


def _print_group(advised: Advice) -> None:
    tally = advised.group.tally
    times = tally.answers.total()
    name = text.cut_middle(text.one_line(advised.group.subject.name), _NAME_WIDTH)
    how_often = "once" if times == 1 else f"{times:,} times"
    print(f"  {name}: asked {how_often}, {_answers(tally)}, {_waited(tally)}")
    for _, together in groupby(advised.rules, key=lambda rule: rule.file):
        _print_rules(list(together))
    if advised.reason and times > 1:
        lead = "No rule for the rest" if advised.rules else "No rule"
        print(f"    {lead}: {text.one_line(advised.reason)}.")


def _print_rules(rules: list[Rule]) -> None:
    first = rules[0]
    place = f"{first.key} in {first.file}" if first.key else first.file
    print(f"    Add to {text.printable(place)}:")
    separator = ",\n" if first.key else "\n"
    for line in separator.join(rule.text for rule in rules).splitlines():
        print(f"      {text.printable(line)}")
    if first.caveat:
        print(f"    {first.caveat}")


def _answers(tally: Tally) -> str:
    given = [answer for answer in _ANSWERS if tally.answers[answer]]
    if len(given) > 1:
        return ", ".join(f"{tally.answers[answer]:,} {_ANSWERS[answer]}" for answer in given)
    if tally.answers.total() > 1 and given[0] in ("approved", "refused"):
        return f"always {given[0]}"
    return _ANSWERS[given[0]]


def _waited(tally: Tally) -> str:
    return f"{output.marked(text.duration(tally.waited * 1000), tally.estimated)} waited"


def _tally_as_json(tally: Tally) -> dict[str, object]:
    return {
        "asked": tally.answers.total(),
        **{answer: tally.answers[answer] for answer in _ANSWERS},
        "waited_ms": round(tally.waited * 1000),
        "estimated": tally.estimated,
    }


def _as_json(advised: Advice) -> dict[str, object]:
    group = advised.group
    return {
        "agent": group.agent,
        "kind": group.subject.kind,
        "name": group.subject.name,
        "projects": sorted(filter(None, group.projects)),
        **_tally_as_json(group.tally),
        "last_asked_at": group.tally.last_at,
        "rules": [
            {"text": rule.text, "file": rule.file, "key": rule.key or None, "caveat": rule.caveat or None}
            for rule in advised.rules
        ],
        "reason": advised.reason or None,
    }
