"""What an actor has in its context now, and what that has cost so far."""

from typing import NamedTuple

from hud.history.spending import Spending
from hud.history.store import History
from hud.state import sizes
from hud.state.attribution import hook_totals
from hud.state.attribution.model import Hook
from hud.state.carrying import Carrying, Cost
from hud.state.model import PARTS, Actor, Call, Chain, Part, Session
from hud.state.sizes import Size

PART_NAMES: dict[Part, str] = {
    "startup": "start-up",
    "hooks": "hooks' text",
    "results": "results",
    "conversation": "conversation",
}


class Share(NamedTuple):
    part: Part
    size: Size
    cost: Cost | None


class Item(NamedTuple):
    """A result, or all that one hook has told the model."""

    source: Call | Hook
    chars: int | None
    cut: bool
    size: Size
    cost: Cost | None  # None until a request has read it


class Contents(NamedTuple):
    parts: tuple[Share, ...] = ()  # as of the latest request; none from a compaction until the next
    largest: tuple[Item, ...] = ()  # the largest first
    dropped: Cost | None = None  # of what has been compacted away


def of_main_agent(history: History, session: Session, spending: Spending | None) -> Contents:
    """Without `spending` there are no costs."""
    carrying = spending.carrying() if spending else None
    calls = {call.id: call for call in history.largest_outputs(session)}  # with those yet to be measured
    if carrying and not _is_compacted(session.chain):
        calls |= _largest_measured(history, session, carrying)
    items = [_of_call(call, carrying) for call in calls.values()]
    items += filter(None, (_of_hook(session, hook, carrying) for hook in session.hooks.values()))
    return _contents(session.chain, items, carrying)


def of_subagent(history: History, session: Session, actor: Actor, spending: Spending) -> Contents:
    carrying = spending.carrying_with(actor.chain.key)
    if carrying is None or _is_compacted(actor.chain):
        return _contents(actor.chain, [], carrying)
    calls = _largest_measured(history, session, carrying).values()
    return _contents(actor.chain, [_of_call(call, carrying) for call in calls], carrying)


def shares(chain: Chain, carrying: Carrying | None) -> tuple[Share, ...]:
    if not chain.steps or _is_compacted(chain):
        return ()
    composition = chain.composition
    found = []
    for part in PARTS:
        size = Size(composition.tokens.get(part, 0), part in composition.estimated)
        found.append(Share(part, size, carrying.of_part(part) if carrying else None))
    return tuple(found)


def _contents(chain: Chain, items: list[Item], carrying: Carrying | None) -> Contents:
    dropped = None
    if carrying and carrying.dropped != Cost():
        dropped = carrying.dropped
    return Contents(shares(chain, carrying), tuple(sorted(items, key=_rank)), dropped)


def _rank(item: Item) -> float:
    """A text that was cut to an unknown size was a long one."""
    if item.size.tokens is None:
        return float("-inf")
    return -item.size.tokens


def _is_compacted(chain: Chain) -> bool:
    return any(each.kind == "compaction" for each in chain.additions)


def _largest_measured(history: History, session: Session, carrying: Carrying) -> dict[str, Call]:
    ids = [result.call for result in carrying.largest]
    return {call.id: call for call in history.calls_by_id(session.id, ids)}


def _of_call(call: Call, carrying: Carrying | None) -> Item:
    cost = carrying.of_result(call.id) if carrying else None
    return Item(call, call.output_chars, call.cut, sizes.of_result(call), cost)


def _of_hook(session: Session, hook: Hook, carrying: Carrying | None) -> Item | None:
    chars = hook_totals.chars_in_context(session, hook)
    kept = [run for run in hook.recent if run.at > session.compacted_at and not run.of_subagent]
    was_cut = any(run.cut for run in kept)
    if not chars:
        return Item(hook, None, was_cut, sizes.UNKNOWN, None) if was_cut else None
    measured_chars = session.chain.composition.hook_chars
    cost = None
    if carrying and measured_chars:
        cost = carrying.of_part("hooks") * min(chars / measured_chars, 1)
    return Item(hook, chars, was_cut, sizes.of_hook_text(session, chars), cost)
