"""Why the chosen row cost what it did: the parts, the savings and the cache's misses."""

from collections.abc import Iterator

from hud.base import text
from hud.costs.breakdown import PricedMiss
from hud.services.why import Share, Why, cause_of, estimate
from hud.ui import figures
from hud.ui.details.sheet import Sheet
from hud.ui.lines import Line, fit, spread, wrap
from hud.ui.sizes import TALL, WIDE
from hud.ui.widgets.document import Document

MEASURE = 100  # columns: further apart, a figure is hard to pair with its name
FIGURES = 14  # columns, for "~$123.45  38%"
NAMES = 32  # columns, for the longest cause
FOR_MEANINGS = 82  # columns
TOOLS = 5
MISSES = 5


class WhyPanel(Document):
    """It shows a sheet instead, such as a call's, once it is given one."""

    def __init__(self, *, is_page: bool = False, classes: str | None = None) -> None:
        super().__init__(classes=classes)
        self.title = "Why"
        self._is_page = is_page
        self._why: Why | None = None
        self._subject = ""

    def explain(self, subject: str, why: Why) -> None:
        top = self.top if subject == self._subject else 0
        self._subject = subject
        self._why = why
        self.title = "Why"
        self.forget_lines()
        self.place(0, top)

    def load(self, sheet: Sheet, keep_place: bool = False) -> None:
        self._subject = ""
        self._why = None
        self.forget_lines()
        super().load(sheet, keep_place)

    def subtitle(self) -> Line:
        return [(self._subject, "muted")] if self._subject else []

    def as_text(self) -> str:
        lines = ("".join(words for words, _ in line).rstrip() for line in self.lines(MEASURE))
        return text.printable("\n".join([f"Why: {self._subject}", *lines]))

    def lines(self, width: int) -> list[Line]:
        why = self._why
        if why is None:
            return super().lines(width)
        width = min(width, MEASURE)
        if not why.breakdown.requests:
            return _prose(" ".join(why.caveats()) or "It made no request.", width)
        has_room = self._is_page or self.app.size.width >= WIDE
        lines = list(_parts(why, width, with_details=has_room))
        if has_room:
            lines += _savings(why, width)
        else:
            lines += [[(f"save {estimate(each.usd)} ", "good"), (each.title, "")] for each in why.savings]
        if has_room or self.app.size.height >= TALL:
            lines += _misses(why, width, every=self._is_page)
            notes = ["~ is an estimate at list prices, not a bill.", *why.caveats()]
            lines += [[], *_prose(" ".join(notes), width)]
        return lines


def _parts(why: Why, width: int, with_details: bool) -> Iterator[Line]:
    for part in why.parts(TOOLS):
        yield _part(why, part, width)
        if with_details:
            for detail in part.details:
                yield _detail(why, detail, width)


def _part(why: Why, part: Share, width: int) -> Line:
    name = [(part.name.ljust(13), "")]
    if width < FOR_MEANINGS:
        gauge = figures.gauge(why.fraction(part.usd), max(width - FIGURES - 14, 0), "size")
        return spread([*name, *gauge], _figures(why, part.usd, ""), width)
    gauge = figures.gauge(why.fraction(part.usd), NAMES - 13, "size")
    return [*name, *gauge, *_figures(why, part.usd, ""), (f"  {part.meaning}", "muted")]


def _detail(why: Why, detail: Share, width: int) -> Line:
    name = [(f"  {detail.name}", "muted")]
    if width < FOR_MEANINGS:
        return spread(name, _figures(why, detail.usd, "muted"), width)
    return [*fit(name, NAMES), *_figures(why, detail.usd, "muted"), (f"  {detail.meaning}", "muted")]


def _figures(why: Why, usd: float, style: str) -> Line:
    return [(estimate(usd).rjust(FIGURES - 5), style), (f"{why.fraction(usd):5.0%}", "muted")]


def _savings(why: Why, width: int) -> Iterator[Line]:
    if not why.savings:
        return
    yield []
    yield [("Could save", "bold"), ("  estimates, which overlap", "muted")]
    for saving in why.savings:
        yield [(f"{estimate(saving.usd)} ", "good"), (saving.title, "bold")]
        yield from _prose(saving.evidence, width, indent=2)
        yield from _prose(saving.advice, width, indent=2, style="")


def _misses(why: Why, width: int, every: bool) -> Iterator[Line]:
    misses = why.breakdown.costliest_misses
    if not misses:
        return
    if not every:
        misses = misses[:MISSES]
    count = why.breakdown.miss_count
    remark = f"the costliest {len(misses)} of {count:,}" if len(misses) < count else "the costliest first"
    yield []
    yield [("Cache misses", "bold"), (f"  {remark}", "muted")]
    for priced in misses:
        yield from wrap(_miss(priced), width, indent=9)


def _miss(priced: PricedMiss) -> Line:
    when = figures.clock(priced.miss.at, "%b %d %H:%M")
    return [(f"{estimate(priced.usd):>8} ", ""), (f"{when} ", "muted"), (cause_of(priced.miss), "")]


def _prose(words: str, width: int, indent: int = 0, style: str = "muted") -> list[Line]:
    return list(wrap([(" " * indent + words, style)], width, indent))
