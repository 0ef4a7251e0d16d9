"""Hooks and transcripts tell of the same session. Either alone gives it, and both give it once."""

import random
from itertools import chain

import pytest

from hud.base import spool
from hud.events import TokenKinds
from hud.feed.ingest import ingest_pending
from hud.history.store import History
from tests.sessions import report_of
from tests.support import hud_json
from tests.timed import NAMES, TimedRecording

ORDERS = 12


def all_lines(recording):
    return list(chain.from_iterable(recording.transcripts))


def in_random_batches(streams, chance):
    """Each stream keeps its own order, and goes at its own pace."""
    left = [list(stream) for stream in streams]
    paces = [chance.choice([1, 3, 20]) for _ in left]
    while any(left):
        batch = []
        for stream, pace in zip(left, paces, strict=True):
            taken = chance.randint(0, pace)
            batch += stream[:taken]
            del stream[:taken]
        yield batch


@pytest.mark.slow
@pytest.mark.parametrize("name", NAMES)
def test_every_order_of_reading_gives_the_same_session(name, tmp_path):
    recording = TimedRecording(name, tmp_path)
    lines = all_lines(recording)
    at_once = recording.read([recording.hooks + lines])
    assert any(session["turns"] for session in at_once.values())
    assert recording.read([*([hook] for hook in recording.hooks), lines]) == at_once
    assert recording.read([lines, *([hook] for hook in recording.hooks)]) == at_once
    for seed in range(ORDERS):
        batches = in_random_batches([recording.hooks, *recording.transcripts], random.Random(seed))
        assert recording.read(batches) == at_once, seed


def outline(sessions):
    """What doesn't depend on a hook's clock."""
    return {
        id: {
            "prompts": [turn["prompt"] for turn in session["turns"]],
            "calls": sorted(
                (call["turn"], call["name"], call["summary"], call["status"]) for call in session["tools"]
            ),
            "requests": session["requests"],
        }
        for id, session in sessions.items()
    }


@pytest.mark.slow
@pytest.mark.parametrize("name", NAMES)
def test_a_transcript_alone_gives_the_same_turns_calls_and_requests(name, tmp_path):
    recording = TimedRecording(name, tmp_path)
    lines = all_lines(recording)
    both = recording.read([recording.hooks + lines])
    alone = recording.read([recording.openings + lines])
    expected = outline(both)
    if name in ("claude-2.1.186/interactive", "codex-0.144.0/interactive"):
        [calls] = (session["calls"] for session in expected.values() if session["calls"])
        calls[1] = (2, "Bash", "touch b.txt", "interrupted")  # they record "no" in the words of Esc
        calls[2] = (*calls[2][:3], "interrupted")  # only a hook shows that Codex's had begun, and so runs on
    assert outline(alone) == expected


def test_one_batch_is_merged_by_time(claude, monkeypatch):
    """Nothing sorts a long session afterwards."""
    monkeypatch.setattr("hud.history.journal.MOST_SORTED", 0)
    claude.prompt("First")
    claude.start(command="sleep 100")
    claude.now += 1
    claude.record(type="user", message={"content": "[Request interrupted by user]"})
    claude.now += 5
    claude.prompt("Second")
    ingest_pending()
    exported = hud_json("export")
    assert [turn["outcome"] for turn in exported["turns"]] == ["interrupted", ""]
    assert [tool["status"] for tool in exported["tools"]] == ["interrupted"]


def test_of_two_equally_sure_words_on_a_call_the_first_stands(claude):
    """To the client a refusal by the guard is one more error."""
    claude.prompt()
    call = claude.start(command="rm -rf ~")["tool_use_id"]
    denial = {"type": "GuardDecided", "decision": "deny", "call": call}
    spool.report("claude", claude.session, denial, at=claude.now)
    ingest_pending()
    claude.now += 1
    result = {"type": "tool_result", "tool_use_id": call, "content": "Not like that.", "is_error": True}
    claude.record(type="user", message={"content": [result]})
    assert [tool["status"] for tool in report_of()["tools"]] == ["denied"]


def test_a_request_keeps_its_model_and_kinds_of_tokens(claude):
    claude.prompt()
    usage = {
        "input_tokens": 1,
        "cache_creation_input_tokens": 320,
        "cache_creation": {"ephemeral_5m_input_tokens": 20, "ephemeral_1h_input_tokens": 300},
        "cache_read_input_tokens": 4000,
        "output_tokens": 50,
    }
    claude.record(type="assistant", message={"id": "one", "model": "large", "usage": usage})
    claude.used("two", 7)
    ingest_pending()
    claude.transcript.unlink()
    with History() as history:
        assert [(each.model, each.kinds) for each in history.requests(claude.session)] == [
            ("large", TokenKinds(fresh=1, cache_write_5m=20, cache_write_1h=300, cache_read=4000, output=50)),
            ("some-model", TokenKinds(fresh=7, output=5)),
        ]
