"""What came of each hook's runs, the alarm for an ignored reply, and the advice."""

import json

import pytest

from hud.events import ConfiguredHook
from hud.history.hook_activity import CallFacts, SeenRun
from hud.hookconfig.wishes import specific
from hud.services.hook_advice import Advisor
from hud.state.attribution.model import HookRun
from tests.diagnose.test_real_events import result
from tests.sessions import alert_kinds, report_of
from tests.support import hud, hud_json

WRONG = {"permissionDecision": "deny"}


def answered(claude, reply, command="ls", ms=10):
    call = claude.start(command=command)
    stdout = reply if isinstance(reply, str) else json.dumps(reply)
    claude.hook_ran("gate.sh", call=call["tool_use_id"], stdout=stdout, durationMs=ms)
    claude.finish(call)
    result(claude, call)


def counted(effects):
    return {effect: times for effect, times in effects.items() if times}


def test_each_run_has_one_effect(claude):
    claude.configure(PreToolUse=["gate.sh"])
    claude.prompt()
    for fields in (
        {"updatedInput": {"command": "x"}},
        {"additionalContext": "x"},
        {"permissionDecision": "ask"},
    ):
        answered(claude, specific("PreToolUse", **fields))
    for reply in (WRONG, "plain text", "{}", {"systemMessage": "x"}):
        answered(claude, reply)
    wanted = {"asked": 1, "changed_input": 1, "told_model": 1, "told_user": 1, "ignored": 1, "nothing": 2}
    assert counted(report_of()["hooks"][0]["effects"]) == wanted
    assert counted(hud_json("hooks")["hooks"][0]["effects"]) == wanted
    assert "ignored by the client 1, nothing 2" in hud("report").stdout


def test_a_silent_run_is_unknown_until_the_transcript_would_have_shown_a_reply(claude):
    claude.configure(PreToolUse=["slow.sh"])
    claude.prompt()
    call = claude.call(before=2)
    assert counted(report_of()["hooks"][0]["effects"]) == {"unknown": 1}
    result(claude, call)
    assert counted(report_of()["hooks"][0]["effects"]) == {"nothing": 1}


def test_an_ignored_reply_raises_an_alarm_that_outlasts_the_turns_quiet_runs(claude):
    claude.configure(PreToolUse=["gate.sh"])
    claude.prompt()
    answered(claude, WRONG)
    answered(claude, "{}")
    (alarm,) = report_of()["alerts"]
    assert alarm["kind"] == "hook_reply_ignored"
    assert '{"hookEventName": "PreToolUse", "permissionDecision": "deny"' in alarm["text"]
    answered(claude, specific("PreToolUse", permissionDecision="ask"))
    assert alert_kinds() == []


@pytest.mark.parametrize(
    "event", ["PreToolUse", "PermissionRequest", "UserPromptSubmit", "Stop", "PostToolUse"]
)
def test_a_slow_gate_is_never_told_to_go_async(claude, event):
    claude.configure(**{event: ["gate.sh"]})
    claude.prompt()
    claude.hook_ran("gate.sh", event=event, stdout="x", durationMs=9000)
    (alarm,) = report_of()["alerts"]
    assert (alarm["kind"], "async" in alarm["text"].partition("Hook: ")[0]) == ("hook_slow", False)


def test_the_advice_reaches_both_commands(claude):
    claude.configure(PreToolUse=["gate.sh"])
    claude.prompt()
    for _ in range(10):
        answered(claude, "{}", ms=500)
    for command in ("git commit -m x", "git add . && git commit"):
        answered(claude, specific("PreToolUse", additionalContext="x"), command, ms=500)
    found = "It acted on 2 of 12 calls, both `git commit`."
    remedy = '"if": "Bash(git commit *)" would have saved 5.0s'
    for shown in (hud("hooks").stdout, hud("report").stdout):
        assert (found in shown, remedy in shown) == (True, True), shown


class Week:
    def __init__(self, event, agent="claude"):
        self.hook, self.agent, self.seen = ConfiguredHook(event, "x.sh", "settings"), agent, []

    def ran(self, times, effect="nothing", command="", beside_ms=0, turns=1, chars=0, **call):
        if command:
            call = {"name": "Bash", "kind": "shell", "detail": command}
        for index in range(times):
            number = len(self.seen)
            facts = CallFacts(str(number), **call) if call else None
            run = HookRun(number, "x.sh", self.hook.event, 0, index % turns, ("log",), duration_ms=1000)
            run.injected_chars = chars
            self.seen.append(SeenRun(self.agent, "s", "/p", run, facts, effect))
            if beside_ms:
                other = HookRun(number, "other.sh", self.hook.event, 0, 0, ("log",), duration_ms=beside_ms)
                self.seen.append(SeenRun(self.agent, "s", "/p", other, facts, "nothing"))
        return self

    @property
    def advice(self):
        runs = [each for each in self.seen if each.run.command == "x.sh"]
        found = Advisor(self.seen, "this week").advise(self.agent, self.hook, runs)
        return [(each.kind, each.saves_ms) for each in found]


def test_a_saving_leaves_out_the_time_that_other_hooks_take_anyway():
    week = Week("PreToolUse").ran(2, "blocked", "git commit").ran(20, command="ls", beside_ms=700)
    assert week.advice == [("if", 6000)]


def test_no_if_is_advised_that_would_have_missed_a_call_or_that_the_client_lacks():
    week = Week("PreToolUse").ran(1, "blocked", "git commit").ran(1, "blocked", "git -C x commit")
    assert week.ran(20, command="ls").advice == [("exit_early", 20_000)]
    week = Week("PreToolUse", "codex").ran(2, "blocked", "git commit").ran(20, "unknown", "ls")
    assert week.advice == [("exit_early", 20_000)]


def test_a_hook_that_acts_on_one_tool_gets_a_matcher():
    week = Week("PreToolUse").ran(1, "blocked", "rm x").ran(1, "blocked", "git push")
    assert week.ran(20, name="Read", kind="read").advice == [("matcher", 20_000)]


@pytest.mark.parametrize("event", ["PreToolUse", "PermissionRequest", "UserPromptSubmit", "Stop"])
def test_a_gate_that_has_never_refused_is_left_alone(event):
    assert Week(event).ran(50, name="Read", kind="read").advice == []


def test_async_is_only_for_a_hook_that_is_known_to_do_nothing():
    read = {"name": "Read", "kind": "read"}
    assert Week("PostToolUse").ran(20, **read).advice == [("async", 20_000)]
    assert Week("PostToolUse").ran(20, **read).ran(1, "blocked", **read).advice == []
    assert Week("PostToolUse", "codex").ran(20, "unknown", **read).advice == []
    assert Week("AfterTool", "gemini").ran(20, **read).advice == []


def test_a_check_after_every_edit_may_run_once_a_turn():
    week = Week("PostToolUse").ran(20, turns=4, name="Edit", kind="write")
    assert week.advice == [("once_a_turn", 16_000)]


def test_the_same_text_on_every_prompt_may_be_said_once():
    assert Week("UserPromptSubmit").ran(12, "told_model", turns=12, chars=4000).advice == [("say_once", None)]
