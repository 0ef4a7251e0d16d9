"""The ring of payloads, and `hud profile` on what it holds."""

import json
import os
import time
from pathlib import Path

import pytest

from hud import events
from hud.base import paths
from hud.feed.ingest import ingest_pending, tidy
from hud.feed.payloads import redact_json
from hud.history import payload_ring
from hud.history.journal import Journal, alert_settings
from hud.history.store import History
from tests.diagnose.helpers import configure, group, write
from tests.history.test_privacy import all_we_wrote
from tests.secrets.samples import KINDS, make
from tests.secrets.test_forms import leaks
from tests.sessions import Claude
from tests.support import hud, hud_json, write_config

GATE = 'sh "$CLAUDE_PROJECT_DIR"/gate.sh'


@pytest.fixture(autouse=True)
def keeping(project):
    write_config("[history]\npayloads = true\n")


def kept():
    ingest_pending()
    return list(payload_ring.read(payload_ring.entries()))


def gate_on(project, word):
    write(project / "gate.sh", f'if grep -q \'"command":"{word}\'; then echo No >&2; exit 2; fi')


def result(claude, call, text="", **fields):
    block = {"type": "tool_result", "tool_use_id": call["tool_use_id"], "content": text, **fields}
    claude.record(type="user", message={"content": [block]})


@pytest.fixture
def day(claude, project):
    """The gate stops `rm`, and lets `git push` and `ls` through."""
    gate_on(project, "rm")
    configure(folder=project, PreToolUse=group(GATE, "Bash"))
    claude.prompt()
    refused = claude.start(command="rm x")
    claude.now += 0.1
    result(claude, refused, f"PreToolUse:Bash hook error: [{GATE}]: No", is_error=True)
    for command in ("ls", "git push"):
        result(claude, claude.call(command))
    claude.finish(claude.start("Read", file_path="app.py"))


def test_a_flood_of_one_tool_pushes_out_only_its_own(claude):
    claude.prompt("first")
    for number in range(payload_ring.MOST_OF_A_KIND + 20):
        claude.start("Read", file_path=f"{number}.py")
        if number == 50:
            ingest_pending()
    *reads, prompt = kept()
    assert (len(reads), prompt.event) == (payload_ring.MOST_OF_A_KIND, "UserPromptSubmit")
    assert "119.py" in reads[0].text


def test_the_ring_is_bounded_in_size_and_age(claude, monkeypatch):
    monkeypatch.setattr(payload_ring, "MOST_BYTES", 25_000)
    for number in range(6):
        claude.start(f"Tool{number}", text="word " * 2000)
    claude.start("Write", file_path="big.txt", content="word " * 300_000)
    assert [each.withheld or each.tool for each in kept()] == ["size", "Tool5", "Tool4", "Tool3"]
    write_config("[history]\ndays = 0.0001\n")
    tidy()
    assert kept() == []


def test_a_redacted_payload_is_still_json():
    for kind in KINDS:
        sample = make(kind)
        source = json.dumps({"tool_input": {"command": sample.text, "password": 123456789012}, "cwd": "/x"})
        redacted = redact_json(source)
        assert (json.loads(redacted)["cwd"], bool(leaks(sample, redacted))) == ("/x", False), kind


def test_a_hook_that_prints_its_input_back_keeps_no_secret_call(claude):
    claude.prompt()
    for file, content in ((".env", "walnut-pigeon"), ("notes.txt", "plain-words")):
        call = claude.start("Write", file_path=file, content=content)
        claude.hook_ran(
            "cat", call=call["tool_use_id"], stdout=json.dumps(claude.payload("PreToolUse", **call))
        )
    notes, secret, _ = kept()
    assert ("plain-words" in notes.outputs[0].text, secret.withheld) == (True, "secret")
    assert b"walnut-pigeon" not in all_we_wrote()


def test_a_hidden_output_is_not_kept(claude):
    call = claude.start(command="ls")
    claude.hook_ran("x.sh", call=call["tool_use_id"], stdout='{"suppressOutput": true, "x": "hidden-words"}')
    assert kept()[0].outputs == []
    assert b"hidden-words" not in all_we_wrote()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("scope", "left"), [(["--session", "one"], {"two", "other"}), (["--project"], {"other"}), ([], set())]
)
def test_purge_removes_them(project, scope, left):
    (elsewhere := project.parent / "elsewhere").mkdir()
    for name, folder in (("one", project), ("two", project), ("other", elsewhere)):
        Claude(folder, name).prompt()
    assert len(kept()) == 3
    assert hud("purge", "--yes", *scope).returncode == 0
    assert {each.session for each in kept()} == left


def test_what_an_earlier_release_kept_is_exported_with_the_ring(claude):
    claude.prompt("of the ring")
    ingest_pending()
    with History() as history, history.database.transaction():
        journal = Journal.open(history.database, claude.session, "claude", time.time(), alert_settings())
        journal.append([events.PayloadKept(at=claude.now, text='{"prompt": "of the database"}')])
    texts = [event["text"] for event in hud_json("export")["events"] if event["type"] == "PayloadKept"]
    assert [json.loads(text)["prompt"] for text in texts] == ["of the database", "of the ring"]


def test_a_ring_that_cannot_be_written_or_read_costs_nothing_else(claude):
    claude.prompt()
    (entry,) = kept() and payload_ring.entries()
    Path(entry.path).write_text("{")
    assert kept() == []
    payload_ring.remove_all()
    Path(paths.state("payloads")).write_text("in the way")
    claude.call("ls")
    assert len(hud_json("report")["tools"]) == 1


@pytest.mark.slow
def test_last_asks_and_then_runs_the_latest_event_that_fits(day, project):
    write(project / "gate.sh", "cat >given")
    refused = hud("profile", "gate.sh", "--last")
    assert (refused.returncode, (project / "given").exists()) == (1, False)
    assert "(Bash git push)" in refused.stdout
    assert "would go on as usual" in hud("profile", "gate.sh", "--last", "--yes").stdout
    assert json.loads((project / "given").read_text())["tool_input"] == {"command": "git push"}


def test_the_hook_starts_where_the_agent_had_moved_to(day, claude, project):
    (project / "sub").mkdir()
    claude.start(command="ls", extra={"cwd": str(project / "sub")})
    (run,) = hud_json("profile", "--command", "sh gate.sh", "--last", "--yes")["hooks"][0]["runs"]
    assert run["outcome"] == "cannot_start"


@pytest.mark.slow
def test_a_saved_event_runs_nothing_and_serves_as_a_case(day, project):
    write(project / "gate.sh", "touch ran")
    assert hud("profile", "gate.sh", "--save", "hook-tests/push.json").returncode == 0
    assert hud("profile", "gate.sh", "--save", "hook-tests/push.json").returncode == 1  # it would overwrite
    assert not (project / "ran").exists()
    write(
        project / "hook-tests.toml",
        '[[case]]\nname = "a"\npayload = "hook-tests/push.json"\ndecision = "deny"',
    )
    assert hud("test").returncode == 1
    gate_on(project, "git push")
    assert hud("test").returncode == 0


def changes(*args):
    replayed = hud_json("profile", *args, "--replay", "--yes")["events"]
    assert len(replayed) == 3
    return [(each["about"], each["before"], each["now"]) for each in replayed if each["changed"]]


@pytest.mark.slow
def test_a_replay_lists_the_decisions_that_change(day, project):
    assert changes("gate.sh") == []
    assert changes("gate.sh", "--command", "true") == [("Bash rm x", "blocked", "nothing")]
    gate_on(project, "git push")
    both = [("Bash rm x", "blocked", "nothing"), ("Bash git push", "nothing", "blocked")]
    assert changes("gate.sh") == both
    os.rename(project / "gate.sh", project / "new.sh")
    configure(folder=project, PreToolUse=group("sh new.sh", "Bash"))
    assert changes("new.sh") == both
    assert "2 decisions changed, of 3 events" in hud("profile", "new.sh", "--replay", "--yes").stdout
    assert "--yes" in hud("profile", "new.sh", "--replay").stderr


def test_a_command_is_tried_on_the_event_that_is_named(project):
    tried = hud_json("profile", "--command", 'echo \'{"result": "block"}\'', "--on", "aftertool", "--yes")
    (hook,) = tried["hooks"]
    assert (hook["agent"], hook["event"], hook["runs"][0]["effect"]) == ("gemini", "AfterTool", "ignored")
    assert '{"decision": "deny"' in hook["warnings"][0]["text"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("args", "words"),
    [
        (["--last"], "name the hook"),
        (["--command", " "], "is empty"),
        (["--command", "true", "--on", "OnSave"], "is no event"),
        (["--command", "true", "--last"], "no event for this command is kept"),
        (["--on", "Stop"], "describe a --command"),
    ],
)
def test_bad_arguments(args, words):
    done = hud("profile", "--yes", *args)
    assert (done.returncode, words in done.stderr, done.stderr.count("\n")) == (1, True, 1)


def test_with_no_events_kept_it_says_how_to_keep_them():
    write_config("")
    assert "payloads = true" in hud("profile", "guard", "--last").stderr


@pytest.mark.slow
@pytest.mark.parametrize(("option", "effect"), [("async", "ignored"), ("asyncRewake", "told_model")])
def test_an_async_hook_cannot_block(option, effect):
    configure(PreToolUse=group("echo No >&2; exit 2", **{option: True}))
    (hook,) = hud_json("profile", "--yes")["hooks"]
    (run,) = hook["runs"]
    assert (run["outcome"], run["decision"], run["effect"]) == ("ok", None, effect)
    assert any("can't block" in warning["text"] for warning in hook["warnings"]) == (option == "async")
