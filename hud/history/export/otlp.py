"""A session as OpenTelemetry traces in OTLP/JSON: a trace for each turn."""

import base64
import hashlib
import json
from itertools import islice
from typing import Any, NamedTuple, TextIO

from google.protobuf.json_format import MessageToDict  # type: ignore[import-untyped]
from opentelemetry.exporter.otlp.proto.common.trace_encoder import encode_spans
from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace import ReadableSpan
from opentelemetry.sdk.util.instrumentation import InstrumentationScope
from opentelemetry.trace import SpanContext, Status, StatusCode

from hud import __version__
from hud.history.export.activities import TITLE_WIDTH, Activity, activities
from hud.history.store import PAGE, History
from hud.state.model import Session

_ERRORS = ("failed", "error", "cannot_start", "timed_out")
_AGENTS = ("subagent", "agent")
_SCOPE = InstrumentationScope("hud", __version__)


class _Parent(NamedTuple):
    kind: str
    number: int
    turn: int


def write(history: History, session: Session, out: TextIO) -> None:
    facts = {"service.name": session.agent, "session.id": session.id, "hud.project": session.project}
    if session.model:
        facts["gen_ai.request.model"] = session.model
    resource = Resource(facts)  # not Resource.create, which would copy attributes from the environment
    actors = {actor.id: _Parent(actor.kind, actor.number, actor.turn) for actor in history.actors(session.id)}
    spans = (_span(session, item, _parent(item, actors), resource) for item in activities(history, session))
    out.write('{"resourceSpans": [')
    separator = ""
    while page := list(islice(spans, PAGE)):
        for group in MessageToDict(encode_spans(page), use_integers_for_enums=True)["resourceSpans"]:
            out.write(separator + json.dumps(_with_hex_ids(group)))
            separator = ", "
    out.write("]}\n")


def _parent(item: Activity, actors: dict[str, _Parent]) -> _Parent | None:
    actor = actors.get(item.subagent)
    if actor and actor.turn == item.turn:  # a parent must be in the same trace
        return actor
    if item.kind == "turn" or not item.turn:
        return None
    return _Parent("turn", item.turn, item.turn)


def _span(session: Session, item: Activity, parent: _Parent | None, resource: Resource) -> ReadableSpan:
    def context(kind: str, number: int) -> SpanContext:
        # Derived, so that a second export of a session has the same ids as the first.
        trace_id = _id(16, session.id, item.turn)
        span_id = _id(8, session.id, kind, number)
        return SpanContext(trace_id, span_id, is_remote=False)

    attributes = {f"hud.{name}": value for name, value in item.attributes.items()} | {"hud.kind": item.kind}
    if item.kind == "tool":
        attributes |= {"gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": item.name}
    if item.kind in _AGENTS:
        attributes |= {
            "gen_ai.operation.name": "invoke_agent",
            "gen_ai.agent.id": item.actor,
            "gen_ai.agent.name": item.name,
        }
    return ReadableSpan(
        name=_name(item),
        context=context(item.kind, item.number),
        parent=context(parent.kind, parent.number) if parent else None,
        resource=resource,
        attributes=attributes,
        status=Status(StatusCode.ERROR, item.status) if item.status in _ERRORS else Status(),
        start_time=max(round(item.start * 1e9), 0),
        end_time=max(round(item.end * 1e9), 0),
        instrumentation_scope=_SCOPE,
    )


def _name(item: Activity) -> str:
    if item.kind == "turn":
        return "turn"
    if item.kind == "tool":
        return f"execute_tool {item.name}"
    if item.kind in _AGENTS:
        return f"invoke_agent {item.name[:TITLE_WIDTH]}"
    if item.kind == "command":
        return "background command"
    return f"{item.kind} {item.name[:TITLE_WIDTH]}"


def _id(size: int, *parts: object) -> int:
    return int.from_bytes(hashlib.blake2b(repr(parts).encode(), digest_size=size).digest())


def _with_hex_ids(group: dict[str, Any]) -> dict[str, Any]:
    """OTLP/JSON departs from protobuf's own JSON in writing ids in hex."""
    for span in (span for scope in group["scopeSpans"] for span in scope["spans"]):
        for key in span.keys() & {"traceId", "spanId", "parentSpanId"}:
            span[key] = base64.b64decode(span[key]).hex()
    return group
