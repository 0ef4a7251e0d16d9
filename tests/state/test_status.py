import subprocess

import pytest

from hud.base import spool
from hud.history.store import History
from hud.state import context
from tests.sessions import Claude, alert_kinds, report_of


def session():
    report_of()
    with History() as history:
        return history.find(None)


def statuses():
    return [tool["status"] for tool in report_of()["tools"]]


def test_a_turn_from_prompt_to_stop(claude):
    claude.send("SessionStart")
    assert session().status == "idle"
    claude.prompt()
    call = claude.start(command="make")
    assert (session().status, statuses()) == ("working", ["running"])
    claude.send("PermissionRequest", tool_name="Bash", tool_input={"command": "make"})
    assert session().status == "waiting"
    claude.record(type="call-started", toolUseId=call["tool_use_id"])
    assert session().status == "working"
    claude.finish(call)
    claude.send("Stop")
    assert (session().status, session().branch, statuses()) == ("idle", "main", ["ok"])


def test_esc_known_only_from_the_transcript_stops_the_timer(claude):
    claude.prompt()
    claude.start(command="sleep 20")
    claude.record(
        type="user", message={"content": [{"type": "text", "text": "[Request interrupted by user]"}]}
    )
    assert (session().status, statuses()) == ("interrupted", ["interrupted"])


def test_late_news_of_an_interruption_leaves_the_next_turn_alone(claude):
    claude.prompt()
    claude.prompt()
    claude.start(command="make")
    claude.record(type="user", promptId="turn-1", message={"content": "[Request interrupted by user]"})
    assert (session().status, statuses()) == ("working", ["running"])


def test_only_the_stopped_subagent_stops(claude):
    claude.prompt()
    for name in "AB":
        claude.send("SubagentStart", agent_id=name, agent_type="Explore")
        claude.start(command=name, extra={"agent_id": name})
    claude.send("SubagentStop", agent_id="B", agent_type="Explore")
    claude.send("Stop")
    assert (list(session().running), statuses()) == (["A"], ["running", "unknown"])


def test_a_blocked_stop_reopens_its_turn(claude):
    claude.prompt()
    claude.send("Stop")
    claude.start(command="make")
    assert (session().status, session().turn.number) == ("working", 1)


def test_a_killed_agent_ends_its_session(project):
    with subprocess.Popen(["sleep", "60"]) as agent:
        claude = Claude(project, pid=agent.pid)
        claude.prompt()
        claude.start(command="make")
        assert session().status == "working"
        agent.kill()
    assert (session().status, statuses()) == ("ended", ["unknown"])


@pytest.mark.parametrize(
    ("used", "window", "limit", "percent"),
    [
        (31_000, 1_000_000, 400_000, 8),
        (31_000, 200_000, 400_000, 16),
        (31_000, 1_000_000, 0, None),
        (671_000, None, 0, None),
    ],
)
def test_context_use_is_never_guessed(claude, used, window, limit, percent):
    claude.prompt()
    spool.report("claude", claude.session, {"type": "FactsLearned", "window": window, "limit": limit})
    claude.used("message", used)
    assert (session().context, context.percent(session())) == (used, percent)


def test_rows_of_one_message_count_once(claude):
    claude.prompt()
    for _ in range(3):
        claude.used("message", 100)
        assert report_of()["tokens"]["input"] == 100


def test_a_nearly_full_context_is_pinned_until_it_is_compacted(claude):
    claude.send("Stop", context_window={"context_window_size": 1000})
    claude.used("message", 950)
    assert alert_kinds() == ["context_nearly_full"]
    claude.record(type="system", subtype="compact_boundary")
    assert (alert_kinds(), session().context) == ([], None)


def test_a_call_that_keeps_failing_is_pinned_until_it_passes(claude):
    claude.prompt()
    for _ in range(3):
        assert alert_kinds() == []
        claude.call("git diff")
        claude.call("make test", failed=True)
    assert alert_kinds() == ["call_keeps_failing"]
    claude.call("make test")
    assert alert_kinds() == []


def test_ten_sessions_never_mix(project):
    agents = [Claude(project, f"session-{number}") for number in range(10)]
    calls = [agent.start(command=agent.session) for agent in agents]
    for agent, call in zip(agents, calls, strict=True):
        agent.finish(call)
    for agent in agents:
        assert [tool["summary"] for tool in report_of(agent.session)["tools"]] == [agent.session]


def test_a_blocked_stop_is_work_until_the_next_stop(claude):
    def block():
        refusal = {"command": "gate.sh", "blockingError": "Run the tests first."}
        claude.hook_ran("gate.sh", "hook_blocking_error", "Stop", blockingError=refusal)

    claude.prompt()
    claude.send("Stop")
    block()
    assert report_of()["status"] == "working"
    claude.send("Stop", stop_hook_active=True)
    assert report_of()["status"] == "idle"
    claude.now -= 1  # the record of a block that the last stop has overtaken
    block()
    assert report_of()["status"] == "idle"


def test_a_stop_hook_that_halts_leaves_the_agent_idle(claude):
    claude.prompt()
    claude.send("Stop")
    claude.hook_ran("halt.sh", event="Stop", stdout='{"continue": false}')
    assert report_of()["status"] == "idle"


@pytest.mark.parametrize(("asked_about", "expected"), [("make", "waiting"), ("make clean", "working")])
def test_a_question_that_overtakes_its_call_is_still_asked(claude, asked_about, expected):
    claude.prompt()
    claude.send("PermissionRequest", tool_name="Bash", tool_input={"command": asked_about})
    call = claude.start(command="make")
    assert session().status == expected
    claude.record(type="call-started", toolUseId=call["tool_use_id"])
    assert session().status == "working"


def test_a_result_that_overtakes_its_call_ends_it(claude):
    claude.prompt()
    call = {"tool_name": "Bash", "tool_input": {"command": "true"}, "tool_use_id": "quick"}
    claude.send("PostToolUse", **call, tool_response="", duration_ms=2)
    claude.send("PreToolUse", **call)
    [tool] = report_of()["tools"]
    assert (tool["status"], tool["summary"], tool["duration_ms"]) == ("ok", "true", 2)
    assert (session().open_calls, session().running_hooks) == ([], {})
