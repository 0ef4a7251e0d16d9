"""Transcripts as they are found on disk: torn, copied, or written anew."""

import json
import os
import time

import pytest

from hud import agents
from hud.hookconfig.sampling import SampleContext
from tests.sessions import report_of, spool

LONG_AGO = 1000


def follow(agent, path, project):
    client = agents.client(agent)
    context = SampleContext(str(project), transcript=str(path))
    spool(client.sampler.payload(client.events.session_start, "", context), agent)


def append(path, content):
    with path.open("ab") as file:
        file.write(content)


def response(id, tokens, second=1):
    stamp = f"2026-01-01T10:00:{second:02}.000Z"
    return {"id": id, "timestamp": stamp, "type": "gemini", "content": "Yes.", "tokens": {"input": tokens}}


def prompt(text, second=0):
    return {"id": text, "timestamp": f"2026-01-01T10:00:{second:02}.000Z", "type": "user", "content": text}


def line(record):
    return json.dumps(record).encode()


def story():
    found = report_of()
    return [turn["prompt"] for turn in found["turns"]], found["tokens"]["input"], found["unread"]


@pytest.fixture
def lines(tmp_path, project):
    path = tmp_path / "session.jsonl"
    follow("gemini", path, project)
    return path


@pytest.fixture
def document(tmp_path, project):
    path = tmp_path / "session.json"
    follow("gemini", path, project)
    return path


def save(path, *messages, **header):
    path.write_text(json.dumps({"sessionId": "s", **header, "messages": messages}, indent=2))


@pytest.mark.parametrize("agent", [name for name in agents.NAMES if not agents.client(name).log_database])
def test_only_lines_that_are_not_json_are_counted(agent, tmp_path, project):
    path = tmp_path / "session.jsonl"
    whole = [b'\xef\xbb\xbf{"type": "new"}', b"", b"\r", b"[]", b'{"type": 1}\r', b'{"cut": "\\ud83d"}']
    torn = [b'{"type": "assis', b"\0\0\0", b'{"a": 1}{"b": 2}']
    path.write_bytes(b"\n".join([*whole, *torn, b""]))
    follow(agent, path, project)
    assert report_of()["unread"] == {"malformed": 3}
    append(path, b"{}\n")
    assert report_of()["unread"] == {"malformed": 3}


def test_a_line_past_the_size_limit_is_counted_and_the_next_is_read(lines, monkeypatch):
    monkeypatch.setattr("hud.feed.records.MAX_EVENT", 1000)
    lines.write_bytes(line(prompt("x" * 2**19)) + b"\n" + line(prompt("Next")) + b"\n")
    assert story() == (["Next"], None, {"oversized": 1})


def test_a_last_line_without_a_newline_is_read_once(lines):
    lines.write_bytes(line(prompt("First")))
    assert story() == (["First"], None, {})
    append(lines, b"\n" + line(response("a", 7)) + b"\n")
    assert story() == (["First"], 7, {})


def test_a_line_that_is_being_written_waits(lines):
    whole = line(response("a", 7))
    lines.write_bytes(whole[:-1])  # it ends in the brace of its tokens
    assert story() == ([], None, {})
    append(lines, b"}\n")
    assert story() == ([], 7, {})


def test_a_document_is_read_whole_at_each_change_and_nothing_is_doubled(document):
    save(document, prompt("First"), response("a", 0))
    assert story() == (["First"], 0, {})
    save(document, prompt("First"), response("a", 7), prompt("Second", 10), response("b", 20, 11))
    assert story() == (["First", "Second"], 27, {})
    save(document, prompt("First"), response("a", 7), summary="Rewound")
    assert story() == (["First", "Second"], 27, {})


def test_a_subagent_that_borrows_the_document_adds_nothing(document):
    started = {"startTime": prompt("First")["timestamp"]}
    save(document, prompt("Investigate", 5), kind="subagent", **started)
    assert story() == ([], None, {})
    save(document, prompt("First"), prompt("Investigate", 5), response("its own", 9, 6), **started)
    assert story() == (["First"], None, {})
    save(document, prompt("First"), response("a", 7), prompt("Second", 10), **started)
    assert story() == (["First", "Second"], 7, {})


def test_a_broken_document_is_counted_only_once_it_has_stayed_so(document):
    document.write_text('{"messages": [')
    os.utime(document, (time.time() + LONG_AGO,) * 2)
    assert story() == ([], None, {})
    os.utime(document, (time.time() - LONG_AGO,) * 2)
    assert story() == story() == ([], None, {"malformed": 1})
    save(document, prompt("First"))
    assert story() == (["First"], None, {"malformed": 1})


def test_a_document_past_the_size_limit_is_counted_once(document, monkeypatch):
    monkeypatch.setattr("hud.feed.tails.MAX_EVENT", 1000)
    save(document, prompt("x" * 1000))
    assert story() == ([], None, {"oversized": 1})
    save(document, prompt("x" * 1000), response("a", 7))
    assert story() == ([], None, {"oversized": 1})
