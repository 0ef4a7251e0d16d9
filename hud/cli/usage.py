"""Show tokens and cost, from the clients' own logs. It needs no set-up, and reads only what is new.

examples:
  hud usage                          by day, for all time
  hud usage --by project --since 7d
  hud usage --by model --since 2026-01 --until 2026-03 --csv
  hud usage --why                    where the last week's cost went, and what would save most
"""

import argparse
import csv
import math
import os
import sys
from collections.abc import Iterator
from typing import get_args

import msgspec

from hud.base import paths, privacy, text
from hud.base.errors import HudError
from hud.cli import output, when
from hud.cli.progress import ProgressLine
from hud.services.usage import Grouping, Selection, Table, Total, Usage, take_in_pending

_FIGURES = ("Input", "Cache write", "Cache read", "Output", "Cost")
_KEY_WIDTH = 48
_NAMED_MODELS = 5
_MICRODOLLARS = 6  # decimal places


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--by", type=str.lower, choices=get_args(Grouping), default="day", help="default: day"
    )
    parser.add_argument(
        "--since", type=when.since, default=0, metavar="WHEN", help="7d, today, 2026-01 or 2026-01-31"
    )
    parser.add_argument(
        "--until", type=when.until, default=math.inf, metavar="WHEN", help="a day or a month counts whole"
    )
    parser.add_argument("--here", action="store_true", help="this project only")
    parser.add_argument(
        "--session", metavar="ID", default=argparse.SUPPRESS, help="one session; the start of its id will do"
    )
    parser.add_argument("--why", action="store_true", help="break the cost down (default: the last 7 days)")
    form = parser.add_mutually_exclusive_group()
    output.add_json_flag(form)
    form.add_argument("--csv", action="store_true", help="print CSV")


def run(args: argparse.Namespace) -> int:
    if args.since >= args.until:
        raise HudError("--since is later than --until; swap them")
    if args.why and args.csv:
        raise HudError("--why has no CSV form; use --json")
    with Usage() as usage:
        _refresh(usage)
        selection = _selection(usage, args)
        if args.why:
            from hud.cli import usage_why

            usage_why.run(usage, selection, args.json)
            return 0
        table = usage.table(args.by, selection)
        if args.json:
            _print_json(usage, table)
        elif args.csv:
            _print_csv(table)
        else:
            _print_text(usage, table, args.by)
    return 0


def _refresh(usage: Usage) -> None:
    take_in_pending()
    with ProgressLine() as line:
        unopened = usage.refresh(line.show_scan)
    if usage.ledger.database.damage:
        output.print_error(usage.ledger.database.damage)
    if unopened:
        output.print_error(f"{text.plural(len(unopened), 'log')} could not be opened, such as {unopened[0]}")


def _selection(usage: Usage, args: argparse.Namespace) -> Selection:
    selection = Selection(args.since, args.until)
    if args.here:
        selection = selection._replace(project=paths.project_root("."))
    if args.session is not None:
        from hud.history.store import whole_id

        known = [session.id for session in usage.ledger.sessions()]
        selection = selection._replace(session=whole_id(args.session, known))
    return selection


def _fields(total: Total) -> dict[str, object]:
    fields = msgspec.structs.asdict(total)
    if total.cost_usd is not None:
        fields["cost_usd"] = round(total.cost_usd, _MICRODOLLARS)
    fields["not_itemised_usd"] = round(total.not_itemised_usd, _MICRODOLLARS)
    return fields


def _print_json(usage: Usage, table: Table) -> None:
    output.print_json(
        {
            "rows": [_fields(row) for row in table.rows],
            "total": _fields(table.total),
            "unpriced_models": table.unpriced_models,
            "prices_dated": str(usage.prices.dated),
            "unreadable_lines": usage.ledger.unreadable_lines(),
        }
    )


def _print_csv(table: Table) -> None:
    rows = csv.DictWriter(sys.stdout, Total.__struct_fields__, quoting=csv.QUOTE_NONNUMERIC)
    rows.writeheader()
    for row in table.rows:
        words = {"key": text.spreadsheet_text(row.key), "estimated": str(row.estimated).lower()}
        rows.writerow(_fields(row) | words)


def _print_text(usage: Usage, table: Table, by: Grouping) -> None:
    if not table.rows:
        print(_why_empty(usage), *_notes(usage, table), sep="\n")
        return
    rows = [[_label(row.key, by), *_figures(row)] for row in table.rows]
    rows.append(["Total", *_figures(table.total)])
    output.print_table([by.title(), *_FIGURES], rows, right=_FIGURES)
    if notes := list(_notes(usage, table)):
        print("", *notes, sep="\n")


def _why_empty(usage: Usage) -> str:
    if usage.ledger.sessions():
        return "No request matches."
    if not privacy.settings().import_logs:
        return "No session has been recorded, and import_logs is off in [history]."
    return "No usage yet: no request was found in the agents' logs in this home folder."


def _label(key: str, by: Grouping) -> str:
    home = os.path.expanduser("~")
    if by == "project" and key.startswith(f"{home}/"):
        key = f"~{key.removeprefix(home)}"
    return text.cut_middle(key or "(unknown)", _KEY_WIDTH)


def _figures(total: Total) -> list[str]:
    counts = (total.input, total.cache_write, total.cache_read, total.output)
    return [*(f"{count:,}" for count in counts), _cost(total)]


def _cost(total: Total) -> str:
    if total.cost_usd is None:
        return "unpriced"
    figure = output.marked(f"${total.cost_usd:,.2f}", total.estimated)
    return f"{figure}+" if total.unpriced_tokens else figure


def _notes(usage: Usage, table: Table) -> Iterator[str]:
    total = table.total
    if total.estimated:
        yield f"~ is an estimate at the list prices of {usage.prices.dated}, not a bill."
    if total.unpriced_tokens:
        names = [text.one_line(model) or "an unnamed model" for model in table.unpriced_models]
        yield (
            f"The cost leaves out {total.unpriced_tokens:,} tokens that have no price"
            f" ({', '.join(names[:_NAMED_MODELS])}); set one in [prices]."
        )
    if total.not_itemised_usd:
        yield f"${total.not_itemised_usd:,.2f} is not itemised: the client counted it, but logged no request."
    if total.unfinished_requests:
        yield (
            f"Output is a lower bound: {total.unfinished_requests:,} of"
            f" {text.plural(total.requests, 'request')} had no final count in the log."
        )
    if unreadable := usage.ledger.unreadable_lines():
        yield f"{text.plural(unreadable, 'line')} of the logs could not be read."
