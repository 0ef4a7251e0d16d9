"""Subagents, background commands and nested agents, told to the reducer in neutral events."""

import itertools
import os
import time
from contextlib import closing

import pytest

from hud import events
from hud.history.database import Database
from hud.history.journal import Journal
from hud.history.report import report
from hud.history.store import History
from hud.history.turn_time import TurnTimer
from hud.services.session_report import spending_of
from hud.state import words
from hud.state.alerts import AlertSettings
from tests.support import hud, hud_json

START = int(time.time()) - 2000


class Story:
    """One session. Times are seconds since its start."""

    def __init__(self, id="story"):
        self.id = id

    def tell(self, second, event, /, **fields):
        with closing(Database()) as database, database.transaction():
            journal = Journal.open(database, self.id, "claude", START, AlertSettings())
            journal.append([event(at=START + second, **fields)])

    def prompt(self, second, text="Go"):
        self.tell(second, events.PromptSubmitted, text=text, key=f"key-{second}")

    def notify(self, second, about):
        self.tell(second, events.PromptSubmitted, by_machine=True, key=f"key-{second}", reports=about)

    def stop(self, second, reply=""):
        self.tell(second, events.TurnEnded, reply=reply)

    def start(self, second, id, summary="make", kind="shell", **fields):
        self.tell(second, events.ToolStarted, call=id, name=kind, kind=kind, summary=summary, **fields)

    def finish(self, second, id, status="ok", **fields):
        self.tell(second, events.ToolFinished, call=id, status=status, **fields)

    def call(self, second, id, seconds=1, subagent="", preview="", summary="make"):
        self.start(second, id, summary, subagent=subagent)
        self.finish(second + seconds, id, duration_ms=seconds * 1000, subagent=subagent, preview=preview)

    def launch(self, second, name):
        self.start(second, f"call-{name}", f"Explore: Job {name}", "agent")
        self.tell(second, events.SubagentStarted, id=name, role="Explore")
        self.finish(second + 0.03, f"call-{name}", duration_ms=30, spawned=name, task=name)

    def background(self, second, name):
        self.start(second, f"call-{name}", name)
        self.finish(second + 0.5, f"call-{name}", duration_ms=500, task=name)

    def report(self):
        with History() as history:
            session = history.session(self.id)
            found = report(history, session, AlertSettings(), spending_of(history, session))
            return found | {key: list(found[key]) for key in ("tools", "actors")}

    def fields(self, part, *names):
        return [tuple(entry[name] for name in names) for entry in self.report()[part]]

    def state(self):
        return self.report()["status"], self.report()["phase"]

    def split(self, turn):
        with History() as history:
            [found] = history.turns(self.id, turn, limit=1)
            return TurnTimer(history).split(history.session(self.id), found, START + 1000)


@pytest.fixture
def story():
    story = Story()
    story.tell(0, events.FactsLearned, pid=os.getpid())
    story.prompt(0)
    return story


def test_background_subagents_are_work_each_with_its_own_calls_and_time(story):
    for name in "ABC":
        story.start(1, f"call-{name}", f"Explore: Job {name}", "agent")
    for name in "CAB":  # nothing in a start says whose it is
        story.tell(1, events.SubagentStarted, id=name, role="Explore")
    for name in "ABC":
        story.finish(1.03, f"call-{name}", duration_ms=30, spawned=name, task=name)
    story.stop(2)
    for name in "ABC":
        story.call(3, f"own-{name}", subagent=name)
    assert story.state() == ("working", None)
    assert story.fields("tools", "status", "duration_ms", "background")[:3] == [("running", None, True)] * 3
    for second, name in enumerate("ABC", 11):
        story.tell(second, events.SubagentStopped, id=name, reply=f"{name} done")
    assert story.state() == ("idle", "unseen")
    assert story.fields("tools", "status", "duration_ms")[:3] == [("ok", 10000), ("ok", 11000), ("ok", 12000)]
    assert sorted(story.fields("actors", "id", "title", "calls", "reply")) == [
        (name, f"Job {name}", 1, f"{name} done") for name in "ABC"
    ]


def test_a_background_command_fails_in_its_own_time_and_one_that_runs_on_is_no_work(story):
    story.background(1, "tests")
    story.background(1, "server")
    story.stop(2)
    story.tell(13, events.WorkEnded, id="tests", status="failed", exit_code=1, from_transcript=True)
    assert story.state()[0] == "idle"
    assert story.fields("tools", "status", "duration_ms") == [("failed", 12000), ("running", None)]
    assert story.fields("actors", "kind", "exit_code") == [("command", 1), ("command", None)]
    story.tell(20, events.SessionEnded)
    assert story.fields("tools", "status", "duration_ms")[1] == ("unknown", None)


@pytest.mark.parametrize("order", list(itertools.permutations(range(4))))
def test_news_of_a_command_counts_the_same_in_any_order(story, order):
    story.start(1, "call")
    news = [
        lambda: story.finish(1.5, "call", duration_ms=500, task="job"),
        lambda: story.tell(
            1.6, events.ToolDelivered, call="call", status="ok", task="job", from_transcript=True
        ),
        lambda: story.tell(4, events.WorkEnded, id="job", status="failed", from_transcript=True),
        lambda: story.tell(9, events.WorkEnded, id="job", status="failed"),
    ]
    for number in order:
        news[number]()
    assert story.fields("tools", "status", "duration_ms", "estimated") == [("failed", 3000, False)]


def test_a_command_whose_id_was_used_before_is_another(story):
    story.background(1, "job")
    story.tell(3, events.WorkEnded, id="job", status="failed")
    story.start(4, "again")
    story.finish(4, "again", task="job")
    assert story.fields("tools", "status") == story.fields("actors", "status") == [("failed",), ("running",)]


def test_an_end_that_only_a_hook_told_is_an_estimate(story):
    story.background(1, "job")
    story.tell(9, events.WorkEnded, id="job", status="ok")
    assert story.fields("tools", "duration_ms", "estimated") == [(8000, True)]


def test_the_clients_list_makes_up_for_untold_starts_and_ends(story):
    story.launch(1, "A")
    story.stop(2)
    story.tell(5, events.WorkListed, running=(events.ListedWork("old", title="npm start"),))
    assert story.state()[0] == "idle"
    assert story.fields("actors", "title", "status", "duration_ms") == [
        ("Job A", "unknown", None),
        ("npm start", "running", None),
    ]


def test_a_subagent_in_the_foreground_ends_with_an_interrupted_turn_and_one_in_the_background_not(story):
    story.launch(1, "A")
    story.start(2, "call-B", "Explore: Job B", "agent")
    story.tell(2, events.SubagentStarted, id="B", role="Explore")
    story.start(3, "own", subagent="B")
    story.tell(4, events.TurnEnded, outcome="interrupted")
    assert story.fields("actors", "id", "status") == [("A", "running"), ("B", "interrupted")]
    assert story.fields("tools", "status") == [("running",), ("interrupted",), ("interrupted",)]
    assert story.state()[0] == "working"


def test_a_stopped_subagent_may_go_on_and_late_news_of_its_first_stop_changes_nothing(story):
    story.launch(1, "A")
    story.stop(2)
    story.tell(3, events.SubagentStopped, id="A")
    story.tell(8, events.SubagentStarted, id="A")
    story.tell(3.1, events.WorkEnded, id="A", status="ok", from_transcript=True)
    assert (story.state()[0], story.fields("tools", "status")) == ("working", [("running",)])
    story.tell(11, events.SubagentStopped, id="A")
    assert story.fields("tools", "status", "duration_ms") == [("ok", 10000)]


def test_the_clients_prompt_carries_on_the_turn_whose_work_it_reports(story):
    story.launch(1, "A")
    story.stop(2, "Launched.")
    story.prompt(10, "Meanwhile")
    story.call(11, "own", subagent="A")
    story.stop(13, "Here.")
    story.tell(20, events.SubagentStopped, id="A")
    story.notify(20, "A")
    assert story.state()[0] == "working"
    story.call(21, "after")
    story.stop(23, "A found it.")
    story.prompt(30, "Thanks")
    assert story.fields("turns", "prompt", "reply") == [
        ("Go", "A found it."),
        ("Meanwhile", "Here."),
        ("Thanks", None),
    ]
    assert story.fields("tools", "turn") == [(1,), (1,), (1,)]
    assert [row["turns"] for row in hud_json("sessions", "found it")] == [3]


def test_time_in_a_turn_counts_once_and_a_wait_for_a_command_not_at_all(story):
    story.launch(0, "A")
    story.launch(0, "B")
    story.background(1, "build")
    story.stop(2)
    story.call(3, "own-A", seconds=4, subagent="A")
    story.call(5, "own-B", seconds=4, subagent="B")
    for name in "AB":
        story.tell(10, events.SubagentStopped, id=name)
    story.tell(100, events.WorkEnded, id="build", status="ok")
    story.notify(100, "build")
    story.stop(102)
    split = story.split(1)
    assert (split.total, split.tools) == pytest.approx((12, 6.5))


def test_a_nested_agent_is_listed_under_its_command_with_its_own_figures(story):
    story.start(1, "other", "make")
    story.start(1, "call", "codex exec 'Review'")
    story.tell(2, events.AgentStarted, id="child", agent="codex")
    child = Story("child")
    child.tell(2, events.FactsLearned, parent=story.id)
    child.prompt(2, "Review")
    child.call(3, "own")
    assert story.fields("actors", "kind", "role", "title", "calls") == [("agent", "codex", "Review", 1)]
    with History() as history:
        assert history.session(story.id).running["child"].call == "call"
        assert history.latest() == story.id


def test_a_subagents_question_outlasts_the_main_agents_turn(story):
    story.launch(1, "A")
    story.start(2, "own", "npm publish", subagent="A")
    story.tell(2, events.PermissionAsked, name="shell", summary="npm publish", subagent="A")
    story.call(3, "main")
    story.stop(5)
    assert story.report()["wants"] == {"kind": "permission", "text": "npm publish", "since": START + 2}
    assert "npm publish" in hud("sessions").stdout
    story.tell(9, events.WaitEnded, subagent="A")
    assert (story.state()[0], story.report()["wants"]) == ("working", None)


def test_a_plan_that_is_offered_after_the_turn_waits_until_the_next_prompt(story):
    story.tell(1, events.PermissionAsked, kind="plan", text="Split the file", after_turn=True)
    story.stop(2)
    assert (story.state()[0], story.report()["wants"]["kind"]) == ("waiting", "plan")
    story.prompt(3)
    assert story.state()[0] == "working"


@pytest.mark.parametrize(("stopped_at", "status"), [(5.1, "denied"), (30, "interrupted")])
def test_a_stop_at_the_moment_of_the_answer_is_a_refusal(story, stopped_at, status):
    story.start(1, "call")
    story.tell(1, events.PermissionAsked, name="shell", summary="make")
    story.tell(5, events.StatusSeen, status="busy")
    story.tell(stopped_at, events.TurnEnded, outcome="refused")
    assert story.fields("tools", "status") == [(status,)]


def test_phases_tell_apart_what_the_status_does_not(story):
    story.tell(1, events.CompactionStarted)
    assert story.state() == ("working", "compacting")
    story.tell(2, events.Compacted)
    story.stop(3)
    story.tell(3, events.HookStarted, command="test-project", event="Stop")
    assert story.state() == ("working", "stop_hooks")
    story.tell(9, events.HookRan, command="test-project", event="Stop", duration_ms=6000)
    assert story.state() == ("idle", "unseen")
    story.tell(10, events.ReplySeen)
    assert story.state() == ("idle", None)
    story.prompt(11)
    story.tell(12, events.TurnEnded, outcome="error", message="Overloaded")
    assert story.state() == ("idle", "api_error")


def test_silence_is_told_only_of_an_agent_at_work(story):
    story.tell(500, events.UsageReported, cost_usd=1)  # the status line runs by itself
    active_at = story.report()["active_at"]
    assert words.silence("working", active_at, START + 30) is None
    assert words.silence("working", active_at, START + 600) == 600
    assert words.silence("idle", active_at, START + 600) is None


@pytest.mark.parametrize(
    ("results", "is_stuck"),
    [("aaaaa", True), ("ababababa", True), ("aaaa", False), ("aaaab", False), ("abacadaeaf", False)],
)
def test_repeating_a_call_without_progress_is_pinned(story, results, is_stuck):
    for second, result in enumerate(results, 1):
        story.call(second, f"call-{second}", preview=result)
    assert story.fields("alerts", "kind") == [("call_repeated",)] * is_stuck
    story.prompt(20)
    assert story.report()["alerts"] == []


def test_output_sizes_are_of_what_the_main_agent_has_in_its_context(story):
    def read(second, id, chars, subagent=""):
        story.start(second, id, id, subagent=subagent)
        story.finish(second, id, output_chars=chars, subagent=subagent)

    story.launch(1, "A")
    read(2, "compacted", 9000)
    story.tell(3, events.Compacted)
    read(4, "subagent's", 8000, "A")
    read(5, "kept", 10)
    with History() as history:
        assert [call.id for call in history.largest_outputs(history.session(story.id))] == ["kept"]
