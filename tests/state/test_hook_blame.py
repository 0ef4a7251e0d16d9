"""Which hook gets the blame, in the cases that a real client makes slow or hard to stage."""

import pytest

from hud import events
from hud.events import ConfiguredHook, HookRan
from hud.state import reducer
from hud.state.alerts import AlertSettings, alerts
from hud.state.attribution import hook_totals, timers
from hud.state.changes import RowChanges
from hud.state.model import Session
from tests.diagnose.helpers import configure, group, write
from tests.sessions import alert_kinds, report_of, spool


class Story:
    """Events straight into the reducer, each some seconds after the last."""

    def __init__(self, agent="claude", **commands):
        self.session, self.changes, self.now = Session("s", agent, 1), RowChanges(), 1
        self.configure(**commands)
        self.tell(events.PromptSubmitted)

    def configure(self, **commands):
        hooks = (
            ConfiguredHook(event, each, "settings") for event, listed in commands.items() for each in listed
        )
        self.tell(events.HooksConfigured, hooks=tuple(hooks))

    def tell(self, kind, after=0.001, **fields):
        self.now += after
        reducer.apply(self.session, self.changes, kind(at=self.now, **fields))

    def start(self, call, kind="shell", **fields):
        event = events.ToolStarted(at=self.now + 0.001, call=call, name="Bash", kind=kind, **fields)
        self.now = event.at
        reducer.apply(self.session, self.changes, event)

    def finish(self, call, after=0.01):
        self.tell(events.ToolFinished, after, call=call, name="Bash", status="ok", duration_ms=10)

    def record(self, call, after=0.001, status="ok"):
        self.tell(events.ToolDelivered, after, call=call, status=status, from_transcript=True)

    def ran(self, command, event, after=0.001, source="transcript", **fields):
        self.tell(HookRan, after, command=command, event=event, source=source, **fields)

    def next_turn(self):
        self.tell(events.TurnEnded)
        self.tell(events.PromptSubmitted, 5)

    @property
    def seconds(self):
        """Of each run, by hook."""
        return {
            hook.name: [run.duration_ms and round(run.duration_ms / 1000) for run in hook.recent]
            for hook in self.session.hooks.values()
        }

    @property
    def titles(self):
        return [alert.title for alert in alerts(self.session, AlertSettings())]

    @property
    def timer(self):
        running = self.session.running_hooks.get(timers.KEY)
        return running and running.name


def test_a_slow_hook_that_blocks_is_one_run_and_the_log_corrects_its_time():
    story = Story(PostToolUse=["types.sh"])
    story.start("1")
    story.finish("1")
    story.ran("types.sh", "PostToolUse", 60, call="1", outcome="blocked", exit_code=2)
    story.record("1")
    assert (story.seconds, story.titles) == ({"types.sh": [60]}, ["types.sh is slow: ~1m00s"])
    story.ran("types.sh", "PostToolUse", source="log", call="1", duration_ms=59_000, outcome="blocked")
    assert (story.seconds, story.titles) == ({"types.sh": [59]}, ["types.sh is slow: 59s"])


def test_a_hook_whose_record_has_no_time_stays_a_candidate():
    story = Story(PostToolUse=["types.sh", "format.sh"])
    story.start("1")
    story.finish("1")
    story.ran("types.sh", "PostToolUse", 60, call="1", outcome="blocked", exit_code=2)
    story.record("1")
    assert story.titles == ["types.sh or format.sh is slow: ~1m00s"]
    assert alerts(story.session, AlertSettings(mute=("types.sh", "format.sh"))) == []


def test_calls_of_one_batch_that_run_in_turn_are_each_timed_also_in_auto_mode():
    story = Story(PreToolUse=["before.sh"], PostToolUse=["after.sh"])
    for call, seconds in (("1", 2), ("2", 3)):
        story.start(call, screened=True)
        assert story.timer is None
        story.finish(call, 20)
        assert story.timer == "after.sh"
        story.record(call, seconds)
    assert (story.seconds, story.timer) == ({"after.sh": [2, 3]}, None)


@pytest.mark.parametrize(("asked_by", "expected"), [("Bash", {"before.sh": [2]}), ("", {})])
def test_hooks_end_at_the_permission_request_but_not_at_its_reminder(asked_by, expected):
    story = Story(PreToolUse=["before.sh"])
    story.start("1", "write")
    assert story.timer == "before.sh"
    story.tell(events.PermissionAsked, 2, name=asked_by)
    assert story.timer is None
    story.finish("1", 300)
    story.record("1")
    assert story.seconds == expected


def test_a_long_command_is_never_shown_as_a_running_hook():
    story = Story(PreToolUse=["quick.sh", "slow.sh"])
    story.start("1")
    assert story.timer is None
    story.finish("1")
    story.record("1")
    story.ran("quick.sh", "PreToolUse", 1, source="log", duration_ms=1)  # before our own has told of the call
    story.start("2")
    assert story.timer == "slow.sh"
    story.tell(events.ToolApproved, 3, call="2")
    assert story.timer is None


@pytest.mark.parametrize("cause", ["queued", "compaction"])
def test_a_prompt_that_waits_for_something_else_blames_no_hook(cause):
    story = Story(UserPromptSubmit=["rules.sh"])
    story.tell(events.HooksPassed, 2, event="UserPromptSubmit")
    story.tell(events.HooksPassed, 9, event="UserPromptSubmit")
    if cause == "queued":
        story.tell(events.PromptSubmitted)
    else:
        story.next_turn()
        assert story.timer == "rules.sh"
        story.tell(events.Compacted, 30)
    assert story.timer is None
    story.tell(events.HooksPassed, 30, event="UserPromptSubmit")
    assert story.seconds == {"rules.sh": [2]}


def test_a_prompt_refused_before_our_own_hook_told_of_it_is_over():
    story = Story(UserPromptSubmit=["veto.sh", "quiet.sh"])
    story.tell(events.TurnEnded)
    story.ran("veto.sh", "UserPromptSubmit", 5, outcome="blocked", exit_code=2)
    story.tell(events.HooksPassed, event="UserPromptSubmit")
    story.tell(events.TurnEnded, outcome="refused", from_transcript=True)
    story.tell(events.PromptSubmitted, 0.05)
    assert (story.session.status, story.timer, story.titles) == ("interrupted", None, [])


def test_an_alarm_goes_when_its_command_is_corrected():
    story = Story(PreToolUse=["scna.sh"])
    story.ran("scna.sh", "PreToolUse", outcome="cannot_start", exit_code=127)
    story.next_turn()
    assert story.titles == ["scna.sh can't start (127)"]
    story.configure(PreToolUse=["scan.sh"])
    assert story.titles == []


def test_unsigned_text_goes_to_a_group_whose_alarm_clears_after_a_quiet_turn():
    story = Story("codex", PostToolUse=["a.sh", "b.sh"], PreToolUse=["c.sh"])
    for call, chars in (("1", 9500), ("2", 0)):
        story.start(call)
        story.finish(call)
        if chars:
            story.ran("", "", injected_chars=chars)
        story.record(call)
        assert story.titles == ["a.sh or b.sh wrote 9.5k chars, near the limit"] * bool(chars)
        story.next_turn()


def test_what_our_own_hooks_said_is_not_put_down_to_the_users():
    story = Story("codex", PostToolUse=["a.sh"])
    story.start("1")
    story.finish("1")
    story.ran(
        "lint-changed", "PostToolUse", source="self", outcome="blocked", injected_chars=700, duration_ms=1
    )
    story.ran("", "", injected_chars=700)
    assert list(story.seconds) == ["lint-changed"]


def test_blocking_stop_twice_a_turn_is_no_loop():
    story = Story("codex", Stop=["nag.sh"])
    for _ in range(3):
        for attempt in range(3):
            story.tell(events.TurnEnded, 3, continuing=attempt > 0)
            if attempt < 2:
                story.ran("", "Stop", outcome="blocked", injected_chars=5)
            assert story.titles == []
        story.tell(events.PromptSubmitted)


def test_gemini_s_log_tells_hooks_with_one_first_word_apart_by_their_order():
    story = Story("gemini", BeforeAgent=["python3 a.py", "A=1 '/my bin/python3' b.py"])
    for _ in range(2):
        story.now += 9
        for ms in (1000, 8000):
            story.ran("python3", "BeforeAgent", source="log", duration_ms=ms)
    assert story.seconds == {"a.py": [1, 1], "b.py": [8, 8]}
    assert hook_totals.timing_caveat(story.session) == ""


@pytest.mark.parametrize(("agent", "event"), [("codex", "UserPromptSubmit"), ("gemini", "BeforeAgent")])
def test_a_missing_script_is_pinned_where_the_client_keeps_quiet_until_it_is_back(agent, event, project):
    started_in = project / "packages" / "api"
    settings = configure(agent, started_in, **{event: group("./scan.sh")})
    prompt = {"session_id": "s", "hook_event_name": event, "prompt": "go"}
    spool(prompt | {"cwd": str(started_in)}, agent)
    [alert] = [alert for alert in report_of("s")["alerts"] if alert["kind"] == "hook_cannot_start"]
    assert str(settings) in alert["text"]
    assert f"{started_in}/scan.sh does not exist" in alert["text"]
    write(started_in / "scan.sh", "#!/bin/sh\n", 0o755)
    spool(prompt | {"cwd": str(project)}, agent)
    assert "hook_cannot_start" not in alert_kinds("s")
