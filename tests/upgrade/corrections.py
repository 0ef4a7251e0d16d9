"""What the first release had wrong in the recorded sessions, put right from the clients' own records."""

import json
import re

import pytest

from hud.state.attribution.hook_names import short_name

GEMINI_WINDOW = 1_048_576  # Gemini CLI's DEFAULT_TOKEN_LIMIT
HOOK_LAG = 1  # seconds by which a hook may follow the transcript, on a busy machine
_INLINE_NAME = re.compile(r"^echo ran >> .*?exit 1")


def apply(history, agents):
    [codex] = (agent for agent in agents if agent.name == "codex")
    for id, session in history.items():
        was_cut = session["turns"][-1]["outcome"] == "unknown"
        if session["agent"] == "codex" and was_cut:
            [rollout] = codex.home.glob(f".codex/sessions/**/*{id}.jsonl")
            _count_each_request(session, rollout)
        elif session["agent"] == "codex":
            _time_launch_by_its_subagent(session)
        elif session["agent"] == "gemini" and was_cut:  # only its pending events are read by today's hud
            assert session["tokens"]["window"] is None
            session["tokens"]["window"] = GEMINI_WINDOW
        _allow_earlier_ends(session)
        _shorten_names(session)


def _count_each_request(session, rollout):
    """Codex adds a request to its running total only after the call, so the total lacks the last one."""
    records = map(json.loads, rollout.read_text().splitlines())
    usages = [record["payload"]["usage"] for record in records if record["type"] == "token_usage_record"]
    requests = [{"input": usage["input_tokens"], "output": usage["output_tokens"]} for usage in usages]
    tokens = session["tokens"]
    for kind in ("input", "output"):
        assert tokens[kind] == sum(request[kind] for request in requests[:-1])
        tokens[kind] += requests[-1][kind]
    tokens["context"] = session["row"]["context"] = requests[-1]["input"]
    session["events"] = [event for event in session["events"] if event["type"] != "TokensUsed"]
    session["events"] += [{"type": "TokensUsed", **request} for request in requests]


def _time_launch_by_its_subagent(session):
    """The call returns at once, and stands for the work that goes on."""
    [launch] = (call for call in session["tools"] if call["name"].endswith("spawn_agent"))
    [start] = (event["at"] for event in session["events"] if event["type"] == "SubagentStarted")
    [stop] = (event["at"] for event in session["events"] if event["type"] == "SubagentStopped")
    launch["ended_at"] = stop
    launch["duration_ms"] = pytest.approx((stop - start) * 1000, abs=HOOK_LAG * 1000)
    launch["estimated"] = False


def _allow_earlier_ends(session):
    """Of a hook's word on a call's end and the transcript's, it took the one read first, not the earlier."""
    for call in session["tools"]:
        if end := call.get("ended_at"):
            call["ended_at"] = pytest.approx(end - HOOK_LAG / 2, abs=HOOK_LAG / 2 + 0.001)


def _shorten_names(session):
    """It called an inline hook by its whole command, which `command` still has."""
    for hook in session["hooks"]:
        if hook["name"] == hook["command"] and " " in hook["name"]:
            hook["name"] = short_name(hook["command"])
    for alert in session["alerts"]:
        alert["text"] = _INLINE_NAME.sub("echo ran", alert["text"])
    if session["row"]["alert"]:
        session["row"]["alert"] = _INLINE_NAME.sub("echo ran", session["row"]["alert"])
