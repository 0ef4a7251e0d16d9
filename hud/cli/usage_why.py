"""`hud usage --why`: what the cost went on, the cache's misses, and the largest savings."""

import math
import shutil
import textwrap
import time
from collections.abc import Iterator

from hud.base import dates, text
from hud.cli import output
from hud.costs.breakdown import PricedMiss
from hud.services import why
from hud.services.usage import Selection, Usage
from hud.services.why import Share, Why

_DEFAULT_SPAN = "7d"
_MOST_TOOLS = 6
_MISSES_OF_MANY = 5  # listed for several sessions; for one, all that are kept
_MICRODOLLARS = 6  # decimal places
_MEASURE = 100  # columns: longer lines of prose are hard to read
_CENT = 0.01


def run(usage: Usage, selection: Selection, as_json: bool) -> None:
    if selection.session is None and not selection.since and selection.until == math.inf:
        selection = selection._replace(since=dates.start_of(_DEFAULT_SPAN))
    found = why.explain(usage, selection)
    if as_json:
        output.print_json(_document(usage, selection, found))
    else:
        print(*_lines(usage, selection, found), sep="\n")


def _document(usage: Usage, selection: Selection, found: Why) -> dict[str, object]:
    sums = found.breakdown
    return {
        "since": selection.since or None,
        "until": selection.until if selection.until < math.inf else None,
        "session": selection.session,
        "estimated": True,
        "prices_dated": usage.prices.dated,
        "cost_usd": _rounded(sums.total) if sums.requests else None,
        "requests": sums.requests,
        "unfinished_requests": sums.partial_requests,
        "unpriced_tokens": sums.unpriced_tokens,
        "parts": {part.key: _rounded(part.usd) for part in found.parts(_MOST_TOOLS)},
        "tools": [
            {"name": name, "cost_usd": _rounded(tool.usd), "calls": tool.calls, "tokens": round(tool.tokens)}
            for name, tool in sums.tools.items()
        ],
        "miss_causes": [
            {"cause": cause, "cost_usd": _rounded(cost.usd), "misses": cost.count, "tokens": cost.tokens}
            for cause, cost in sums.causes.items()
        ],
        "misses": [_miss_fields(priced) for priced in sums.costliest_misses],
        "savings": [
            {
                "kind": saving.kind,
                "saving_usd": _rounded(saving.usd),
                "title": saving.title,
                "evidence": saving.evidence,
                "advice": saving.advice,
            }
            for saving in found.savings
        ],
    }


def _miss_fields(priced: PricedMiss) -> dict[str, object]:
    miss = priced.miss
    return {
        "at": miss.at,
        "session": priced.session,
        "cause": miss.cause,
        "cost_usd": _rounded(priced.usd),
        "tokens": miss.tokens,
        "idle_seconds": round(miss.idle),
    }


def _rounded(usd: float) -> float:
    return round(usd, _MICRODOLLARS)


def _lines(usage: Usage, selection: Selection, found: Why) -> Iterator[str]:
    sums = found.breakdown
    subject = _subject(selection)
    if not sums.requests:
        if sums.unpriced_tokens:
            yield f"{subject}: none of its {sums.unpriced_tokens:,} tokens has a price; set one in [prices]."
        else:
            yield f"{subject}: no request. Choose another time with --since."
        return
    yield f"{subject}: {why.estimate(sums.total)} in {text.plural(sums.requests, 'request')}"
    yield ""
    yield from output.table_lines(["Part", "Cost", "Share", ""], _part_rows(found), right=("Cost", "Share"))
    yield from _misses(found, is_one_session=selection.session is not None)
    yield from _savings(found)
    yield ""
    for note in _notes(usage, selection, found):
        yield from _wrapped(note)


def _subject(selection: Selection) -> str:
    words = []
    if selection.session:
        words.append(f"session {text.one_line(selection.session)}")
    if selection.project:
        words.append(f"in {text.one_line(selection.project)}")
    if selection.since:
        words.append(f"since {_local(selection.since, '%Y-%m-%d')}")
    if selection.until < math.inf:
        words.append(f"until {_local(selection.until - 1, '%Y-%m-%d')}")
    subject = " ".join(words)
    return subject[:1].upper() + subject[1:]


def _part_rows(found: Why) -> Iterator[list[str]]:
    def row(share: Share, lead: str = "") -> list[str]:
        return [lead + share.name, why.estimate(share.usd), f"{found.fraction(share.usd):.0%}", share.meaning]

    for part in found.parts(_MOST_TOOLS):
        yield row(part)
        for detail in part.details:
            yield row(detail, "- ")


def _misses(found: Why, is_one_session: bool) -> Iterator[str]:
    misses = found.breakdown.costliest_misses
    if not misses:
        return
    if is_one_session:
        listed = sorted(misses, key=lambda priced: priced.miss.at)
        yield from _miss_table(found, listed)
    else:
        yield from _miss_table(found, misses[:_MISSES_OF_MANY])


def _miss_table(found: Why, misses: list[PricedMiss]) -> Iterator[str]:
    count = found.breakdown.miss_count
    yield ""
    if len(misses) < count:
        yield f"The {len(misses)} costliest of {count:,} cache misses"
    else:
        yield "Cache misses"
    rows = [
        [
            _local(priced.miss.at, "%Y-%m-%d %H:%M"),
            priced.session[:8],
            f"{priced.miss.tokens:,}",
            why.estimate(priced.usd),
            why.cause_of(priced.miss),
        ]
        for priced in misses
    ]
    yield from output.table_lines(["When", "Session", "Tokens", "Cost", "Cause"], rows, ("Tokens", "Cost"))


def _savings(found: Why) -> Iterator[str]:
    if found.savings:
        yield ""
        yield "Largest savings (estimates, which overlap)"
    for number, saving in enumerate(found.savings, 1):
        yield f"{number}. {saving.title}: {why.estimate(saving.usd)} ({found.fraction(saving.usd):.0%})"
        yield from _wrapped(saving.evidence, "   ")
        yield from _wrapped(saving.advice, "   ")


def _notes(usage: Usage, selection: Selection, found: Why) -> Iterator[str]:
    yield f"~ is an estimate at the list prices of {usage.prices.dated}."
    reported = usage.table("agent", selection).total.cost_usd or 0
    if abs(reported - found.breakdown.total) >= _CENT:
        yield f"`hud usage` says {text.dollars(reported)}, as it prefers a client's own total."
    yield from found.caveats()


def _wrapped(words: str, indent: str = "") -> list[str]:
    width = min(max(shutil.get_terminal_size().columns, 40), _MEASURE)
    return textwrap.wrap(text.one_line(words), width, initial_indent=indent, subsequent_indent=indent)


def _local(at: float, form: str) -> str:
    return time.strftime(form, time.localtime(at))
