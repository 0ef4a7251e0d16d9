"""The traps in counting Gemini CLI's past transcripts."""

import hashlib
import json
from pathlib import Path

import pytest

from hud import agents
from hud.agents.gemini.records import AFTER_SUMMARY
from tests.agents.past_logs import column, date, read, write_lines
from tests.support import hud_json

START = 1_780_000_020  # on the minute
PROJECT = "/srv/my shop"
HASH = hashlib.sha256(PROJECT.encode()).hexdigest()
HEADER = {"sessionId": "main", "projectHash": HASH, "startTime": date(START), "kind": "main"}


def reply(id, at, input, *tools, **tokens):
    message = {"id": id, "timestamp": date(START + at), "type": "gemini", "model": "pro", "content": "Hm."}
    return message | {"tokens": {"input": input, **tokens}, "toolCalls": [{"name": name} for name in tools]}


def said(id, at, text, type="user"):
    return {"id": id, "timestamp": date(START + at), "type": type, "content": [{"text": text}]}


def lines(rows, name="session-1.jsonl", folder=HASH, **header):
    return write_lines(Path.home() / ".gemini/tmp" / folder / "chats" / name, [HEADER | header, *rows])


def document(messages, **header):
    path = lines([], "session-1.json")
    path.write_text(json.dumps(HEADER | header | {"messages": messages}, indent=2))
    return path


@pytest.mark.parametrize("write", [lines, document])
def test_input_includes_the_cache_and_output_excludes_thoughts(write):
    found = read("gemini", write([reply("a", 70, 1000, "grep", cached=600, output=5, thoughts=40, tool=7)]))
    [request] = found.requests.values()
    assert (request.fresh, request.cache_read, request.output, request.context) == (407, 600, 45, 1000)
    assert (request.key, request.at, request.model, request.tools) == ("a", START + 70, "pro", "grep")
    assert (found.session, found.is_main) == ("main", True)
    assert (found.started_at, found.active_at) == (START, START + 70)


@pytest.mark.parametrize("write", [lines, document])
def test_a_count_that_cannot_be_read_is_told_of_and_costs_no_other(write):
    write([reply("a", 70, "many"), reply("b", 71, 200)])
    answer = hud_json("usage")
    assert (answer["total"]["input"], answer["unreadable_lines"]) == (200, 1)


def test_a_message_that_is_written_again_counts_once():
    bare = reply("a", 1, 0) | {"tokens": None}
    history = {"$set": {"messages": [reply("a", 1, 100, "grep", output=9), reply("b", 2, 200)]}}
    rows = [bare, reply("a", 1, 100, output=1), reply("a", 1, 100, "grep", output=9), history, bare]
    found = read("gemini", lines(rows))
    assert (column(found, "fresh"), column(found, "output")) == ([100, 200], [9, 0])


def test_what_is_taken_out_of_the_conversation_stays_on_the_bill():
    rows = [reply("a", 1, 100), {"$rewindTo": "a"}, reply("b", 2, 200), {"$patch": {"removeIds": ["b"]}}]
    assert column(read("gemini", lines([*rows, {"$set": {"messages": []}}])), "fresh") == [100, 200]


def test_only_the_first_request_after_a_summary_is_marked():
    summary = said("s", 2, AFTER_SUMMARY, "gemini")
    again = {"$set": {"messages": [summary, reply("a", 1, 900), reply("b", 3, 100)]}}
    rows = [reply("a", 1, 900), summary, reply("b", 3, 100), again, reply("c", 4, 200)]
    assert column(read("gemini", lines(rows)), "after_compaction") == [False, True, False]


def test_messages_loaded_from_another_session_are_copies():
    assert read("gemini", lines([reply("a", -60, 100), reply("b", 1, 200)])).copies == {"a"}


def test_a_subagent_is_its_parents():
    found = read(
        "gemini", lines([reply("a", 1, 100)], "main/child.jsonl", sessionId="child", kind="subagent")
    )
    assert (found.session, found.is_main, column(found, "subagent")) == ("main", False, ["child"])


def test_a_subagent_in_its_parents_document_is_no_step_of_the_main_agent():
    messages = [
        said("1", 1, "Go"),
        reply("a", 2, 900, "investigate"),
        said("2", 3, "Look"),
        reply("b", 4, 100),
    ]
    found = read("gemini", document(messages))
    assert (found.is_main, column(found, "subagent")) == (True, ["", "session-1"])
    assert not read("gemini", document(messages[2:], kind="subagent")).is_main


@pytest.mark.parametrize("calls_come_last", [True, False])
def test_a_prompt_after_calls_that_were_cancelled_is_no_subagents(calls_come_last):
    cancelled = {**said("c", 3, ""), "type": "info", "content": "Request cancelled."}
    calls = reply("a", 3, 900, "investigate")
    cut_short = [cancelled, calls] if calls_come_last else [calls, cancelled]
    again = [said("2", 4, "Try again"), reply("b", 5, 100, "investigate")]
    subagents = [said("3", 6, "Look"), reply("d", 7, 50)]
    found = read("gemini", document([said("1", 1, "Go"), *cut_short, *again, *subagents]))
    assert column(found, "subagent") == ["", "", "session-1"]


def test_only_transcripts_are_listed_and_a_resumed_document_gives_way(home):
    old = document([])
    (old.parent.parent / "logs.json").write_text("[]")
    (home / ".gemini/tmp/stray").touch()
    logs = agents.client("gemini").past_logs
    assert [file.path for file in logs.files()] == [str(old)]
    new = lines([])
    sandboxed = write_lines(home / ".cache/.gemini/tmp/shop/chats/session-2.jsonl", [HEADER])
    assert [file.path for file in logs.files()] == [str(new), str(sandboxed)]


@pytest.mark.parametrize(
    ("folder", "note", "content", "cwd"),
    [
        ("shop", "tmp/shop/.project_root", PROJECT, PROJECT),
        ("shop", "projects.json", json.dumps({"projects": {"/srv": "srv", PROJECT: "shop"}}), PROJECT),
        (HASH, "projects.json", json.dumps({"projects": {"/srv": "srv", PROJECT: "shop"}}), PROJECT),
        (HASH, "trustedFolders.json", json.dumps({PROJECT: "TRUST_FOLDER"}), PROJECT),
        (HASH, "projects.json", json.dumps({"projects": {"/srv": "srv"}}), ""),
        ("shop", "projects.json", '{"projects": {', ""),
    ],
)
def test_the_project_is_found_in_the_clients_notes(folder, note, content, cwd, home):
    path = lines([], folder=folder)
    (home / ".gemini" / note).write_text(content)
    assert read("gemini", path).cwd == cwd


@pytest.mark.parametrize("write", [lines, document])
@pytest.mark.parametrize(
    ("text", "cwd"),
    [
        (f"**Workspace Directories:**\n  - {PROJECT}\n", PROJECT),
        (f"{PROJECT}/src/app.py", PROJECT),
        ("/srv/other/app.py", ""),
    ],
)
def test_a_path_in_the_transcript_is_the_project_only_if_its_hash_fits(write, text, cwd):
    assert read("gemini", write([said("1", 1, text)])).cwd == cwd
