"""The traps in counting Codex's past rollouts."""

import itertools
from pathlib import Path

import msgspec
import pytest

from hud import agents
from tests.agents.past_logs import column, date, read, write_lines

START = 1_780_000_000
_numbers = itertools.count()


def new_id(at):
    stamp = f"{int((START + at) * 1000):012x}"
    return f"{stamp[:8]}-{stamp[8:]}-7000-8000-{next(_numbers):012x}"


def row(at, record, /, **payload):
    return {"timestamp": date(START + at), "type": record, "payload": payload}


def turn(at, began=None, model="large"):
    started = row(at, "event_msg", type="task_started", turn_id=new_id(at if began is None else began))
    return [started, row(at, "turn_context", model=model)]


def counted(at, total, last, **usage):
    info = {"total_token_usage": {"input_tokens": total}, "last_token_usage": {"input_tokens": last, **usage}}
    return row(at, "event_msg", type="token_count", info=info)


def rollout(rows, at=0, id=None, folder="sessions/2026/05/28", **meta):
    id = id or new_id(at)
    path = Path.home() / ".codex" / folder / f"rollout-2026-05-28T20-26-40-{id}.jsonl"
    return write_lines(path, [row(at, "session_meta", id=id, cwd="/srv/shop", **meta), *rows])


def found_in(rows, **more):
    return read("codex", rollout(rows, **more))


def spawned_by(parent, depth=1):
    return {"subagent": {"thread_spawn": {"parent_thread_id": parent, "depth": depth}}}


def test_input_includes_the_cache_and_output_the_reasoning():
    usage = {"cached_input_tokens": 600, "cache_write_input_tokens": 300}
    usage |= {"output_tokens": 50, "reasoning_output_tokens": 20}
    id = new_id(0)
    found = found_in([*turn(1), counted(2, 1000, 1000, **usage)], id=id, source="cli")
    [request] = found.requests.values()
    assert (request.fresh, request.cache_write, request.cache_read, request.output) == (100, 300, 600, 50)
    assert (request.at, request.model, request.context) == (START + 2, "large", 1000)
    assert (found.session, found.is_main, found.cwd) == (id, True, "/srv/shop")
    assert (found.started_at, found.active_at) == (START, START + 2)


def test_a_repeated_total_is_no_request_whatever_it_calls_the_last():
    empty = row(1, "event_msg", type="token_count", info=None)
    rows = [*turn(1), empty, counted(2, 500, 500), *turn(3, model="small"), counted(3, 500, 9)]
    found = found_in([*rows, counted(4, 1200, 700)])
    assert (column(found, "fresh"), column(found, "model")) == ([500, 700], ["large", "small"])


def test_totals_alone_give_their_growth():
    rows = [counted(1, 500, 0), counted(2, 1200, 0), counted(3, 300, 0)]
    for each in rows:
        del each["payload"]["info"]["last_token_usage"]
    assert column(found_in(rows), "fresh") == [500, 700, 300]


@pytest.mark.parametrize("ids", [(None, None), ("0b5e-random", "9c1d-random")], ids=["dated", "random"])
def test_two_threads_with_the_same_total_have_two_requests(ids):
    first, second = (found_in([counted(1, 500, 500)], id=id).requests for id in ids)
    assert len(first | second) == 2


@pytest.mark.parametrize("marks_turns", [True, False])
def test_a_fork_has_only_its_own_requests(marks_turns):
    parent = new_id(0)
    replay = [row(60, "session_meta", id=parent, cwd="/srv/other"), *turn(60, began=1), counted(60, 600, 600)]
    rows = [*replay, *turn(70), counted(70, 600, 600), counted(71, 1000, 400)]
    if not marks_turns:
        rows = [each for each in rows if each["payload"].get("type") != "task_started"]
    found = found_in(rows, at=60, forked_from_id=parent)
    assert (column(found, "fresh"), found.cwd, found.started_at) == ([400], "/srv/shop", START + 60)
    assert found.is_main
    assert found.session != parent


def test_a_slow_replay_is_still_the_parents():
    rows = [*turn(60, began=1), counted(90, 600, 600), *turn(91), counted(92, 1000, 400)]
    assert column(found_in(rows, at=60, forked_from_id=new_id(0)), "fresh") == [400]


@pytest.mark.parametrize("replays", [True, False])
def test_a_subagent_may_replay_its_parent_or_count_from_zero(replays):
    parent, child = new_id(0), new_id(60)
    rows = [*turn(60.1), counted(60.2, 600, 600)]
    if replays:
        rows = [*turn(60, began=1), counted(60, 600, 600), *turn(60.1), counted(60.2, 1200, 600)]
    found = found_in(rows, at=60, id=child, forked_from_id=parent, source=spawned_by(parent))
    assert (column(found, "fresh"), column(found, "subagent")) == ([600], [child])
    assert (found.session, found.is_main) == (parent, False)


def test_a_subagents_subagent_is_its_roots():
    root, child = new_id(0), new_id(1)
    assert found_in([], session_id=root, parent_thread_id=child).session == root
    rollout([], id=child, source=spawned_by(root))
    assert found_in([], source=spawned_by(child, depth=2)).session == root


def test_a_request_with_both_kinds_of_row_counts_once_and_a_review_apart():
    itemised = row(2, "token_usage_record", response_id="one", model="exact", usage={"input_tokens": 500})
    review = {"response_id": "two", "guardian": {"model": "small"}, "token_usage": {"input_tokens": 7}}
    reviewed = row(3, "event_msg", type="raw_response_completed", **review)
    found = found_in([*turn(1), counted(1, 100, 100), itemised, counted(2, 600, 500), reviewed])
    assert column(found, "fresh") == [100, 500, 7]
    assert column(found, "model") == ["large", "exact", "small"]
    assert column(found, "context") == [100, 500, None]


def test_a_request_names_its_tools_and_the_compaction_before_it():
    calls = [row(1, "response_item", type="function_call", name=name) for name in ("exec_command", "wait")]
    guess = counted(3, 501, 0)
    rows = [
        *calls,
        counted(2, 500, 500),
        row(3, "compacted"),
        guess,
        counted(4, 600, 99),
        counted(5, 700, 100),
    ]
    found = found_in(rows)
    assert column(found, "tools") == ["exec_command wait", "", ""]
    assert column(found, "after_compaction") == [False, True, False]


def test_a_rollout_is_the_same_file_when_archived_or_packed(home):
    logs = agents.client("codex").past_logs
    path = rollout([])
    [before] = logs.files()
    packed = path.with_suffix(".jsonl.zst")
    packed.touch()
    assert list(logs.files()) == [before]
    path.unlink()
    archived = home / ".codex/archived_sessions" / packed.name
    archived.parent.mkdir()
    packed.rename(archived)
    assert list(logs.files()) == [(before.id, str(archived))]


def test_a_torn_row_or_a_lost_count_is_an_error_but_an_unknown_row_is_none():
    rollout([])
    logs = agents.client("codex").past_logs
    reader = logs.reader(next(logs.files()), b"")
    reader.read(b"[]")
    reader.read(b'{"type": "new", "payload": 1}')
    with pytest.raises(msgspec.DecodeError):
        reader.read(b'{"type": "event_msg", "payl')
    with pytest.raises(msgspec.DecodeError):
        reader.read(msgspec.json.encode(counted(1, "many", 500)))
    reader.read(msgspec.json.encode(counted(1, 500, 500)))
    assert column(reader.found, "fresh") == [500]
