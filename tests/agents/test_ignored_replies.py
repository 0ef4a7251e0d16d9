"""Replies that a client ignores, and the right form that hud gives for each."""

import json

import pytest

from hud.agents import client, discovery, hook_io
from hud.hookconfig.wishes import specific

NAMES = discovery.with_command_hooks()


def read(agent, moment, reply):
    event = getattr(hook_io(agent).events, moment)
    return client(agent).rules.read_reply(event, 0, json.dumps(reply), "")


@pytest.mark.parametrize("agent", NAMES)
@pytest.mark.parametrize(
    ("moment", "reply", "meant"),
    [
        ("before_tool", {"permissionDecision": "deny"}, "blocked"),
        ("before_tool", {"result": "block"}, "blocked"),
        ("before_tool", {"permission": "Deny", "user_message": "No"}, "blocked"),
        ("before_tool", {"block": True}, "blocked"),
        ("before_tool", {"hook_specific_output": {"permission_decision": "deny"}}, "blocked"),
        ("before_tool", {"updatedInput": {"command": "ls"}}, "changed_input"),
        ("after_tool", {"additionalContext": "x"}, "told_model"),
        ("prompt", {"additional_context": "x"}, "told_model"),
        ("stop", {"action": "block"}, "blocked"),
    ],
)
def test_the_form_that_is_given_works(agent, moment, reply, meant):
    verdict = read(agent, moment, reply)
    if agent == "copilot" and reply.keys() & {"permissionDecision", "updatedInput", "additionalContext"}:
        assert verdict.effect == meant  # these are its own forms
        return
    assert (verdict.effect, verdict.decision, verdict.injected) == ("ignored", "", "")
    if agent == "qwen" and meant == "changed_input":
        assert verdict.ignored.endswith("No reply can change the tool's input on PreToolUse.")
        return
    right = json.loads(verdict.ignored.partition(", print ")[2])
    assert read(agent, moment, right).effect == meant


def test_a_wish_that_no_reply_can_meet_is_told_as_that():
    assert (
        "No reply can block on SessionStart" in read("claude", "session_start", {"decision": "block"}).ignored
    )
    early = specific("BeforeTool", additionalContext="x")
    assert "No reply can give the model text on BeforeTool" in read("gemini", "before_tool", early).ignored


@pytest.mark.parametrize("agent", ["claude", "gemini"])
@pytest.mark.parametrize(
    "reply",
    [
        {},
        {"continue": True, "suppressOutput": True},
        {"result": "continue"},
        {"decision": "approve", "reason": "Fine"},
        {"systemMessage": "Hello", "message": "Hello"},
        {"session_id": "s", "hook_event_name": "x", "tool_input": {"command": "ls"}, "message": "Its input"},
        {"decision": "block", "reason": "No", "permission": "deny", "agent_message": "No", "context": "x"},
    ],
)
def test_harmless_replies_raise_nothing(agent, reply):
    assert read(agent, "before_tool", reply).ignored == ""
