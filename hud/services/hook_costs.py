"""The hooks that are configured in a folder, and what each has cost."""

import os
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from hud.agents import discovery
from hud.base import paths
from hud.base.errors import HudError
from hud.base.text import storable
from hud.diagnose import inventory
from hud.diagnose.hook_history import Cost, Costs
from hud.diagnose.inventory import ListedHook
from hud.feed.ingest import ingest_pending
from hud.history.store import HookCost
from hud.services.hook_outcomes import Outcome, Outcomes
from hud.state.hook_effects import Tally

_WORTH_SINGLING_OUT_MS = 1000


class CostedHook(NamedTuple):
    listed: ListedHook
    cost: Cost | None  # None if no run was recorded
    outcome: Outcome | None = None


class Listing(NamedTuple):
    hooks: list[CostedHook]
    other_costs: list[HookCost]  # of hooks that have gone, or that could not be told apart
    problems: list[str]  # files and entries that a client can't use
    history_error: str | None = None  # why no cost is known

    def costliest(self) -> CostedHook | None:
        """None if its time is slight, or if some time that has no owner is longer."""
        costliest = max(self.hooks, key=_total_ms, default=None)
        if costliest is None or _total_ms(costliest) < _WORTH_SINGLING_OUT_MS:
            return None
        if any(other.total_ms > _total_ms(costliest) for other in self.other_costs):
            return None
        return costliest


def list_hooks(agents: Sequence[str], directory: str, days: int, period: str) -> Listing:
    """`period` words those days, for the advice."""
    found = inventory.take(agents, directory)
    problems = [inventory.describe(problem) for problem in found.problems]
    try:
        costs = _current_costs(directory, days)
    except (HudError, OSError) as error:
        uncosted = [CostedHook(listed, None) for listed in found.hooks]
        return Listing(uncosted, [], problems, history_error=str(error))
    outcomes = Outcomes(costs.runs, period)
    project = storable(paths.project_root(directory))
    hooks = []
    for listed in found.hooks:
        outcome = outcomes.of(listed.hook.agent, discovery.summarise(listed.hook, listed.directory), project)
        hooks.append(CostedHook(listed, costs.of(listed), outcome))
    other_costs = [cost for cost in costs.unassigned(found.hooks) if cost.agent in agents]
    return Listing(hooks, other_costs, problems)


def combined(hooks: Sequence[CostedHook]) -> Cost | None:
    costs = [hook.cost for hook in hooks if hook.cost]
    if not costs:
        return None
    return Cost(
        runs=sum(cost.runs for cost in costs),
        failures=sum(cost.failures for cost in costs),
        total_ms=sum(cost.total_ms for cost in costs),
        estimated=any(cost.estimated for cost in costs),
    )


def combined_effects(hooks: Sequence[CostedHook]) -> Tally:
    return sum((hook.outcome.effects for hook in hooks if hook.outcome), Counter())


def _current_costs(directory: str, days: int) -> Costs:
    if os.path.isdir(paths.state("spool")):
        ingest_pending()
    return Costs(paths.project_root(directory), days)


def _total_ms(hook: CostedHook) -> float:
    return hook.cost.total_ms if hook.cost else 0
