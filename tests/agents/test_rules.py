import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hud.agents import client, discovery

EVERY = discovery.with_command_hooks()
NAMES = ("claude", "gemini", "codex")  # whose ways the tables here hold


def read(agent, exit_code=0, stdout="", stderr="", event=None, **options):
    event = event or client(agent).events.before_tool
    return client(agent).rules.read_reply(event, exit_code, stdout, stderr, **options)


def context(event, text, **more):
    return json.dumps({"hookSpecificOutput": {"hookEventName": event, "additionalContext": text}, **more})


@pytest.mark.parametrize(
    ("exit_code", "stderr", "claude", "gemini", "codex"),
    [
        (0, "", ("ok", ""), ("ok", ""), ("ok", "")),
        (1, "oops", ("failed", ""), ("failed", ""), ("failed", "")),
        (2, "not that file", ("blocked", "deny"), ("blocked", "deny"), ("blocked", "deny")),
        (2, "", ("blocked", "deny"), ("failed", ""), ("failed", "")),
        (3, "crashed", ("failed", ""), ("failed", "deny"), ("failed", "")),
        (127, "sh: 1: x: not found", ("cannot_start", ""), ("cannot_start", "deny"), ("cannot_start", "")),
        (None, "", ("failed", ""), ("failed", ""), ("failed", "")),
    ],
)
def test_exit_codes(exit_code, stderr, claude, gemini, codex):
    readings = [read(agent, exit_code, stderr=stderr) for agent in NAMES]
    assert [(reading.outcome, reading.decision) for reading in readings] == [claude, gemini, codex]


@pytest.mark.parametrize("agent", EVERY)
@pytest.mark.parametrize(
    "stderr",
    [
        "sh: 0: cannot open /gone.sh: No such file",
        "/bin/sh: 1: .: cannot open /gone.sh: No such file",
        "/usr/bin/python3: can't open file '/gone.py': [Errno 2] No such file or directory",
        "bash: -c: line 1: syntax error near unexpected token `)'",
    ],
)
def test_a_missing_script_that_exits_2_is_no_deliberate_block(agent, stderr):
    reading = read(agent, 2, stderr=stderr)
    assert (reading.outcome, reading.decision) == ("cannot_start", "deny")


@pytest.mark.parametrize("agent", EVERY)
def test_a_block_that_speaks_of_a_missing_file_is_deliberate(agent):
    assert read(agent, 2, stderr="Blocked: cannot open notes.md: No such file").outcome == "blocked"


@pytest.mark.parametrize("agent", EVERY)
def test_a_timeout_is_not_a_failure_of_another_kind(agent):
    assert read(agent, 143, stderr="Terminated", timed_out=True).outcome == "timed_out"


@pytest.mark.parametrize("agent", NAMES)
@pytest.mark.parametrize(
    ("stdout", "voided"),
    [
        ('checking\n{"decision": "block", "reason": "no"}', True),
        ('{"decision": "block", "reason": "no"}\ndone', True),
        ('a {b} c\n{"note": {"x": 1},\n "continue": false}', True),
        ("loading\n{}\n", True),
        ('{"decision": "block", "reason": "no"}\r\n', False),
        ('found {"name": "app"} in package.json', False),
        ('Reply like this:\n```json\n{"decision": "block"}\n```', False),
    ],
)
def test_text_around_json_voids_it(agent, stdout, voided):
    assert read(agent, stdout=stdout).voided is voided


@pytest.mark.parametrize(("agent", "cut"), [("claude", True), ("gemini", False), ("codex", True)])
def test_the_limit_falls_after_10000_characters(agent, cut):
    replies = [context("SessionStart", "x" * size) for size in (10_000, 10_001)]
    assert [read(agent, stdout=reply, event="SessionStart").cut for reply in replies] == [False, cut]


def test_plain_text_reaches_the_model_only_where_the_client_passes_it_on():
    assert [read(agent, stdout="rules\n", event="SessionStart").injected for agent in NAMES] == [
        "rules",
        "",
        "rules",
    ]
    assert read("claude", stdout="rules\n", event="PostToolUse").injected == ""


@pytest.mark.parametrize("agent", NAMES)
def test_suppressed_output_keeps_its_size(agent):
    reading = read(agent, stdout=context("SessionStart", "quiet", suppressOutput=True), event="SessionStart")
    assert (reading.suppressed, reading.injected) == (True, "quiet")


KEYS = [
    "decision",
    "reason",
    "continue",
    "hookSpecificOutput",
    "hookEventName",
    "permissionDecision",
    "behavior",
]
VALUES = st.recursive(
    st.none() | st.booleans() | st.sampled_from(["deny", "block", "allow", "PreToolUse", "\ud83d"]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(KEYS), inner, max_size=4),
)


@pytest.mark.slow
@given(
    st.sampled_from(EVERY), st.sampled_from([0, 1, 2, None]), VALUES.map(json.dumps) | st.text(), st.text()
)
def test_any_reply_and_matcher_can_be_read(agent, exit_code, stdout, matcher):
    assert isinstance(read(agent, exit_code, stdout).injected, str)
    assert client(agent).rules.matches(matcher, "Bash") in (True, False)
