"""OpenCode's database as a source of usage and of past sessions."""

import subprocess
import sys
from contextlib import closing

import pytest

from hud.history.ledger import Ledger
from hud.history.store import History
from hud.services import past
from tests.agents.opencode_logs import Store
from tests.past.logs import opened
from tests.support import hud, hud_json

SECRET = "plum-and-walnut"
WRITE_AND_DIE = """
import os, sqlite3, sys
connection = sqlite3.connect(sys.argv[1], isolation_level=None)
connection.execute(sys.argv[2])
os._exit(0)
"""


@pytest.fixture
def store(home, project):
    store = Store(home, project)
    with closing(store.connection):
        store.session("ses_one")
        store.prompt("ses_one", "first job")
        yield store


def scan():
    with History() as history:
        return past.refresh(history)


def counted():
    """The input of each request, by session."""
    assert not scan()
    with Ledger() as ledger:
        query = "SELECT id, fresh FROM requests JOIN sessions ON session = sessions.key ORDER BY at"
        return ledger.database.rows(query)


def outcomes(report):
    return [(turn["prompt"], turn["outcome"]) for turn in report["turns"]]


def test_a_response_counts_when_it_is_over_and_only_once(store):
    store.response("ses_one", input=100)
    running = store.response("ses_one", input=200, is_over=False)
    store.prompt("ses_one", "queued")
    assert counted() == [("ses_one", 100)]
    store.complete(running)
    assert counted() == counted() == [("ses_one", 100), ("ses_one", 200)]


def test_a_response_left_by_a_killed_process_holds_up_no_later_one(store):
    store.response("ses_one", input=100, is_over=False)
    store.prompt("ses_one", "again")
    store.response("ses_one", input=200, after_ms=0)  # in the same millisecond as its prompt
    assert counted() == [("ses_one", 100), ("ses_one", 200)]
    assert [turn["prompt"] for turn in opened("ses_one")["turns"]] == ["first job", "again"]


def test_only_new_rows_are_read_however_many_there_are(store):
    for _ in range(120):
        store.response("ses_one", input=100)
    assert len(counted()) == 120
    store.connection.execute("UPDATE part SET data = replace(data, '100', '900')")
    store.response("ses_one", input=200)
    assert sum(tokens for _, tokens in counted()) == 120 * 100 + 200


def test_a_fork_and_a_subagent_add_only_their_own_requests(store):
    store.response("ses_one", input=100)
    store.session("ses_child", parent="ses_one")
    store.session("ses_grandchild", parent="ses_child")
    store.response("ses_grandchild", input=200)
    store.fork("ses_one", "ses_fork")
    store.prompt("ses_fork", "another way")
    store.response("ses_fork", input=300)
    assert counted() == [("ses_one", 100), ("ses_one", 200), ("ses_fork", 300)]
    fork = opened("ses_fork")
    assert (outcomes(fork), fork["tokens"]["input"]) == ([("another way", "done")], 300)


@pytest.mark.parametrize(
    "told",
    [{"total": 1142, "output": 12}, {"total": 1142, "output": 42}, {"output": 42}],
    ids=["1.19", "1.2", "earlier"],
)
def test_reasoning_counts_once_in_every_release(store, told):
    store.response(
        "ses_one", tokens={**told, "input": 100, "reasoning": 30, "cache": {"read": 700, "write": 300}}
    )
    total = hud_json("usage")["total"]
    assert [total[kind] for kind in ("input", "cache_read", "cache_write", "output")] == [100, 700, 300, 42]


@pytest.mark.slow
def test_sessions_are_listed_and_searched_until_opencode_deletes_them(store):
    store.response("ses_one", store.call("bash", "a needle", command="ls"))
    store.session("ses_two")
    store.prompt("ses_two", "second job")
    store.response("ses_two")
    assert all(title in hud("sessions").stdout for title in ("first job", "second job"))
    assert [row["session"] for row in hud_json("sessions", "needle")] == ["ses_one"]
    store.connection.execute("DELETE FROM session WHERE id = 'ses_one'")
    assert [row["session"] for row in hud_json("sessions")] == ["ses_two"]
    assert len(counted()) == 2


def test_a_purged_session_stays_gone_and_its_neighbour_stays(store):
    store.response("ses_one", input=100)
    store.session("ses_two")
    store.response("ses_two", input=200)
    opened("ses_one")
    done = hud("purge", "--session", "ses_one", "--yes")
    assert done.returncode == 0, done.stderr
    assert counted() == [("ses_two", 200)]


def test_calls_that_share_an_id_stay_apart(store):
    for command in ("ls", "pwd"):
        store.response("ses_one", store.call("bash", command=command))
    assert [call["summary"] for call in opened("ses_one")["tools"]] == ["ls", "pwd"]


def test_what_opencode_or_the_checks_write_in_the_users_name_is_no_turn(store):
    store.message("ses_one", "user", [{"type": "compaction", "auto": True, "overflow": True}])
    store.response("ses_one", summary=True)
    store.prompt("ses_one", "first job")  # it repeats the prompt that overflowed
    store.response("ses_one")
    store.prompt("ses_one", "1 test failed", metadata={"hud": True})
    store.response("ses_one")
    store.prompt("ses_one", "The following tool was executed by the user", synthetic=True)
    store.complete(store.message("ses_one", "assistant", [store.call("bash", command="ls")]))
    report = opened("ses_one")
    assert (outcomes(report), report["tools"]) == ([("first job", "done")], [])


@pytest.mark.parametrize("lead", ["", "Error: "], ids=["1.19", "1.2"])
def test_a_refusal_by_the_guard_is_no_failure(store, lead):
    call = store.call("read", filePath=".env")
    call["state"].update(status="error", error=f"{lead}hud guard [secret-read]: it holds secrets")
    store.response("ses_one", call)
    assert [call["status"] for call in opened("ses_one")["tools"]] == ["denied"]


def test_a_search_that_quotes_a_secret_file_keeps_no_text(store, project):
    output = f"Found 1 matches\n{project}/.env:\n  Line 1: FLAVOUR={SECRET}"
    store.response("ses_one", store.call("grep", output, pattern="FLAVOUR"))
    assert opened("ses_one")["tools"]
    assert SECRET not in hud("export", "--session", "ses_one").stdout


def test_a_damaged_row_costs_only_its_message(store):
    damaged = store.response("ses_one", input=100)
    store.response("ses_one", input=200)
    store.connection.execute("UPDATE part SET data = x'7bff' WHERE message_id = ?", [damaged])
    assert counted() == [("ses_one", 200)]
    assert hud_json("usage")["unreadable_lines"] == 1


@pytest.mark.parametrize("content", [b"no database" * 100, b""])
def test_a_file_that_is_not_its_database_is_named_and_left_alone(store, content):
    store.response("ses_one", input=100)
    other = store.path.with_name("opencode-dev.db")
    other.write_bytes(content)
    assert scan() == [f"{other}#"]
    assert other.read_bytes() == content
    assert hud_json("usage")["total"]["input"] == 100


def files_beside(store):
    return {path.name: (path.stat().st_mtime_ns, path.read_bytes()) for path in store.path.parent.iterdir()}


@pytest.mark.parametrize("was_killed", [False, True], ids=["closed", "killed"])
def test_reading_changes_and_makes_no_file(store, was_killed):
    store.response("ses_one", input=100)
    store.connection.close()
    if was_killed:  # its last change is only in the journal
        change = "UPDATE part SET data = replace(data, '100', '200')"
        subprocess.run([sys.executable, "-c", WRITE_AND_DIE, store.path, change], check=True)
    before = files_beside(store)
    assert len(before) == (3 if was_killed else 1)
    assert counted() == [("ses_one", 200 if was_killed else 100)]
    assert files_beside(store) == before


def test_it_is_read_while_opencode_writes(store):
    store.response("ses_one", input=100)
    store.connection.execute("BEGIN IMMEDIATE")
    store.response("ses_one", input=200)
    assert hud_json("usage")["total"]["input"] == 100
    store.connection.execute("COMMIT")
    assert hud_json("usage")["total"]["input"] == 300


def test_a_database_that_a_variable_names_is_found_whatever_its_name(store, home, monkeypatch):
    store.response("ses_one", input=100)
    store.connection.close()
    moved = store.path.rename(home / "my #1 100%?.db")
    monkeypatch.setenv("OPENCODE_DB", str(moved))
    assert counted() == [("ses_one", 100)]
    assert outcomes(opened("ses_one")) == [("first job", "done")]
