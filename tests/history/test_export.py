import base64
import csv
import io
import itertools
import json
import re

import pytest
from google.protobuf import json_format
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

from tests import billing
from tests.support import hud
from tests.ui.test_lanes import inside, launch, works

NASTY = ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1", 'a,"b";=c\nd', "echo \x1b[31m[/tmp] 世界"]


@pytest.fixture(autouse=True)
def session(claude):
    claude.prompt("Try \x1b]0;title\x07 things")
    for command in NASTY:
        claude.call(command, runs=0.5)
    first, second = claude.start(command="one"), claude.start(command="two")
    claude.finish(first, runs=1)
    claude.finish(second, runs=1, failed=True)
    claude.hook_ran("=hook", stdout="{}", durationMs=30)
    claude.used("message", 100)
    claude.send("Stop")


def export(format):
    done = hud("export", "--format", format)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.slow
def test_nothing_printed_can_steer_a_terminal():
    for printed in (
        hud("report").stdout,
        hud("sessions").stdout,
        *map(export, ("json", "csv", "trace", "otlp")),
    ):
        assert printed
        assert not re.search("[\x00-\x09\x0b-\x1f]", printed)


def test_csv_cells_stay_text():
    rows = list(csv.DictReader(io.StringIO(export("csv"))))
    assert [row["summary"] for row in rows[:6]] == ["'=1+1", "'+1", "'-1", "'@SUM(A1)", "'=1", 'a,"b";=c d']
    assert (rows[0]["duration_ms"], rows[-1]["kind"], rows[-1]["name"]) == ("500", "hook", "'=hook")


def test_trace_slices_never_overlap_on_a_track():
    slices = [event for event in json.loads(export("trace"))["traceEvents"] if event["ph"] == "X"]
    assert [event["dur"] for event in slices if event["cat"] == "hook"] == [pytest.approx(30_000, abs=1)]
    assert sum(event["cat"] == "tool" for event in slices) == 9
    for earlier, later in itertools.pairwise(sorted(slices, key=lambda event: (event["tid"], event["ts"]))):
        assert earlier["tid"] != later["tid"] or earlier["ts"] + earlier["dur"] <= later["ts"]


def test_otlp_fits_the_official_schema():
    def as_protobuf_json(id):
        return f'{id[1]}"{base64.b64encode(bytes.fromhex(id[2])).decode()}"'

    text = re.sub(r'("(?:trace|span|parentSpan)Id": )"(\w+)"', as_protobuf_json, export("otlp"))
    turn, *inside = (
        json_format.Parse(text, ExportTraceServiceRequest()).resource_spans[0].scope_spans[0].spans
    )
    assert (len(turn.trace_id), len(turn.span_id), len({span.span_id for span in inside})) == (16, 8, 11)
    assert {(span.trace_id, span.parent_span_id) for span in inside} == {(turn.trace_id, turn.span_id)}
    assert [span.status.code for span in inside].count(2) == 1
    assert inside[0].end_time_unix_nano - inside[0].start_time_unix_nano == pytest.approx(5e8, abs=1000)


def attributes(span):
    return {each["key"]: next(iter(each["value"].values())) for each in span["attributes"]}


@pytest.mark.slow
def test_otlp_has_usage_call_ids_and_errors_by_the_genai_conventions(claude):
    billing.step(claude, read=4000, written=1000)
    billing.respond(claude, read=5000, written=350)
    spans = json.loads(export("otlp"))["resourceSpans"][0]["scopeSpans"][0]["spans"]
    *_, chat = (span for span in spans if span["name"] == f"chat {billing.MODEL}")
    assert chat["kind"] == 3  # a client's
    assert {name: value for name, value in attributes(chat).items() if name.startswith("gen_ai.")} == {
        "gen_ai.operation.name": "chat",
        "gen_ai.provider.name": "anthropic",
        "gen_ai.conversation.id": claude.session,
        "gen_ai.request.model": billing.MODEL,
        "gen_ai.usage.input_tokens": "5350",
        "gen_ai.usage.output_tokens": "100",
        "gen_ai.usage.cache_read.input_tokens": "5000",
        "gen_ai.usage.cache_write.input_tokens": "350",
        "gen_ai.usage.cache_creation.input_tokens": "350",
    }
    *_, failed, measured = (attributes(span) for span in spans if span["name"] == "execute_tool Bash")
    assert (failed["gen_ai.tool.call.id"], failed["error.type"]) == ("call-9", "failed")
    assert (measured["hud.tokens"], measured["hud.tokens_estimated"]) == ("250", False)
    assert "error.type" not in measured
    *_, row = (row for row in csv.DictReader(io.StringIO(export("csv"))) if row["kind"] == "tool")
    assert (row["tokens"], row["tokens_estimated"]) == ("250", "false")


@pytest.fixture
def parallel(claude):
    claude.prompt("Split it")
    launch(claude, "a")
    launch(claude, "b")
    launch(claude, "c", by="a")
    for id in "abcab":
        works(claude, id, f"work of {id}")
    for id in "cab":
        claude.send("SubagentStop", **inside(id))


def test_a_trace_has_a_track_for_each_actor(parallel):
    events = json.loads(export("trace"))["traceEvents"]
    tracks = {event["tid"]: event["args"]["name"] for event in events if event["name"] == "thread_name"}
    placed = {(event["name"], tracks[event["tid"]]) for event in events if event["ph"] == "X"}
    for id in "abc":
        title = f"Explore Task {id}"
        assert {name for name, track in placed if track == title} >= {title, f"Bash work of {id}"}
        assert {track for name, track in placed if name == f"Bash work of {id}"} == {title}
    assert ("Bash one", "Tools") in placed


def test_otlp_has_a_parent_span_for_each_actor(parallel):
    spans = json.loads(export("otlp"))["resourceSpans"][0]["scopeSpans"][0]["spans"]

    def summary(span):
        return attributes(span).get("hud.summary", span["name"])

    names = {(span["traceId"], span["spanId"]): summary(span) for span in spans}
    assert len(names) == len(spans)
    children = [span for span in spans if "parentSpanId" in span]
    parents = {summary(span): names[span["traceId"], span["parentSpanId"]] for span in children}
    assert [parents[f"work of {id}"] for id in "abc"] == ["Task a", "Task b", "Task c"]
    assert [parents[f"Task {id}"] for id in "abc"] == ["Split it", "Split it", "Task a"]
