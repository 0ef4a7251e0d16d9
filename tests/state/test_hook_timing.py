import json
import time

import pytest

from hud.history.store import History
from hud.history.turn_time import TurnTimer
from hud.state.spans import Span, split
from tests.sessions import alert_kinds, report_of

DEAD = {"kind": "hook_non_blocking_error", "exitCode": 127, "stderr": "sh: 1: scan.sh: not found"}


def timings():
    return {h["command"]: (h["runs"], h["max_ms"], h["estimated"]) for h in report_of()["hooks"]}


def adding(characters, **more):
    added = {"hookEventName": "PostToolUse", "additionalContext": "x" * characters}
    return {"event": "PostToolUse", "stdout": json.dumps({"hookSpecificOutput": added, **more})}


def test_a_gap_names_the_only_hook_that_can_explain_it(claude):
    claude.configure(PreToolUse=["before.sh"], PostToolUse=["after.sh"])
    claude.prompt()
    claude.call(before=0.5, after=6)
    assert timings() == {"before.sh": (1, 500, True), "after.sh": (1, 6001, True)}
    assert alert_kinds() == ["hook_slow"]
    assert alert_kinds(slow_seconds=7) == alert_kinds(mute=("AFTER.sh",)) == []


def test_several_candidates_form_a_group(claude):
    claude.configure(PreToolUse=["a.sh", "b.sh"])
    claude.prompt()
    claude.call(before=0.5)
    assert timings() == {"a.sh or b.sh": (1, 500, True)}


def test_a_later_measurement_replaces_the_estimate(claude):
    claude.configure(PreToolUse=["a.sh", "b.sh"])
    claude.prompt()
    call = claude.call(before=0.5)
    assert timings()
    claude.hook_ran("a.sh", call=call["tool_use_id"], durationMs=490, stdout="done")
    assert timings() == {"a.sh": (1, 490, False)}
    with History() as history:
        assert [(cost.command, cost.total_ms) for cost in history.hook_costs(0)] == [("a.sh", 490)]


@pytest.mark.parametrize("confounder", ["permission", "parallel", "auto mode"])
def test_a_confounded_gap_blames_no_hook(claude, confounder):
    claude.configure(PreToolUse=["before.sh"])
    claude.prompt()
    call = claude.start(
        command="make", extra={"permission_mode": "auto"} if confounder == "auto mode" else {}
    )
    if confounder == "permission":
        claude.send("PermissionRequest", tool_name="Bash", tool_input={"command": "make"})
    if confounder == "parallel":
        claude.start(command="ls")
    claude.finish(call, before=30)
    assert (timings(), alert_kinds()) == ({}, [])


def test_a_dead_hook_is_pinned_with_its_file_until_it_recovers(claude):
    settings = claude.configure(PreToolUse=["scan.sh"])
    claude.prompt()
    for _ in range(3):
        claude.hook_ran("scan.sh", call=claude.call()["tool_use_id"], **DEAD)
    (alert,) = report_of()["alerts"]
    assert alert["kind"] == "hook_cannot_start"
    assert all(part in alert["text"] for part in ("scan.sh", str(settings), "(127) ×3"))
    claude.send("Stop")
    claude.prompt()
    claude.call()  # a hook that works leaves no record
    claude.send("Stop")
    assert alert_kinds() == []


@pytest.mark.parametrize(
    ("run", "kinds"),
    [
        (adding(9000), []),
        (adding(10_000), ["hook_output_near_limit"]),
        (adding(10_001), ["hook_output_truncated"]),
        ({"stdout": 'Loading\n{"decision": "block"}'}, ["hook_json_voided"]),
        ({"kind": "hook_non_blocking_error", "exitCode": 1}, ["hook_failing"]),
        ({"kind": "hook_cancelled", "timedOut": True, "exitCode": None}, ["hook_timed_out"]),
        ({"kind": "hook_cancelled", "exitCode": None}, []),
        ({"kind": "hook_blocking_error", "blockingError": {"command": "h.sh", "blockingError": "no"}}, []),
    ],
)
def test_each_fault_has_its_alarm_and_a_good_run_clears_it(claude, run, kinds):
    claude.prompt()
    claude.hook_ran("h.sh", **run)
    assert alert_kinds() == kinds
    claude.hook_ran("h.sh", event=run.get("event", "PreToolUse"), stdout="{}")
    assert alert_kinds() == []


def test_a_stop_hook_that_blocks_again_and_again(claude):
    claude.prompt()
    for attempt in range(3):
        assert alert_kinds() == []
        claude.send("Stop", stop_hook_active=attempt > 0)
        blocked = {"command": "stop.sh", "blockingError": "go on"}
        claude.hook_ran("", "hook_blocking_error", "Stop", f"stop-{attempt}", blockingError=blocked)
        infos = [{"command": "stop.sh", "durationMs": 10}]
        claude.record(
            type="system", subtype="stop_hook_summary", hookInfos=infos, toolUseID=f"stop-{attempt}"
        )
    assert (alert_kinds(), timings()) == (["hook_stop_loop"], {"stop.sh": (3, 10, False)})


def test_suppressed_output_keeps_its_size_and_not_its_text(claude):
    claude.prompt()
    claude.hook_ran("h.sh", **adding(500, suppressOutput=True))
    assert report_of()["hooks"][0]["injected_chars"] == 500
    with History() as history:
        assert "xxx" not in repr(list(history.events(claude.session)))


def test_overlaps_count_once():
    spans = [
        Span("tools", 0, 4),
        Span("tools", 2, 6),
        Span("hooks", 5, 7),
        Span("hooks", 5, 6),
        Span("waiting", 6.5, 8),
    ]
    assert split(0, 10, spans)[:4] == (5, 1.5, 1.5, 2)


def test_a_long_turn_is_split_the_same_in_pages(claude):
    claude.configure(PreToolUse=["before.sh"])
    claude.now -= 1000
    claude.prompt()
    for _ in range(450):
        claude.call(before=0.2, runs=0.5)
    claude.send("Stop", after=10)
    report_of()
    with History() as history:
        session, timer = history.find(None), TurnTimer(history)
        first, again = (timer.split(session, session.turn, time.time()) for _ in range(2))
    assert first == again
    assert first[:4] == pytest.approx((225, 90, 0, 10.9), abs=0.01)
    assert first.estimated == {"hooks"}


def test_a_hook_that_ran_before_our_first_event_is_traced_to_its_file(claude):
    settings = claude.configure(SessionStart=["~/rules.sh"])
    claude.hook_ran("~/rules.sh", event="SessionStart", stdout="x" * 9500)
    claude.send("SessionStart", source="startup")
    assert [str(settings) in alert["text"] for alert in report_of()["alerts"] if "9.5k" in alert["text"]] == [
        True
    ]
