"""A session as OpenTelemetry traces in OTLP/JSON: a trace for each turn."""

import base64
import hashlib
import json
from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple, TextIO

from google.protobuf.json_format import MessageToDict  # type: ignore[import-untyped]
from opentelemetry.exporter.otlp.proto.common.trace_encoder import encode_spans
from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace import ReadableSpan
from opentelemetry.sdk.util.instrumentation import InstrumentationScope
from opentelemetry.trace import SpanContext, SpanKind, Status, StatusCode

from hud import __version__, agents
from hud.history import turn_requests
from hud.history.export.activities import TITLE_WIDTH, Activity, activities
from hud.history.store import PAGE, History
from hud.history.turn_requests import TurnRequest
from hud.state.model import Response, Session

_ERRORS = ("failed", "error", "cannot_start", "timed_out")
_AGENTS = ("subagent", "agent")
_SCOPE = InstrumentationScope("hud", __version__)

_Attributes = dict[str, str | float | int | bool]


class _Work(NamedTuple):
    activity: Activity
    attributes: _Attributes  # beside our own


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
    spans = (
        _span(session, work, _parent(work.activity, actors), resource) for work in _work(history, session)
    )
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


def _work(history: History, session: Session) -> Iterator[_Work]:
    for item in activities(history, session):
        yield _Work(item, _conventional(item))
    provider = agents.client(session.agent).traits.provider or session.agent
    for number, request in enumerate(turn_requests.placed(history, session.id), 1):
        yield _Work(_of_request(number, request), _usage(request.response, provider))


def _of_request(number: int, request: TurnRequest) -> Activity:
    """No record tells when it was sent, so it begins with the last thing that it added to the context."""
    response = request.response
    start = min(response.step.sent_at, response.at) if response.step else response.at
    return Activity(
        kind="request",
        number=number,
        turn=request.turn,
        name=response.model or "",
        summary="",
        status="ok",
        start=start,
        end=response.at,
        duration_ms=None,
        estimated=True,
        subagent=request.actor,
    )


def _conventional(item: Activity) -> _Attributes:
    """By the GenAI conventions."""
    if item.kind == "tool":
        return {
            "gen_ai.operation.name": "execute_tool",
            "gen_ai.tool.name": item.name,
            "gen_ai.tool.call.id": item.call,
        }
    if item.kind in _AGENTS:
        return {
            "gen_ai.operation.name": "invoke_agent",
            "gen_ai.agent.id": item.actor,
            "gen_ai.agent.name": item.name,
        }
    return {}


def _usage(response: Response, provider: str) -> _Attributes:
    """Only requests carry it, so that a sum over spans counts each token once."""
    attributes: _Attributes = {
        "gen_ai.operation.name": "chat",
        "gen_ai.provider.name": provider,
        "gen_ai.request.model": response.model or "",
        "gen_ai.usage.input_tokens": response.input,  # with those of the cache
        "gen_ai.usage.output_tokens": response.output,
    }
    if kinds := response.kinds:
        written = kinds.cache_write_5m + kinds.cache_write_1h
        attributes["gen_ai.usage.cache_read.input_tokens"] = kinds.cache_read
        attributes["gen_ai.usage.cache_write.input_tokens"] = written
        attributes["gen_ai.usage.cache_creation.input_tokens"] = written  # its earlier name, still much read
    if response.partial:
        attributes["hud.partial"] = True
    return attributes


def _span(session: Session, work: _Work, parent: _Parent | None, resource: Resource) -> ReadableSpan:
    item = work.activity

    def context(kind: str, number: int) -> SpanContext:
        # Derived, so that a second export of a session has the same ids as the first.
        trace_id = _id(16, session.id, item.turn)
        span_id = _id(8, session.id, kind, number)
        return SpanContext(trace_id, span_id, is_remote=False)

    attributes = {f"hud.{name}": value for name, value in item.attributes.items()} | {"hud.kind": item.kind}
    if work.attributes:
        attributes |= {name: value for name, value in work.attributes.items() if value != ""}
        attributes["gen_ai.conversation.id"] = session.id
    status = Status()
    if item.status in _ERRORS:
        attributes["error.type"] = item.status
        status = Status(StatusCode.ERROR, item.error or item.status)
    return ReadableSpan(
        name=_name(item),
        context=context(item.kind, item.number),
        parent=context(parent.kind, parent.number) if parent else None,
        resource=resource,
        attributes=attributes,
        kind=SpanKind.CLIENT if item.kind == "request" else SpanKind.INTERNAL,
        status=status,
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
    if item.kind == "request":
        return f"chat {item.name[:TITLE_WIDTH]}".rstrip()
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
