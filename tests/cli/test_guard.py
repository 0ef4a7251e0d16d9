"""hud guard, hud audit, hud trust and hud hook."""

import json
import os
import pty
import subprocess
import sys
import time

import pytest

from hud.base import audit, paths
from hud.base.audit import Entry
from hud.guard.rules import RULES
from tests.guard.labelled import payload, verdict
from tests.support import hud, hud_json, write_config

pytestmark = pytest.mark.usefixtures("project")


def explained(*args):
    return hud_json("guard", "explain", *args)["verdict"]


def at_a_terminal(*args, typed=""):
    keyboard, terminal = pty.openpty()
    os.write(keyboard, typed.encode())
    command = [sys.executable, "-m", "hud", *args]
    done = subprocess.run(command, stdin=terminal, capture_output=True, text=True, check=False)
    os.close(keyboard)
    os.close(terminal)
    return done


def test_explain_gives_every_reason_and_neither_runs_nor_logs(project):
    lines = hud("guard", "explain", "touch made; git clean -f; cat .env").stdout.splitlines()
    assert [line.partition("]")[0] for line in lines] == [
        "deny: hud guard [secret-read",
        "ask: hud guard [git-discard",
    ]
    assert not (project / "made").exists()
    assert list(audit.read()) == []


def test_explain_answers_as_each_client_would_be():
    assert [explained("git push -f"), explained("--agent", "codex", "git push -f")] == ["ask", "deny"]
    assert explained('git commit -m "docs: warn about rm -rf"') == "pass"


def test_explain_takes_separate_words_and_shows_no_escape_sequence():
    output = hud("guard", "explain", "--", "rm", "-rf", "/srv/a \x1b[2J").stdout
    assert output.startswith("ask: ")
    assert "/srv/a ␛[2J" in output


def test_rules_lists_what_is_off():
    write_config('[guard]\ndisabled_rules = ["git-forget"]')
    rules = hud_json("guard", "rules")
    assert [rule["id"] for rule in rules] == list(RULES)
    assert [rule["id"] for rule in rules if not rule["enabled"]] == ["git-forget"]
    assert ["git-forget", "off"] in [line.split()[:2] for line in hud("guard", "rules").stdout.splitlines()]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ("", "abc"),
        ("--hook guard", "ab"),
        ("--result DENY", "a"),
        ("--rule git-rewrite", "b"),
        ("--agent codex", "c"),
        ("--session one", "a"),
        ("--here", "b"),
        ("--since 2h", "bc"),
        ("--since 2001-01-01", "bc"),
        ("--grep .ENV", "a"),
        ("--hook guard -n 1", "b"),
    ],
)
def test_audit_filters(options, expected, project):
    now = time.time()
    audit.append(Entry(1, "guard", "deny", "secret-read", files=(".env",), session="one-1", call="a"))
    audit.append(Entry(now, "guard", "ask", "git-rewrite", project=str(project), call="b"))
    audit.append(Entry(now, "lint-changed", "passed", agent="codex", call="c"))
    assert "".join(entry["call"] for entry in hud_json("audit", *options.split())) == expected


def test_audits_table_keeps_a_command_to_one_harmless_line():
    assert hud("audit").stdout == "No entries.\n"
    audit.append(Entry(time.time(), "guard", "pass", command="ls\n\x1b[2J [/tmp] \ud83d"))
    _, row = hud("audit").stdout.splitlines()
    assert row.endswith("ls ␛[2J [/tmp] �")


@pytest.mark.parametrize(("option", "remedy"), [("--since=soon", "such as 2h"), ("--limit=-1", "0 or more")])
def test_audit_refuses_a_bad_filter(option, remedy):
    done = hud("audit", option)
    assert done.returncode == 2
    assert remedy in done.stderr


def test_audit_says_where_the_log_is_damaged():
    audit.append(Entry(1, "guard"))
    with open(paths.state("audit.jsonl"), "a") as log:
        log.write("\n{torn")
    done = hud("audit", "--json")
    assert len(json.loads(done.stdout)) == 1
    assert done.stderr == f"hud: skipped 1 damaged line, the first at {log.name}:3\n"


@pytest.mark.slow
def test_trust_shows_the_file_asks_and_can_be_revoked(project):
    (project / ".hud.toml").write_text('[guard]\nexempt_paths = [".env"]\n')
    refused = at_a_terminal("trust", typed="n\n")
    assert "exempt_paths" in refused.stdout
    assert (refused.returncode, explained("cat .env")) == (1, "deny")
    assert (at_a_terminal("trust", typed="y\n").returncode, explained("cat .env")) == (0, "pass")
    assert (hud("trust", "--revoke").returncode, explained("cat .env")) == (0, "deny")
    assert (hud("trust", "--yes").returncode, explained("cat .env")) == (0, "pass")


def test_trust_refuses_a_missing_or_broken_file(project):
    assert "there is no" in hud("trust", "--yes").stderr
    (project / ".hud.toml").write_text("[guard")
    done = hud("trust", "--yes")
    assert done.returncode == 1
    assert "not valid TOML" in done.stderr


@pytest.mark.parametrize(("agent", "key"), [("claude", "hookSpecificOutput"), ("gemini", "decision")])
def test_hook_tells_the_client_from_the_payload(agent, key, project):
    done = hud("hook", "guard", input=json.dumps(payload("cat .env", agent, project)))
    assert (done.returncode, verdict(done.stdout)) == (0, "deny")
    assert key in json.loads(done.stdout)


def test_hook_does_not_wait_on_a_terminal():
    assert "hud guard explain" in at_a_terminal("hook", "guard").stdout


def test_the_other_hooks_are_logged_too_and_stay_silent_on_bad_input():
    done = hud("hook", "create-checkpoint", "--agent", "claude", input="{")
    assert (done.returncode, done.stdout) == (0, "")
    assert [(entry.hook, entry.result) for entry in audit.read()] == [("create-checkpoint", "error")]
