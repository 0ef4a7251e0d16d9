"""Hook times, timers and alarms while work is parallel, broken off, or goes on in another process."""

import pytest

from hud import events
from hud.state import reducer
from hud.state.alerts import AlertSettings, about_hooks
from hud.state.attribution import hook_totals
from hud.state.changes import RowChanges
from hud.state.model import Session


class Story:
    """One session's events, a second apart unless told."""

    def __init__(self, agent="claude", **hooks):
        self.session = Session("id", agent, started_at=1000)
        self.changes = RowChanges()
        self.now = 1000
        self.calls = 0
        configured = [events.ConfiguredHook(event, command, "settings") for event, command in hooks.items()]
        self.tell(events.FactsLearned, pid=1)
        self.tell(events.HooksConfigured, hooks=tuple(configured))

    def tell(self, kind, /, after=1, **fields):
        self.now += after
        reducer.apply(self.session, self.changes, kind(**{"at": self.now, **fields}))

    def prompt(self, **fields):
        self.tell(events.PromptSubmitted, text=f"at {self.now}", **fields)

    def respond(self, **fields):
        self.tell(events.TokensUsed, key=str(self.now), **fields)

    def stop(self):
        self.respond()
        self.tell(events.TurnEnded)

    def start(self, name="Bash", kind="shell", **fields):
        self.calls += 1
        call = {"call": f"call-{self.calls}", "name": name, "kind": kind, **fields}
        self.tell(events.ToolStarted, **call)
        return call

    def finish(self, call, hooks_after=0.01, **fields):
        self.tell(events.ToolFinished, after=0.01, status="ok", duration_ms=5, **call, **fields)
        self.tell(events.ToolDelivered, after=hooks_after, status="ok", batch=1, **call, **fields)
        self.tell(events.ToolDelivered, after=0.01, status="ok", from_transcript=True, **call, **fields)

    def launch_subagent(self):
        call = self.start("Agent", "agent")
        self.tell(events.SubagentStarted, after=0.001, id="helper", call=call["call"])
        self.finish(call, task="helper", spawned="helper")

    def fail(self, event, **fields):
        run = {"command": "h.sh", "source": "transcript", "outcome": "cannot_start", "exit_code": 127}
        self.tell(events.HookRan, after=0.001, event=event, duration_ms=1, **run, **fields)

    @property
    def state(self):
        return self.session.status, self.session.phase

    @property
    def alarms(self):
        return [alert.kind for alert in about_hooks.of_runs(self.session, AlertSettings())]

    @property
    def estimates(self):
        runs = (run for hook in self.session.hooks.values() for run in hook.recent)
        return [(run.event, round(run.duration_ms)) for run in runs if run.estimated]


STOP_HOOKS = ("working", "stop_hooks")
DONE = ("idle", "unseen")


def test_the_session_works_until_its_stop_hooks_have_passed():
    story = Story(Stop="h.sh")
    story.prompt()
    story.launch_subagent()
    story.stop()
    story.respond(subagent="helper")
    story.finish(story.start(subagent="helper"))
    story.tell(events.SubagentStopped, id="helper")
    assert story.state == STOP_HOOKS
    story.tell(events.HooksPassed, event="Stop")
    assert (story.state, story.estimates) == (DONE, [])


def test_stop_hooks_are_not_awaited_where_nothing_would_tell_of_their_end():
    story = Story(Stop="h.sh")
    story.prompt()
    story.tell(events.TurnEnded)
    assert story.state == DONE


def test_stop_hooks_may_be_over_before_ours_has_told_of_the_stop():
    story = Story(Stop="h.sh")
    story.prompt()
    story.respond()
    story.tell(events.HooksPassed, event="Stop")
    story.tell(events.TurnEnded)
    assert story.state == DONE


def test_the_end_of_stop_hooks_is_no_promise_to_tell_that_of_prompt_hooks():
    story = Story(UserPromptSubmit="h.sh")
    story.prompt()
    story.stop()
    story.tell(events.HooksPassed, event="Stop")
    story.prompt()
    assert story.session.running_hooks == {}


@pytest.mark.parametrize(
    ("kind", "fields"),
    [
        (events.HooksPassed, {"event": "Stop"}),
        (events.StatusSeen, {"status": "idle"}),
        (events.TurnEnded, {"outcome": "interrupted", "from_transcript": True}),
        (events.HookRan, {"command": "test-project", "event": "Stop", "source": "log", "call": "stop-1"}),
    ],
)
@pytest.mark.parametrize("configured", [{}, {"PreToolUse": "h.sh"}])
def test_a_killed_stop_hook_of_ours_does_not_stick(kind, fields, configured):
    story = Story(**configured)
    story.prompt()
    story.stop()
    story.tell(events.HookStarted, command="test-project", event="Stop")
    assert story.state == STOP_HOOKS
    story.tell(kind, **fields)
    assert story.session.status != "working"


def test_a_subagents_work_does_not_end_the_wait_for_prompt_hooks():
    story = Story(UserPromptSubmit="h.sh")
    story.prompt()
    story.launch_subagent()
    story.stop()
    story.prompt()
    story.respond(subagent="helper")
    story.start(subagent="helper")
    story.tell(events.HooksPassed, event="UserPromptSubmit")
    assert story.estimates == [("UserPromptSubmit", 3000)]


def test_a_compaction_after_a_prompt_is_no_hooks_time():
    story = Story(UserPromptSubmit="h.sh")
    story.prompt()
    story.tell(events.CompactionStarted)
    story.tell(events.HooksPassed, after=30, event="UserPromptSubmit")
    assert story.estimates == []


def test_a_background_command_neither_makes_up_estimates_nor_hides_them():
    story = Story(PostToolUse="h.sh", PostToolUseFailure="failure.sh")
    story.prompt()
    server = story.start()
    story.finish(server, task="server")
    story.finish(story.start(), hooks_after=2)
    assert story.session.running_hooks == {}
    story.tell(events.WorkEnded, after=60, id="server", status="failed")
    story.tell(events.ToolDelivered, status="failed", from_transcript=True, **server)
    story.stop()
    assert story.estimates == [("PostToolUse", 2000)]


def test_a_subagents_hooks_belong_to_its_turn_and_its_context():
    story = Story(PostToolUse="h.sh")
    story.prompt()
    story.launch_subagent()
    story.stop()
    story.prompt()
    call = story.start(subagent="helper")
    story.tell(events.HookRan, command="h.sh", event="PostToolUse", call=call["call"], injected_chars=500)
    [hook] = story.session.hooks.values()
    assert (hook.recent[-1].turn, hook_totals.chars_in_context(story.session, hook)) == (1, 0)


def test_only_text_since_the_compaction_is_in_the_context():
    story = Story()
    for runs in (50, 40):
        story.tell(events.Compacted)
        for _ in range(runs):
            story.tell(events.HookRan, after=3, command="h.sh", event="PostToolUse", injected_chars=10)
    [hook] = story.session.hooks.values()
    assert hook_totals.chars_in_context(story.session, hook) == 400


def test_a_subagent_that_dies_in_a_call_leaves_no_timer():
    story = Story(PostToolUse="h.sh")
    story.prompt()
    story.launch_subagent()
    story.tell(events.ToolFinished, status="ok", **story.start(subagent="helper"))
    assert story.session.running_hooks
    story.tell(events.WorkEnded, id="helper", status="interrupted")
    assert story.session.running_hooks == {}


def test_taking_up_earlier_turns_clears_no_alarm():
    story = Story(UserPromptSubmit="h.sh")
    story.prompt()
    story.launch_subagent()
    story.stop()
    story.prompt()
    story.finish(story.start(), task="server")
    story.stop()
    story.prompt(by_machine=True, reports="helper")
    story.fail("UserPromptSubmit")
    story.stop()
    story.prompt(by_machine=True, reports="server")
    story.stop()
    assert story.alarms == ["hook_cannot_start"]
    story.prompt()
    story.stop()
    assert story.alarms == []


@pytest.mark.parametrize("how", ["refused", "stopped", "stopped in its hooks", "killed"])
def test_a_call_whose_hook_records_are_discarded_clears_no_alarm(how):
    story = Story(PreToolUse="h.sh")
    story.prompt()
    first = story.start()
    story.fail("PreToolUse", call=first["call"])
    story.finish(first)
    story.stop()
    story.prompt()
    call = story.start()
    if how == "refused":
        story.tell(events.PermissionAsked, name="Bash")
    elif how != "stopped":
        story.tell(
            events.ToolFinished, status="ok" if how == "killed" else "interrupted", duration_ms=5, **call
        )
    if how == "killed":
        story.tell(events.SessionEnded)
    else:
        story.tell(
            events.ToolDelivered, call=call["call"], status="interrupted", by_user=True, from_transcript=True
        )
        story.tell(events.TurnEnded, outcome="refused")
    assert (story.alarms, story.estimates) == (["hook_cannot_start"], [])


def test_an_interrupted_turn_ran_no_stop_hook():
    story = Story("gemini", AfterAgent="h.sh")
    story.prompt()
    story.stop()
    story.fail("AfterAgent")
    story.prompt()
    story.tell(events.TurnEnded, outcome="interrupted")
    story.prompt()
    story.stop()
    assert story.alarms == ["hook_cannot_start"]
    story.prompt()
    story.stop()
    assert story.alarms == []


@pytest.mark.parametrize(
    ("kind", "fields"), [(events.SessionStarted, {"source": "resume"}), (events.FactsLearned, {"pid": 2})]
)
def test_the_timing_log_counts_only_for_the_process_that_wrote_it(kind, fields):
    story = Story(PostToolUse="h.sh")
    logged = {"command": "other.sh", "event": "Stop", "source": "log", "duration_ms": 5}
    story.prompt()
    story.stop()
    story.tell(events.HookRan, **logged)
    assert hook_totals.timing_caveat(story.session) == ""
    story.tell(kind, **fields)
    story.tell(events.HookRan, at=story.now - 0.5, **logged)  # the last lines of the old log
    story.prompt()
    story.finish(story.start(), hooks_after=1.3)
    assert story.estimates == [("PostToolUse", 1300)]
    assert hook_totals.timing_caveat(story.session)

    story.tell(events.SessionStarted, source="resume")
    story.tell(events.HookRan, **logged)
    assert hook_totals.timing_caveat(story.session)  # for the part in between


def statuses_after_a_refusal(story, at):
    refusal = {"event": "PreToolUse", "source": "transcript", "outcome": "blocked"}
    story.tell(events.HookRan, after=0.01, at=at, **refusal)
    return [story.changes.call(id).status for id in story.session.recent_calls]


def test_a_refusal_that_is_read_late_is_not_the_next_calls():
    story = Story("codex")
    story.prompt()
    story.start()
    refused_at = story.now + 0.1
    story.start()
    assert statuses_after_a_refusal(story, refused_at) == ["denied", "running"]


def test_the_record_of_the_guards_refusal_is_not_that_of_a_call_beside_it():
    story = Story("codex")
    story.prompt()
    story.start()
    refused = story.start()
    story.tell(events.GuardDecided, after=0.1, call=refused["call"])
    assert statuses_after_a_refusal(story, story.now + 0.01) == ["running", "denied"]
