"""What a hook's measured runs suggest. Each piece of advice gives the figures that it rests on."""

import json
import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from hud import agents
from hud.base import own_hooks, text
from hud.events import ConfiguredHook
from hud.history import hook_activity
from hud.history.hook_activity import CallFacts, SeenRun
from hud.services.permissions import programs
from hud.shell import simple
from hud.state import hook_effects

_LEAST_RUNS = 10  # fewer show no pattern
_LEAST_SAVING_MS = 2000  # less is not worth an edit
_LEAST_ACTS = 2  # that have something in common
_RUNS_TO_AN_ACT = 4  # a hook that acts more often than that is not idle
_RUNS_TO_A_TURN = 2
_LEAST_REPEATED_CHARS = 20_000


class Advice(NamedTuple):
    kind: str
    text: str
    saves_ms: float | None = None
    estimated: bool = False


class _Firing(NamedTuple):
    """One event's hooks, which start together."""

    session: str
    event: str
    subject: str  # its call, or else its turn


class _Narrowing(NamedTuple):
    kind: str
    shared: str  # by the calls that it acted on
    keeps: Callable[[CallFacts], bool]
    setting: str = ""  # that would do it, where the client has one


class Advisor:
    """`seen` holds the runs of all hooks in one period, which `period` words, as in "this week"."""

    def __init__(self, seen: Iterable[SeenRun], period: str) -> None:
        self._period = period
        self._firings = defaultdict[_Firing, list[SeenRun]](list)
        for each in seen:
            self._firings[_firing_of(each)].append(each)

    def advise(self, agent: str, hook: ConfiguredHook, runs: Sequence[SeenRun]) -> list[Advice]:
        if len(runs) < _LEAST_RUNS or hook.background or hook.disabled or own_hooks.name_of(hook.command):
            return []
        about_time = (each for each in self._about_time(agent, hook, runs) if _is_worth_it(each))
        found = [next(about_time, None), self._repeated_text(agent, hook, runs)]
        return [advice for advice in found if advice]

    def _about_time(self, agent: str, hook: ConfiguredHook, runs: Sequence[SeenRun]) -> Iterator[Advice]:
        """The most telling first."""
        client = agents.client(agent)
        acts = [each for each in runs if self._may_have_acted(each)]
        calls = [each.call for each in acts if each.call]
        is_mostly_idle = len(acts) * _RUNS_TO_AN_ACT <= len(runs)
        if len(calls) == len(acts) >= _LEAST_ACTS and is_mostly_idle:
            for narrowing in _narrowings(agent, hook, calls):
                yield self._narrower(narrowing, runs, len(acts))
        follows_edits = all(each.call and each.call.kind == "write" for each in runs)
        if hook.event == client.events.after_tool and follows_edits:
            yield self._once_a_turn(client.events.stop, runs)
        # A hook that could refuse something is taken for a gate, even if it has had no cause to yet.
        is_silent = all(each.effect == "nothing" for each in runs)
        if is_silent and client.rules.has_async and _is_only_a_notice(agent, hook.event, runs):
            yield self._in_background(runs)

    def _narrower(self, narrowing: _Narrowing, runs: Sequence[SeenRun], acts: int) -> Advice:
        skipped = [each for each in runs if each.call and not narrowing.keeps(each.call)]
        advice = self._saving(narrowing.kind, skipped)
        acted = "is known to have acted" if any(each.effect == "unknown" for each in runs) else "acted"
        every = "both" if acts == 2 else "all"
        found = f"It {acted} on {acts:,} of {len(runs):,} calls, {every} {narrowing.shared}."
        saved = f"{_time(advice)} {self._period}"
        if narrowing.setting:
            remedy = f"If those are all that it is for, {narrowing.setting} would have saved {saved}."
        else:
            remedy = f"If those are all that it is for, have it exit at once on others, which cost {saved}."
        return advice._replace(text=f"{found} {remedy}")

    def _once_a_turn(self, stop: str, runs: Sequence[SeenRun]) -> Advice:
        last_of_turn = {(each.session, each.run.turn): each for each in runs}
        if len(runs) < len(last_of_turn) * _RUNS_TO_A_TURN:
            return Advice("once_a_turn", "")
        still_run_ms = sum(each.run.duration_ms or 0 for each in last_of_turn.values())
        saves_ms = (self._saving("", runs).saves_ms or 0) - still_run_ms
        advice = Advice("once_a_turn", "", saves_ms, estimated=True)
        found = f"It ran after {len(runs):,} edits in {text.plural(len(last_of_turn), 'turn')}."
        remedy = f"If it can check them together, running it once on {stop} would have saved"
        return advice._replace(text=f"{found} {remedy} {_time(advice)} {self._period}.")

    def _in_background(self, runs: Sequence[SeenRun]) -> Advice:
        advice = self._saving("async", runs)
        found = f"Nothing came of any of its {len(runs):,} runs."
        remedy = 'If it only logs or notifies, "async": true would have saved'
        return advice._replace(text=f"{found} {remedy} {_time(advice)} {self._period}.")

    def _repeated_text(self, agent: str, hook: ConfiguredHook, runs: Sequence[SeenRun]) -> Advice | None:
        start = agents.client(agent).events.session_start
        sizes = [each.run.injected_chars for each in runs if each.effect == "told_model"]
        sessions = len({each.session for each in runs})
        if hook.event == start or len(sizes) < max(_LEAST_RUNS, sessions + 1) or len(set(sizes)) > 1:
            return None
        repeated = sizes[0] * (len(sizes) - sessions)
        if repeated < _LEAST_REPEATED_CHARS:
            return None
        found = f"It told the model {sizes[0]:,} characters, {len(sizes):,} times."
        tokens = text.count(text.estimate_tokens(repeated))
        remedy = f"If that text never changes, saying it once on {start} would have saved ~{tokens} tokens"
        return Advice("say_once", f"{found} {remedy} {self._period}.")

    def _saving(self, kind: str, skipped: Sequence[SeenRun]) -> Advice:
        """Only the time by which each outlasted the other hooks of its event."""
        saves_ms = 0.0
        for each in skipped:
            others = [other for other in self._beside(each) if other.run.command != each.run.command]
            slowest_ms = max((other.run.duration_ms or 0 for other in others), default=0)
            saves_ms += max((each.run.duration_ms or 0) - slowest_ms, 0)
        return Advice(kind, "", saves_ms, any(each.run.estimated for each in skipped))

    def _may_have_acted(self, seen: SeenRun) -> bool:
        if seen.effect != "unknown":
            return hook_effects.is_act(seen.effect)
        acts = [other for other in self._beside(seen) if hook_effects.is_act(other.effect)]
        if any(hook_activity.may_stand_for(other.run, seen.run.command) for other in acts):
            return True
        return seen.call is not None and seen.call.was_refused and not acts

    def _beside(self, seen: SeenRun) -> list[SeenRun]:
        return self._firings[_firing_of(seen)]


def _firing_of(seen: SeenRun) -> _Firing:
    return _Firing(seen.session, seen.run.event, seen.call.id if seen.call else str(seen.run.turn))


def _is_worth_it(advice: Advice) -> bool:
    return (advice.saves_ms or 0) >= _LEAST_SAVING_MS


def _is_only_a_notice(agent: str, event: str, runs: Sequence[SeenRun]) -> bool:
    """After an edit it may be a check that has yet to fail, or a formatter that must be waited for."""
    client = agents.client(agent)
    if event == client.events.after_tool:
        return any(each.call and each.call.kind in ("read", "search") for each in runs)
    return not client.rules.can_block(event) and event != client.events.session_end


def _narrowings(agent: str, hook: ConfiguredHook, acted_on: Sequence[CallFacts]) -> Iterator[_Narrowing]:
    rules = agents.client(agent).rules
    tools = {call.name for call in acted_on}
    tool = acted_on[0].name
    if len(tools) == 1 and (start := _shared_command(acted_on)):
        condition = "" if hook.condition else rules.condition_for(tool, start)
        if condition:

            def passes(call: CallFacts) -> bool:
                return not rules.rules_out(condition, call.name, call.command, call.files)

            if all(map(passes, acted_on)):
                yield _Narrowing("if", f"`{start}`", passes, f'"if": {json.dumps(condition)}')
        yield _Narrowing("exit_early", f"`{start}`", lambda call: start in _commands_in(call.command))
    endings = {_ending(call) for call in acted_on}
    if len(endings) == 1 and (ending := endings.pop()):
        yield _Narrowing("exit_early", f"on {ending} files", lambda call: _ending(call) in (ending, ""))
    if len(tools) == 1 and acted_on[0].kind != "write":  # the tools that edit stand in for each other
        yield _Narrowing("matcher", tool, lambda call: call.name == tool, f'"matcher": {json.dumps(tool)}')


def _shared_command(calls: Sequence[CallFacts]) -> str:
    """Such as "git commit". Empty unless exactly one is in all of them."""
    shared = frozenset.intersection(*(_commands_in(call.command) for call in calls))
    return next(iter(shared)) if len(shared) == 1 else ""


@lru_cache(maxsize=1024)
def _commands_in(line: str) -> frozenset[str]:
    commands = [command for command in simple.split(line).commands if command.words]
    return frozenset(programs.head(each.words).name for each in commands if not programs.is_aside(each))


def _ending(call: CallFacts) -> str:
    endings = {os.path.splitext(file)[1] for file in call.files}
    return endings.pop() if len(endings) == 1 and call.kind != "shell" else ""


def _time(advice: Advice) -> str:
    mark = "~" if advice.estimated else ""
    return mark + text.duration(advice.saves_ms)
