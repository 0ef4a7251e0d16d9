"""The kept events that a hook was given, each with what is on record of its answer."""

import json
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from hud import agents
from hud.base.request import ToolRequest
from hud.events import ConfiguredHook, HookEffect
from hud.history import hook_activity, payload_ring, run_inputs
from hud.history.hook_activity import Record, SeenRun
from hud.history.payload_ring import Kept
from hud.history.store import History
from hud.hookconfig.sampling import Payload
from hud.state import hook_effects
from hud.state.attribution.model import HookRun
from hud.state.model import Session


class Occasion(NamedTuple):
    """One time that a hook ran, or should have."""

    at: float
    effect: HookEffect = "unknown"
    certain: bool = True  # False: another hook of the event may have had that effect
    kept: Kept | None = None
    run: HookRun | None = None
    about: str = ""  # the call or the prompt


def payload_of(kept: Kept) -> Payload:
    payload: Payload = json.loads(kept.text)
    return payload


def request_in(agent: str, payload: Payload) -> ToolRequest:
    return agents.hook_io(agent).tool_request(str(payload.get("tool_name", "")), payload.get("tool_input"))


def about(kept: Kept) -> str:
    """In a few words."""
    if not kept.text:
        return kept.tool
    payload = payload_of(kept)
    request = request_in(kept.agent, payload)
    files = ", ".join(path.removeprefix(f"{kept.project}/") for path in request.paths)
    return f"{kept.tool} {request.command or files or payload.get('prompt') or ''}".strip()


def is_given(hook: ConfiguredHook, kept: Kept) -> bool:
    """Whether the client would run this hook on that event."""
    rules = agents.client(kept.agent).rules
    if kept.event != hook.event:
        return False
    if not kept.text:
        return not kept.tool or rules.matches(hook.matcher, kept.tool)
    payload = payload_of(kept)
    matched = rules.events.get(hook.event)
    value = payload.get(matched.field) if matched else None
    if isinstance(value, str) and not rules.selects(hook.event, hook.matcher, value):
        return False
    if not (hook.condition and kept.tool):
        return True
    request = request_in(kept.agent, payload)
    return not rules.rules_out(hook.condition, kept.tool, request.command, request.paths)


class SessionEvents:
    """One session's payloads and hook runs of one event, paired."""

    def __init__(self, history: History, session: Session, event: str) -> None:
        self._session = session
        self._record = Record(history, session)
        self._seen = [each for each in hook_activity.of_session(history, session) if each.run.event == event]
        self.payloads = list(payload_ring.read(reversed(payload_ring.entries(session.id, event=event))))
        self._inputs: dict[int, Kept] = {}  # by the run's number
        self._runs = defaultdict[float, list[SeenRun]](list)  # by the payload's time
        for each in self._seen:
            fitting = run_inputs.candidates(each.run, self.payloads)
            if each.call:  # where there are no ids, its own may have left the ring before a neighbour's
                fitting = [kept for kept in fitting if kept.call or kept.tool in ("", each.call.name)]
            if fitting:
                self._inputs[each.run.number] = fitting[0]
                self._runs[fitting[0].at].append(each)

    def occasions(self, command: str, configured: ConfiguredHook | None) -> list[Occasion]:
        """A hook's runs, and the events that it was given where no run is on record. The latest first."""
        found = [self._of_run(each) for each in self._seen if each.run.command == command]
        for kept in self.payloads:
            has_run = any(each.run.command == command for each in self._runs[kept.at])
            if configured and not has_run and is_given(configured, kept):
                found.append(self.answer(kept, command))
        return sorted(found, key=lambda occasion: occasion.at, reverse=True)

    def answer(self, kept: Kept, command: str) -> Occasion:
        """What came of that event for the hook with this command."""
        occasion = Occasion(kept.at, kept=kept, about=about(kept))
        runs = self._runs[kept.at]
        if own := next((each for each in runs if each.run.command == command), None):
            occasion = occasion._replace(run=own.run, effect=own.effect)
        if occasion.effect not in ("unknown", "nothing"):
            return occasion
        if unsigned := next(self._unsigned_acts(runs, command, occasion), None):
            return occasion._replace(effect=unsigned, certain=False)
        if own is None and self._record.shows_silence(kept, command):
            return occasion._replace(effect="nothing")
        return occasion

    def predecessor(self, hook: ConfiguredHook, present: Collection[str]) -> str:
        """The command that this hook had in the session. `present` are those of today's hooks."""
        then = [each for each in self._session.configured if each.event == hook.event]
        if any(each.command == hook.command for each in then):
            return hook.command
        gone = {each.command for each in then if each.command not in present and each.source == hook.source}
        return gone.pop() if len(gone) == 1 else hook.command

    def _of_run(self, seen: SeenRun) -> Occasion:
        kept = self._inputs.get(seen.run.number)
        words = f"{seen.call.name} {seen.call.summary}" if seen.call else ""
        if kept and kept.text:
            words = about(kept)
        return Occasion(kept.at if kept else seen.run.at, seen.effect, kept=kept, run=seen.run, about=words)

    def _unsigned_acts(self, runs: Sequence[SeenRun], command: str, own: Occasion) -> Iterator[HookEffect]:
        """Effects that were put down to a group with this hook in it, or to no hook."""
        if own.effect == "nothing":
            return
        for each in runs:
            if hook_effects.is_act(each.effect) and hook_activity.may_stand_for(each.run, command):
                yield each.effect
        is_explained = any(each.effect in ("blocked", "failed") for each in runs)
        if own.kept and not is_explained and self._record.was_refused(own.kept):
            yield "blocked"
