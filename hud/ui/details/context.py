"""What an actor has in its context, and what that has cost."""

from contextlib import suppress

from hud.base.errors import HudError
from hud.history import contents
from hud.history.contents import PART_NAMES, Contents, Item
from hud.history.spending import Spending
from hud.history.store import History
from hud.services import live_costs
from hud.state.carrying import Cost
from hud.state.model import Actor, Call, Session
from hud.ui import figures
from hud.ui.details.sheet import Sheet
from hud.ui.lines import Line, flush_right

LARGEST = 8
_TOKENS = 6  # columns
_COST = 9

_EXPLANATION = (
    "The start-up is what the first request held: the system prompt, the tools, the instructions and the "
    "first prompt. Everything in the context is paid for again in each request. Costs are at list prices, "
    "and the conversation's includes the model's output."
)


def spending_of(session: Session, history: History) -> Spending | None:
    """None if the prices can't be read, which a pinned line tells."""
    with suppress(HudError):
        return live_costs.of(history).follow(session)
    return None


def of_main_agent(held: Contents) -> Sheet:
    sheet = Sheet("Context")
    _add(sheet, held)
    sheet.blank()
    sheet.text(_EXPLANATION, "muted")
    return sheet


def add_subagents(sheet: Sheet, actor: Actor, session: Session, history: History) -> None:
    if actor.chain.steps and (spending := spending_of(session, history)):
        _add(sheet, contents.of_subagent(history, session, actor, spending))


def _add(sheet: Sheet, held: Contents) -> None:
    if held.parts:
        sheet.heading("In its context", "tokens, and cost so far")
    for share in held.parts:
        if share.size.tokens:
            _add_row(sheet, str(share.size), share.cost, [(PART_NAMES[share.part], "")])
    if held.dropped:
        _add_row(sheet, "", held.dropped, [("compacted away", "muted")])
    if held.largest:
        sheet.heading("Largest")
    for item in held.largest[:LARGEST]:
        _add_row(sheet, str(item.size), item.cost, _name(item))


def _add_row(sheet: Sheet, tokens: str, cost: Cost | None, words: Line) -> None:
    left = [*flush_right([(tokens, "")], _TOKENS), *flush_right([figures.cost(cost)], _COST), ("  ", "")]
    sheet.line([*left, *words], _TOKENS + _COST + 2)


def _name(item: Item) -> Line:
    source = item.source
    if isinstance(source, Call):
        return [(f"{source.label or source.name} ", ""), (figures.call_summary(source), "muted")]
    return [("hook ", "hook"), (source.name, "muted")]
