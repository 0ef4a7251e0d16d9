import json
import random
import re
import string
import subprocess
import sys
from pathlib import Path

import pytest

from hud.agents.decoding import redact_keeping_ends
from hud.base import paths
from hud.feed.ingest import ingest_pending
from hud.history.store import History
from tests.sessions import Claude, recording, report_of, spool
from tests.support import hud, hud_json, write_config

_chance = random.Random(8)


def noise(length):
    return "".join(_chance.choices(string.ascii_letters + string.digits, k=length))


def all_we_wrote():
    return b"".join(path.read_bytes() for path in Path(paths.state()).rglob("*") if path.is_file())


def all_we_print():
    exports = (hud("export", "--format", format).stdout for format in ("json", "csv", "trace", "otlp"))
    return "".join((*exports, hud("report").stdout, hud("sessions").stdout)).encode()


@pytest.mark.slow
@pytest.mark.parametrize("payloads", ["false", "true"])
def test_planted_secrets_are_in_no_file_and_no_export(claude, payloads):
    write_config(f"[history]\npayloads = {payloads}\n")
    body, key_body, plain = noise(36), noise(64), noise(12)
    token = f"ghp_{body}"
    key = "-----BEGIN RSA PRIVATE" + " KEY-----\n" + f"{key_body}\n" * 40 + "-----END RSA PRIVATE KEY-----\n"
    claude.configure(PreToolUse=[f"notify --token {token}"])
    with History():  # an open connection keeps SQLite's journal on disk
        claude.prompt(f"deploy with\n{token}")
        for padding in (0, 180, 480, 980, 3980):  # so that each cut falls inside the token
            claude.call(f"{'x' * padding} {token}", output=f"{'x' * padding} {token} {'y' * 480}", before=0.5)
        claude.call("show-key", output=key, failed=True)
        claude.finish(claude.start("mcp__vault__put", value={"nested": f"a\n{token}"}), output=token)
        write = claude.start("Write", file_path="a.py", content=token)
        claude.send("PostToolUse", **write, tool_response={"content": f"TOKEN = '{token}'"})
        claude.hook_ran(f"hook {token}", "hook_non_blocking_error", exitCode=1, stderr=token)
        claude.hook_ran("rules.sh", event="SessionStart", stdout=token)
        claude.send("StopFailure", last_assistant_message=token)
        claude.finish(claude.start("Read", file_path=".env"), output=plain)
        claude.finish(claude.start("Write", file_path=".env", content=plain))
        claude.call("cat config/.env.local", output=plain)
        assert len(report_of()["tools"]) >= 8
        written = all_we_wrote() + all_we_print()
    assert b"deploy with" in written
    assert [part for part in (body[:12], body[-12:], key_body[:20], plain) if part.encode() in written] == []


def test_no_cut_leaves_a_part_of_a_token():
    tokens = [f"ghp_{noise(36)}" for _ in range(80)] + [f"eyJ{noise(30)}.{noise(1500)}.{noise(43)}"]
    parts = {token[place : place + 8] for token in tokens for place in range(4, len(token) - 8)}
    for shift in range(45):
        for listed in (tokens, tokens[::-1]):
            kept = redact_keeping_ends(" " * shift + ",".join(listed) + " " * shift, 1000)
            assert "[redacted]" in kept
            assert not [part for part in parts if part in kept]


@pytest.mark.slow
@pytest.mark.parametrize("name", ["claude/basic", "gemini/basic", "codex/basic"])
def test_every_clients_prompts_commands_and_outputs_are_redacted(name, tmp_path):
    body = noise(36)

    def planted(text):
        return re.sub("(Fix the greeting|echo partial;|boom:|Hello)", rf"\1 ghp_{body} ", text)

    payloads = recording(name, tmp_path)
    for transcript in tmp_path.rglob("*.jsonl"):
        transcript.write_text(planted(transcript.read_text()))
    for payload in payloads:
        spool(planted(json.dumps(payload)).encode(), name.partition("/")[0])
    with History():
        ingest_pending()
        written = all_we_wrote() + all_we_print()
    assert b"echo partial; [redacted]" in written
    assert body[:12].encode() not in written


def test_purge_removes_what_a_killed_replay_left(claude):
    claude.prompt("my private words")
    ingest_pending()
    code = (
        "import os; from hud.history.replay import History, Replay;"
        "replay = Replay(history := History(), history.find(None)); replay.advance(1); os._exit(0)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
    assert list(Path(paths.state("replays")).iterdir())
    assert hud("purge", "--session", claude.session, "--yes").returncode == 0
    assert b"private words" not in all_we_wrote()


def test_files_are_private(claude):
    claude.call()
    with History():
        ingest_pending()
        modes = {path.name: path.stat().st_mode & 0o077 for path in Path(paths.state()).rglob("*")}
    assert "history.db-wal" in modes
    assert not any(modes.values())


@pytest.mark.parametrize("payloads", ["false", "true"])
def test_prompts_can_be_switched_off(claude, payloads):
    write_config(f"[history]\nprompts = false\npayloads = {payloads}\n")
    claude.prompt("my private words")
    assert report_of()["status"] == "working"
    claude.send(
        "SubagentStop", agent_id="A", agent_type="Explore", last_assistant_message="its private words"
    )
    claude.send("Stop", last_assistant_message="your private words")
    claude.record(type="assistant", message={"content": "your private words", "stop_reason": "end_turn"})
    claude.record(type="ai-title", aiTitle="About private words")
    assert (report_of()["status"], report_of()["reply"]) == ("idle", None)
    assert b"private words" not in all_we_wrote()


def test_whole_payloads_are_opt_in(claude):
    claude.send("Stop", unread_field="first answer")
    ingest_pending()
    write_config("[history]\npayloads = true\n")
    claude.send("Stop", unread_field="second answer")
    exported = json.dumps(hud_json("export"))
    assert ("first answer" in exported, "second answer" in exported) == (False, True)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("scope", "left"), [(["--session", "one"], ["two", "other"]), (["--project"], ["other"]), ([], [])]
)
def test_purge_leaves_no_trace(project, scope, left):
    (elsewhere := project.parent / "elsewhere").mkdir()
    for name, folder in (("one", project), ("two", project), ("other", elsewhere)):
        claude = Claude(folder, name)
        claude.prompt(f"words-of-{name}")
        claude.call(f"echo words-of-{name}")
        (folder / f"{name}.txt").write_text("changed")
        hud(
            "hook",
            "create-checkpoint",
            input=json.dumps(claude.payload("UserPromptSubmit", prompt=f"words-of-{name}")),
        )
        call = {"tool_name": "Bash", "tool_input": {"command": f"echo words-of-{name}"}}
        hud("hook", "guard", input=json.dumps(claude.payload("PreToolUse", **call)))
        assert hud("checkpoint", "create", cwd=folder).returncode == 0  # waits for the hook's own
    with History():
        refused = hud("purge", *scope)
        assert (refused.returncode, len(hud_json("sessions"))) == (1, 3)
        assert hud("purge", *scope, "--yes").returncode == 0
        assert [
            name for name in ("one", "two", "other") if f"words-of-{name}".encode() in all_we_wrote()
        ] == left


@pytest.mark.slow
@pytest.mark.parametrize("flag", ["--session", "--project"])
def test_an_empty_name_does_not_purge_everything(claude, flag):
    claude.prompt()
    assert hud("purge", flag, "", "--yes").returncode == 1
    assert len(hud_json("sessions")) == 1
