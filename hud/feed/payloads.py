"""What a batch adds to the ring of payloads: each one redacted, or else withheld, and the hooks' replies."""

import json
from collections import Counter, deque
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cache
from typing import Any, NamedTuple

from hud import events
from hud.agents import withholding
from hud.agents.decoding import WORD, Context, Decoded
from hud.agents.payload import Payload, table, text
from hud.base.redaction import MASK, redact
from hud.base.text import storable
from hud.feed.spool import SpooledEvent
from hud.history import activity, payload_ring, run_inputs
from hud.history.database import Database
from hud.history.payload_ring import Entry, Kept, Output, Withheld

_WITH_REPLY = (events.TurnEnded, events.SubagentStopped)
_LONGEST_NAME = 200
_MOST_SIDE_BY_SIDE = 20  # calls, among whose events a run's own is looked for
_MOST_OUTPUTS = 20  # hooks that reply to one event


class _Arrival(NamedTuple):
    spooled: SpooledEvent
    decoded: Decoded


class _Printed(NamedTuple):
    session: str
    run: events.HookRan
    text: str


class PayloadKeeper:
    def __init__(self, database: Database, context: Context) -> None:
        self._database = database
        self._context = context
        self._arrivals: list[_Arrival] = []
        self._printed = deque[_Printed](maxlen=payload_ring.MOST_OF_A_KIND)

    def add(self, spooled: SpooledEvent, decoded: Decoded) -> None:
        if self._context.privacy.payloads:
            self._arrivals.append(_Arrival(spooled, decoded))

    def note_outputs(self, session: str, told: Iterable[events.Event]) -> None:
        """A hook may repeat the transcript, so its words count as a reply's do."""
        if self._context.privacy.payloads and self._context.privacy.prompts:
            runs = (event for event in told if isinstance(event, events.HookRan) and event.output)
            self._printed += [_Printed(session, run, run.output) for run in runs]

    def keep(self) -> None:
        """Call once the batch is reduced, which tells the secret calls. A full disk costs only these."""
        with suppress(OSError):
            self._keep_payloads()
            entries = cache(payload_ring.entries)
            for printed in self._printed:
                self._keep_output(printed, entries(printed.session, event=printed.run.event))
        if self._arrivals:
            with suppress(OSError):
                payload_ring.prune_if_due(self._context.privacy.days, added=len(self._arrivals))

    def _keep_payloads(self) -> None:
        """The latest first, so that of a backlog only what will stay is redacted."""
        of_kind = Counter[tuple[str, ...]]()
        for arrival in reversed(self._arrivals):
            with suppress(ValueError, RecursionError):  # the decoder may have taken what `json` doesn't
                source = arrival.spooled.payload.decode("utf-8-sig", "replace")
                kept = self._without_text(arrival, table(json.loads(source)))
                kind = (kept.project, kept.event, kept.tool)
                of_kind[kind] += 1
                if of_kind[kind] > payload_ring.MOST_OF_A_KIND:
                    continue
                kept.withheld = self._objection(arrival, source)
                if not kept.withheld:
                    kept.text = redact_json(source)
                    kept.withheld = "" if kept.text else "secret"
                payload_ring.write(kept)

    def _without_text(self, arrival: _Arrival, fields: Payload) -> Kept:
        session = arrival.decoded.session
        return Kept(
            version=1,
            at=arrival.spooled.at,
            agent=arrival.spooled.agent,
            session=session,
            project=activity.project_of(self._database, session),
            event=_name(text(fields, "hook_event_name"))[:WORD],
            tool=_name(text(fields, "tool_name")),
            call=_name(text(fields, "tool_use_id")),
        )

    def _objection(self, arrival: _Arrival, source: str) -> Withheld:
        spooled, decoded = arrival
        has_reply = any(isinstance(event, _WITH_REPLY) for event in decoded.events)
        if not self._context.privacy.prompts and (has_reply or '"prompt"' in source):
            return "prompts"
        if len(spooled.payload) > payload_ring.LARGEST_PAYLOAD:
            return "size"
        # What was true when a call began holds for its result, though a file may have changed since.
        calls = [event.call for event in decoded.events if isinstance(event, events.ToolEvent)]
        if any(activity.is_secret_call(self._database, decoded.session, call) for call in calls):
            return "secret"
        site = self._context.sites.of(decoded.session, decoded.cwd)
        return "secret" if withholding.is_secret_payload(spooled.agent, source, site) else ""

    def _keep_output(self, printed: _Printed, entries: Sequence[Entry]) -> None:
        """Only beside its input: many hooks print that back."""
        run = printed.run
        earliest, latest = run_inputs.window(run)
        near = [entry for entry in entries if earliest <= entry.at <= latest][:_MOST_SIDE_BY_SIDE]
        inputs = run_inputs.candidates(run, list(payload_ring.read(reversed(near))))
        if not inputs or any(kept.withheld for kept in inputs):
            return
        kept = inputs[0]
        site = self._context.sites.of(kept.session, kept.project)
        output = Output(run.command, run.at, site.hook_text(run.command, printed.text))
        if output not in kept.outputs and len(kept.outputs) < _MOST_OUTPUTS:
            kept.outputs.append(output)
            payload_ring.write(kept)


def redact_json(source: str) -> str:
    """It stays JSON, so that a hook can be run on it. Empty if it can't be both."""
    redacted = redact(source.strip())
    if _is_json(redacted):
        return redacted
    redacted = redact(json.dumps(_by_field(json.loads(source), key="")))
    return redacted if _is_json(redacted) else ""


def _is_json(source: str) -> bool:
    try:
        json.loads(source)
    except ValueError:
        return False
    return True


def _by_field(value: Any, key: str) -> Any:
    """For where a mask took a quote or a number with it."""
    if isinstance(value, dict):
        return {name: _by_field(item, name) for name, item in value.items()}
    if isinstance(value, list):
        return [_by_field(item, key) for item in value]
    if isinstance(value, str):
        value = redact(value)
    return value if _is_json(redact(json.dumps({key: value}))) else MASK


def _name(name: str) -> str:
    return redact(storable(name))[:_LONGEST_NAME]
