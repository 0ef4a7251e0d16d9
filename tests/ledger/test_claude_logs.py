"""The traps in counting Claude Code's requests."""

import os
import random
import shutil
from pathlib import Path

import pytest

from hud.feed.ingest import ingest_pending
from hud.history.ledger import schema
from hud.history.store import History
from tests.ledger.transcripts import NOON, Transcript, fresh_input, requests, table
from tests.sessions import RECORDINGS, recording, spool


def calling(id, name):
    return {"content": [{"type": "tool_use", "id": id, "name": name, "input": {}}], "stop_reason": None}


def test_the_rows_of_a_response_count_once_with_their_largest_output():
    log = Transcript()
    log.respond("m1", 10, 1, message=calling("t1", "Read"))
    log.respond("m1", 10, 90, message=calling("t2", "Bash") | {"stop_reason": "tool_use"})
    log.respond("m1", 10, 2, message=calling("t2", "Bash"))
    log.respond("m2", 20, 3, message={"stop_reason": None})
    first, second = requests()
    assert (first.fresh, first.output, first.tools, first.partial) == (10, 90, "Read Bash", False)
    assert second.partial
    assert table().total.unfinished_requests == 1


def test_two_responses_that_a_gateway_gave_one_id_both_count():
    log = Transcript()
    for request in ("r1", "r1", "r2", "r2"):
        log.respond("m", 10, requestId=request)
    assert fresh_input() == {"s1": 20}


def test_what_changes_the_price_is_kept():
    usage = {
        "cache_creation_input_tokens": 100,
        "cache_creation": {"ephemeral_1h_input_tokens": 70},
        "cache_read_input_tokens": 1000,
        "speed": "fast",
        "inference_geo": "us",
        "server_tool_use": {"web_search_requests": 2},
    }
    log = Transcript()
    log.add(log.row("system", subtype="compact_boundary"))
    log.respond("m1", usage=usage, message={"diagnostics": {"cache_miss_reason": {"type": "tools_changed"}}})
    log.respond("m2", usage={"cache_creation_input_tokens": 40})
    first, second = requests()
    assert (first.cache_write_5m, first.cache_write_1h, first.cache_read, first.context) == (
        30,
        70,
        1000,
        1110,
    )
    assert (first.fast, first.region, first.searches, first.miss_reason) == (True, "us", 2, "tools_changed")
    assert (first.after_compaction, second.after_compaction, second.cache_write_5m) == (True, False, 40)


def test_an_advisor_counts_under_its_own_model_and_iterations_do_not():
    iterations = [
        {"type": "message", "input_tokens": 40},
        {"type": "advisor_message", "model": "adviser", "input_tokens": 500, "output_tokens": 7},
        {"type": "message", "input_tokens": 60},
    ]
    Transcript().respond("m1", 100, model="main", usage={"iterations": iterations})
    assert fresh_input("model") == {"main": 100, "adviser": 500}
    assert {request.model: request.context for request in requests()} == {"main": 60, "adviser": None}


def test_errors_blobs_and_a_launchs_totals_are_no_requests():
    log = Transcript()
    real = log.respond("m1", 10)
    log.respond("m2", 0, 0, model="<synthetic>")
    log.add(log.row("api-request-blob", message=real["message"] | {"id": "m3"}))
    log.prompt(toolUseResult={"usage": {"input_tokens": 999}, "totalTokens": 999})
    log.add(log.row("assistant", message="of another shape"))
    log.add([1, 2])
    assert fresh_input("model") == {"claude-opus-4-6": 10}


@pytest.mark.parametrize(
    "name", ["s1/subagents/agent-a1.jsonl", "s1/subagents/workflows/w/agent-a1.jsonl", "agent-a1.jsonl"]
)
def test_a_subagent_counts_once_for_its_parent_wherever_it_is_told(name):
    parent = Transcript()
    child = Transcript(name=name, cwd="/elsewhere")
    parent.respond("m1", 1)
    for id in ("m2", "m3"):
        nested = {"type": "agent_progress", "agentId": "a1", "message": child.response_row(id, 100)}
        parent.add(parent.row("progress", data=nested))
    assert fresh_input() == {"s1": 201}
    child.respond("m2", 100, isSidechain=True)
    child.respond("m4", 1000, isSidechain=True)
    assert fresh_input("project") == {"/srv/api": 1201}
    assert [request.subagent for request in requests()] == ["", "a1", "a1", "a1"]


@pytest.mark.parametrize("fork_is_read_first", [False, True])
@pytest.mark.parametrize(
    "mark",
    [{"forkedFrom": {}}, {"requestSessionId": "parent"}, {"sessionId": "parent"}, {"parentUuid": None}],
)
def test_a_forks_copies_are_its_parents(mark, fork_is_read_first):
    fork = Transcript("fork", now=NOON + 100)
    parent = Transcript("parent")
    copied = parent.response_row("m1", 100)
    if "parentUuid" in mark:  # only the dates tell
        fork.add(fork.row("queue-operation"))
    fork.add(copied | {"sessionId": "fork"} | mark)
    fork.respond("m2", 1)
    if fork_is_read_first:
        assert fresh_input() == {"fork": 101}
    parent.add(copied)
    assert fresh_input() == {"parent": 100, "fork": 1}


def test_a_fork_with_no_mark_comes_after_the_file_that_was_written_first():
    parent = Transcript("z-parent")
    fork = Transcript("a-fork")
    fork.add(parent.respond("m1", 100) | {"sessionId": "a-fork"})
    fork.respond("m2", 1)
    os.utime(parent.path, (NOON, NOON))
    assert fresh_input() == {"z-parent": 100, "a-fork": 1}


def test_a_copy_with_a_usage_of_zero_replaces_nothing():
    Transcript("parent").respond("m1", 100)
    Transcript("fork").respond("m1", 0, 0)
    assert fresh_input() == {"parent": 100}


def test_reading_in_any_pieces_gives_the_same():
    log = Transcript()
    for number in range(12):
        log.prompt("é" * number, parentUuid=None)
        if number % 5 == 4:
            log.add(log.row("system", subtype="compact_boundary"))
        for block in range(3):
            log.respond(f"m{number}", 10, block, message=calling(f"t{number}.{block}", "Read"), requestId="r")
    whole = log.path.read_bytes()
    at_once = requests()
    os.unlink(schema.path())
    cuts = sorted(random.Random(0).sample(range(len(whole)), 40))
    log.path.write_bytes(b"")
    for start, end in zip([0, *cuts], [*cuts, len(whole)], strict=True):
        log.write(whole[start:end])
        in_pieces = requests()
    assert in_pieces == at_once


@pytest.mark.parametrize("name", sorted(path.name for path in (RECORDINGS / "claude").iterdir()))
def test_it_agrees_with_the_events_of_a_real_session(name, tmp_path):
    payloads = recording(f"claude/{name}", tmp_path)
    for payload in payloads:
        spool(payload)
    ingest_pending()
    with History() as history:
        told = [each for row in history.sessions() for each in history.requests(row.id) if each.input]
    for path in {Path(payload["transcript_path"]) for payload in payloads}:
        shutil.copytree(path.parent, Transcript().path.parent, dirs_exist_ok=True)
    os.unlink(history.database.path)
    assert {each.key: (each.input, each.output) for each in requests()} == {
        each.key: (each.input, each.output) for each in told
    }
