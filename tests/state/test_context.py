"""The context against its limit, tokens, cost and rate limits."""

import json
import subprocess
import time

import pytest

from hud import events
from hud.feed.ingest import ingest_pending
from hud.state import context, reducer, usage
from hud.state.changes import RowChanges
from hud.state.model import Session
from tests.sessions import Claude, alert_kinds, report_of

DEFAULT_NOTICE = "This session is on auto, which now autocompacts near 400k tokens instead of 1m."
RAISED_NOTICE = "Raised this conversation's auto-compact window from 400k to 793k tokens"
SIZE = "CLAUDE_CODE_AUTO_COMPACT_WINDOW"
EARLY = "CLAUDE_AUTOCOMPACT_PCT_OVERRIDE"


def reduced(*told):
    session = Session("one", "claude", 0)
    changes = RowChanges()
    for event in told:
        reducer.apply(session, changes, event)
    return session, changes


def gauge():
    tokens = report_of()["tokens"]
    return tokens["limit"], tokens["percent"]


def totals(session=None):
    tokens = report_of(session)["tokens"]
    return tokens["input"], tokens["output"]


def stop(claude, window=1_000_000, **fields):
    claude.send("Stop", context_window={"context_window_size": window}, **fields)


def notice(claude, text):
    claude.now += 1
    claude.record(type="system", subtype="informational", tag="auto_compact_window", content=text)


def command_output(claude, text):
    claude.now += 1
    claude.record(type="user", message={"content": f"<local-command-stdout>{text}</local-command-stdout>"})


def response(id, tokens, **more):
    return {
        "type": "assistant",
        "message": {"id": id, "usage": {"input_tokens": tokens, "output_tokens": 5}},
    } | more


@pytest.fixture
def started_with(project):
    """A session whose process has exactly these variables and arguments."""
    processes = []

    def start(variables, *arguments):
        process = subprocess.Popen(
            ["/bin/sh", "-c", "echo; read line", *arguments],
            env=variables,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        processes.append(process)
        process.stdout.readline()
        claude = Claude(project, pid=process.pid)
        claude.send("SessionStart", source="startup", model="big-model[1m]")
        claude.prompt()
        return claude

    yield start
    for process in processes:
        process.communicate()


def test_the_share_is_of_the_limit_and_unknown_without_it(started_with):
    claude = started_with({})
    claude.used("first", 360_000)
    stop(claude)
    assert gauge() == (None, None)
    notice(claude, DEFAULT_NOTICE)
    assert gauge() == (400_000, 90)
    assert [alert["kind"] for alert in report_of()["alerts"]] == ["context_nearly_full"]


def test_a_raised_limit_holds_until_the_context_is_too_small_for_it(started_with):
    claude = started_with({})
    notice(claude, RAISED_NOTICE)
    claude.used("first", 390_000)
    assert (gauge(), alert_kinds()) == ((793_000, 49), [])
    claude.now += 1
    claude.used("second", 40_000)
    assert gauge() == (400_000, 10)


@pytest.mark.parametrize(
    ("text", "limit"),
    [
        ("Auto-compact window for Opus 5.6 set to 1m tokens", 1_000_000),
        ("Auto-compact window for Opus 5.6 set to auto (300k tokens)", 300_000),
        ("Auto-compact window set to 150k tokens", 150_000),
        ("Auto-compact window set to 600k tokens (capped to model limit of 200k)", None),
        ("Auto-compact window set to 600k tokens, but a higher-priority override is active", None),
        ("Set model to `Sonnet 5.6`", None),
        ("Total cost: $1", 400_000),
    ],
)
def test_it_follows_the_users_commands(started_with, text, limit):
    claude = started_with({})
    notice(claude, DEFAULT_NOTICE)
    command_output(claude, text)
    assert gauge()[0] == limit


def test_a_notice_in_other_words_makes_the_limit_unknown_and_a_prompt_is_no_notice(started_with):
    claude = started_with({})
    claude.record(type="user", message={"content": f'"auto_compact_window" {DEFAULT_NOTICE}'})
    assert gauge()[0] is None
    notice(claude, DEFAULT_NOTICE)
    notice(claude, "The window has moved")
    assert gauge()[0] is None


@pytest.mark.parametrize(
    ("variables", "settings", "window", "limit"),
    [
        ({}, {}, 200_000, 200_000),
        ({}, {}, 1_000_000, None),
        ({SIZE: "300000"}, {"autoCompactWindow": 600_000}, 1_000_000, 300_000),
        ({SIZE: "300000"}, {}, 200_000, 200_000),
        ({SIZE: "5"}, {}, 1_000_000, 100_000),
        ({SIZE: "lots", EARLY: "nan"}, {"autoCompactWindow": "lots"}, 1_000_000, None),
        ({}, {"env": {SIZE: "300000"}}, 1_000_000, 300_000),
        ({}, {"autoCompactWindow": 600_000}, 1_000_000, 600_000),
        ({}, {"autoCompactWindow": 1.5e5}, 200_000, 150_000),
        ({}, {"modelSettings": {"big-model": {"autoCompactWindow": 300_000}}}, 1_000_000, 300_000),
        ({}, {"modelSettings": {"another": {"autoCompactWindow": 300_000}}}, 1_000_000, None),
        ({EARLY: "50"}, {}, 1_000_000, 490_000),
        ({EARLY: "50", SIZE: "300000"}, {}, 1_000_000, 140_000),
        ({"DISABLE_AUTO_COMPACT": "1", SIZE: "300000"}, {}, 1_000_000, 1_000_000),
        ({}, {"autoCompactEnabled": False}, 1_000_000, 1_000_000),
    ],
)
def test_variables_and_settings_settle_the_limit(started_with, variables, settings, window, limit):
    claude = started_with(variables)
    claude.configure().write_text(json.dumps(settings))
    stop(claude, window)
    assert gauge()[0] == limit


@pytest.mark.parametrize(
    ("arguments", "limit"),
    [(["--settings", "mine.json"], 150_000), (["--settings={}"], None), (["--autocompact", "100k"], None)],
)
def test_arguments_overrule_the_settings(started_with, project, arguments, limit):
    (project / "mine.json").write_text('{"autoCompactWindow": 150000}')
    stop(started_with({}, *arguments), 200_000)
    assert gauge()[0] == limit


def test_a_change_of_window_moves_the_limit(started_with):
    claude = started_with({})
    notice(claude, DEFAULT_NOTICE)
    stop(claude)
    stop(claude, 200_000)
    assert gauge()[0] == 200_000
    stop(claude)
    assert gauge()[0] is None


@pytest.mark.parametrize(
    ("facts", "tokens", "level", "title"),
    [
        ({"limit": 400_000, "compacts_at": 367_000}, 360_000, 90, "context is 90% full"),
        ({"limit": 400_000, "compacts_at": 367_000}, 300_000, 90, ""),
        ({"limit": 400_000, "compacts_at": 367_000}, 200_000, 50, "context is 50% full"),
        ({"limit": 400_000, "compacts_at": 367_000}, 399_000, 101, ""),
        (
            {"limit": 200_000, "compacts_at": 167_000},
            160_000,
            90,
            "context is 80% full, and may be compacted soon",
        ),
        ({"limit": 400_000, "window": 200_000}, 180_000, 90, "context is 90% full"),
        ({"window": 200_000}, 160_000, 90, "context fills 80% of the window"),
        ({"window": 200_000}, 150_000, 90, ""),
        ({"window": 200_000}, 300_000, 90, ""),
        ({}, 900_000, 90, ""),
    ],
)
def test_the_warning_comes_before_the_compaction(facts, tokens, level, title):
    assert context.warning(Session("one", "claude", 0, context=tokens, **facts), level) == title


def test_late_news_does_not_bring_back_an_older_size():
    older = events.TokensUsed(at=1, key="older", input=90, context=90, model="old")
    newer = events.TokensUsed(at=3, key="newer", input=20, context=20, model="new")
    compacted = events.Compacted(at=2)
    session, _ = reduced(newer, compacted, older)
    assert (session.context, session.model, session.compacted_at, session.input_tokens) == (20, "new", 2, 110)
    assert reduced(compacted, older)[0].context is None
    assert reduced(older, events.Compacted(at=2, context=7))[0].context == 7


def test_a_subagents_context_is_its_own():
    session, changes = reduced(
        events.TokensUsed(at=1, key="main", input=20, context=20),
        events.SubagentStarted(at=2, id="helper"),
        events.Compacted(at=3, subagent="helper"),
        events.TokensUsed(at=4, key="its", input=90, context=90, subagent="helper"),
    )
    assert (session.context, session.compacted_at, session.running["helper"].context) == (20, 0, 90)
    assert [each.context for each in changes.responses.values()] == [20, None]


def test_iterations_count_in_full_and_the_last_is_the_context(claude):
    iterations = [
        {"type": "message", "input_tokens": 90_000, "output_tokens": 10},
        {"type": "advisor_message", "model": "advisor", "input_tokens": 50_000, "output_tokens": 300},
        {"type": "message", "input_tokens": 1000, "cache_read_input_tokens": 90_000, "output_tokens": 20},
    ]
    whole = {"input_tokens": 91_000, "cache_read_input_tokens": 90_000, "output_tokens": 30}
    claude.prompt()
    claude.used("message", 90_000)
    for _ in range(2):
        message = {"id": "message", "model": "some-model", "usage": whole | {"iterations": iterations}}
        claude.record(type="assistant", message=message)
    stop(claude, 200_000)
    report = report_of()
    assert (report["tokens"]["context"], report["model"], report["alerts"]) == (91_000, "some-model", [])
    assert totals() == (231_000, 330)


def test_subagents_that_ran_before_the_install_count_once(claude):
    folder = claude.transcript.with_suffix("") / "subagents"
    request = {"type": "tool_use", "id": "call", "name": "Bash", "input": {"command": "ls"}}
    main = response("main", 1)
    main["message"]["content"] = [request]
    files = {
        "agent-stopped.jsonl": [response("stopped", 10)],
        "workflows/run/agent-step.jsonl": [response("step", 100)],
        "agent-acompact-1.jsonl": [main | {"timestamp": "2020-01-01T00:00:00Z"}, response("summary", 1000)],
    }
    for name, rows in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text("".join(json.dumps(row) + "\n" for row in rows))
    claude.transcript.write_text('{"parentUuid":null,"type":"user","timestamp":"2019-01-01T00:00:00Z"}\n')
    claude.record(**main)
    for nested in (response("stopped", 10), response("fileless", 10_000)):
        claude.record(type="progress", data={"type": "agent_progress", "agentId": "old", "message": nested})
    claude.send("SessionStart", source="resume")
    report = report_of()
    assert (totals(), report["tokens"]["context"], report["actors"]) == ((11_111, 25), 1, [])


@pytest.mark.parametrize(
    "mark",
    [
        {"forkedFrom": {"sessionId": "parent"}},
        {"requestSessionId": "parent"},
        {"timestamp": "2020-01-01T00:00:00Z"},
    ],
)
def test_a_fork_has_its_parents_context_and_none_of_its_tokens(claude, mark):
    claude.record(type="queue-operation", operation="dequeue")
    with claude.transcript.open("a") as file:
        file.write('{"parentUuid":null,"type":"user"}\n')
    claude.record(**response("copied", 20_000, sessionId=claude.session, **mark))
    claude.send("SessionStart", source="fork")
    assert (totals(), report_of()["tokens"]["context"]) == ((0, 0), 20_000)
    claude.used("its own", 30_000)
    assert totals() == (30_000, 5)


def test_the_cost_at_exit_is_old_once_a_request_follows(claude):
    claude.prompt()
    claude.used("first", 100)
    ingest_pending()
    with claude.transcript.open("a") as file:
        file.write('{"type":"cost-state","totalCostUSD":1.5}\n')
    claude.send("SessionStart", after=5, source="resume")
    claude.used("second", 200)
    report = report_of()
    assert (report["cost_usd"], report["cost_old"]) == (1.5, True)


def test_a_status_lines_cost_is_live_for_as_long_as_its_process():
    told = [
        events.FactsLearned(at=1, pid=10),
        events.UsageReported(at=2, cost_usd=1, live=True),
        events.TokensUsed(at=3, key="next", input=1),
    ]
    assert not usage.cost_is_old(reduced(*told)[0])
    assert usage.cost_is_old(reduced(*told, events.FactsLearned(at=4, pid=11))[0])
    session, _ = reduced(
        *told, events.UsageReported(at=1.5, cost_usd=0.5), events.UsageReported(at=3, cost_usd=2)
    )
    assert (session.cost_usd, usage.cost_is_old(session)) == (2, False)


def test_a_rate_limit_is_dropped_at_its_reset():
    now = time.time()
    latest = events.UsageReported(
        at=2, limits={"5h": 80, "7d": 30, "day": 5}, resets_at={"5h": now, "7d": now + 9}
    )
    session, _ = reduced(latest, events.UsageReported(at=1, limits={"7d": 10}))
    assert usage.current_limits(session, now - 1) == {"5h": 80, "7d": 30, "day": 5}
    assert usage.current_limits(session, now) == {"7d": 30, "day": 5}


def test_the_active_task_keeps_its_title():
    session, _ = reduced(
        events.TasksChanged(at=1, tasks={"1": "pending", "2": "pending"}, titles={"1": "Read", "2": "Write"}),
        events.TasksChanged(at=2, tasks={"1": "deleted", "2": "in_progress"}),
    )
    assert (usage.active_task(session), session.task_titles) == ("Write", {"2": "Write"})
