"""A day's work on the interactive Codex: at each step, hud says what the client's own screen does."""

import json
import re
from contextlib import suppress

import pytest

from tests.driver import scenes
from tests.driver.clients import command_hook
from tests.driver.day import Day, View, gate, running, until_open
from tests.driver.mock_model import side
from tests.support import hud_json

pytestmark = pytest.mark.timeout(900)

LIMIT = 150_000
OUTPUT = 42  # tokens in each of the mock's replies, which Codex counts against the limit
SETTINGS = f"""
approval_policy = "on-request"
model_auto_compact_token_limit = {LIMIT}
sandbox_workspace_write.exclude_slash_tmp = true
tui.status_line = ["model", "context-used"]
"""
DIALOGS = ("Would you like to", "Implement this plan?", "unanswered)", "to answer", "Field 1/1")
# Codex's own percentage leaves this much out of both the context and the window.
BASELINE = 12_000


def direct(command, **options):
    return [{"name": "exec_command", "input": {"cmd": command, "yield_time_ms": 250, **options}}]


def scripted(command, **options):
    """As today's models call it, from JavaScript."""
    [call] = direct(command, **options)
    source = f"text(await tools.exec_command({json.dumps(call['input'])}))"
    return [{"name": "exec", "input": f'// @exec: {{"yield_time_ms": 120000}}\n{source}'}]


def collaborate(tool, **fields):
    return {"name": tool, "namespace": "collaboration", "input": fields}


def spawn(name, **options):
    return collaborate("spawn_agent", task_name=name, message=f"task of the {name}", **options)


WAITED_FOR = {"yield_time_ms": 30_000}
ESCALATED = {"sandbox_permissions": "require_escalated", "justification": "It needs more room."}
CHOICE = {
    "id": "store",
    "header": "Store",
    "question": "Which database?",
    "options": [{"label": name, "description": name} for name in ("SQLite", "Postgres")],
}
SCRIPT = {
    "start the servers": [
        direct(until_open("never")),
        scripted(f"{until_open('build')}; exit 3"),
        "Both are up.",
    ],
    "split the work": [[spawn("auditor", fork_turns="none"), spawn("tester")], "They are on it."],
    "task of the auditor": [
        direct("wc README.md", **WAITED_FOR),
        {"gate": gate("audit"), "tokens": 31_000, "reply": "Nothing amiss."},
    ],
    "task of the tester": [{"gate": gate("test"), "reply": {"http_error": 400}}],
    "ask the auditor again": [
        [collaborate("followup_task", target="auditor", message="look further")],
        "Asked again.",
    ],
    "look further": [
        {"gate": gate("further"), "reply": direct("touch audited", **ESCALATED, **WAITED_FOR)},
        "Still nothing.",
    ],
    "deploy it": [direct(until_open("deploy"), **ESCALATED, **WAITED_FOR), "Deployed."],
    "publish it": [direct("touch published", **ESCALATED)],
    "watch the files": [direct(f"touch watching; {until_open('watch')}", **WAITED_FOR)],
    "plan the store": [
        [{"name": "request_user_input", "input": {"questions": [CHOICE]}}],
        "Here it is.\n<proposed_plan>\nAdd a table\n</proposed_plan>",
    ],
    "Implement the plan.": ["Table added."],
    "fill the context": [{"tokens": LIMIT - OUTPUT - 1, "reply": "Nearly full."}],
    "fill it up": [{"tokens": LIMIT - OUTPUT, "reply": "Quite full."}],
    side("CONTEXT CHECKPOINT"): [{"gate": gate("summary"), "reply": "A summary."}],
    "carry on": [{"tokens": 20_000, "reply": "Room again."}],
    "call the model": [{"http_error": 400}],
    "wrap it up": ["Wrapped up."],
    "where were we": [{"tokens": 26_000, "reply": "At the end."}],
}
SLOW_STOP = command_hook(f"if grep -q Wrapped; then {until_open('stop')}; fi")


class CodexDay(Day):
    def __init__(self, agent):
        super().__init__(agent, self._read)
        self.is_current = agent.ready == "Ask Codex"

    def say(self, prompt):
        self.agent.submit(prompt)

    def answer(self, key, dialog):
        """A dialog ignores keys for a moment after it appears."""
        for _ in range(20):
            self.agent.press(key)
            with suppress(TimeoutError):
                return self.agent.terminal.wait_until(self.agent.pane, lambda screen: dialog not in screen, 5)
        raise TimeoutError(f"the dialog took no key:\n{self.agent.screen()}")

    def _read(self, screen):
        """The main thread's screen doesn't show its subagents at work, and counts a command waited for."""
        lines = [line for line in screen.splitlines() if line.strip(" ─")]
        if "client exited" in screen:
            return View("ended")
        if any(dialog in line for dialog in DIALOGS for line in lines[-12:]):
            return View("waiting")
        if re.search(r"\ds • esc to interrupt\)", screen):
            return View("working")
        terminals = re.search(r"(\d+) background terminals? running", screen)
        return View(commands=int(terminals[1]) if terminals else 0)

    def expect_at_rest(self, status="idle", **intended):
        """Once the main thread has stopped, whatever else goes on."""
        self.expect(status, **intended)
        self.agent.terminal.wait_until(self.agent.pane, lambda screen: self._read(screen).status is None)
        return self.expect(status, **intended)

    def expect_context(self, tokens, shows):
        found = self.expect_at_rest(shows=shows, holds=lambda found: found["tokens"]["context"] == tokens)
        told = found["tokens"]
        used = round(100 * (told["context"] + OUTPUT - BASELINE) / (told["window"] - BASELINE))
        self.agent.wait_for(f"Context {used}% used")
        assert (told["limit"], told["percent"]) == (LIMIT, round(100 * tokens / LIMIT))
        return found


def wants(kind, text):
    return lambda found: found["wants"] and found["wants"]["kind"] == kind and text in found["wants"]["text"]


def call_of(found, text):
    [call] = [call for call in found["tools"] if text in call["summary"]]
    return call


def actor_of(found, text):
    [actor] = [actor for actor in found["actors"] if text in actor["title"]]
    return actor


def background_commands(day):
    day.say("start the servers")
    found = day.expect_at_rest(commands=2, shows="Both are up.")
    assert (found["reply"], found["mode"]) == ("Both are up.", "default")
    assert [(call["status"], call["background"]) for call in found["tools"]] == [("running", True)] * 2
    day.open("build")
    # The older version records no end, so only the process tells of one.
    end = ("failed", 3) if day.is_current else ("unknown", None)

    def has_ended(found):
        build = actor_of(found, "exit 3")
        return (build["status"], build["exit_code"]) == end

    day.expect_at_rest(commands=1, holds=has_ended)


def subagents(day):
    day.say("split the work")
    shown = ("Started `/root/auditor`", "Started `/root/tester`", "They are on it.")
    day.expect_at_rest("working", subagents=2, shows=shown)
    day.open("audit")
    found = day.expect(
        "working", subagents=1, holds=lambda found: actor_of(found, "auditor")["context"] == 31_000
    )
    auditor = actor_of(found, "auditor")
    assert (auditor["status"], auditor["reply"], auditor["turn"]) == ("ok", "Nothing amiss.", 2)
    assert call_of(found, "wc README.md")["subagent"] == auditor["id"]
    assert (call_of(found, "auditor")["status"], call_of(found, "tester")["status"]) == ("ok", "running")
    day.open("test")
    found = day.expect_at_rest(subagents=0)
    assert call_of(found, "tester")["status"] == "failed"

    day.say("ask the auditor again")
    day.expect_at_rest("working", subagents=1, shows="Asked again.")
    day.open("further")
    day.expect("waiting", shows="$ touch audited", holds=wants("permission", "touch audited"))
    day.answer("y", "Would you like to")
    found = day.expect_at_rest(subagents=0)
    assert actor_of(found, "auditor")["reply"] == "Still nothing."


def approval_and_refusal(day):
    day.say("deploy it")
    day.expect("waiting", shows="Would you like to run", holds=wants("permission", "gate-deploy"))
    day.answer("y", "Would you like to")
    day.expect("working", shows="You approved")
    day.open("deploy")
    day.expect_at_rest(shows="Deployed.", commands=1)

    day.say("publish it")
    day.expect("waiting", shows="$ touch published", holds=wants("permission", "touch published"))
    day.answer("Escape", "Would you like to")
    found = day.expect_at_rest("interrupted", shows="You canceled", commands=1)
    assert call_of(found, "touch published")["status"] == "denied"


def escape_and_stop(day):
    day.say("watch the files")
    day.expect("working", shows="2 background terminals")
    day.agent.press("Escape")
    day.expect_at_rest("interrupted", commands=2)
    day.open("watch")
    day.expect_at_rest("interrupted", commands=1)


def question_and_plan(day):
    day.agent.press("BTab")
    day.agent.wait_for("Plan mode")
    day.say("plan the store")
    found = day.expect("waiting", shows="Which database?", holds=wants("question", "Which database?"))
    assert found["mode"] == "plan"
    day.answer("Enter", "unanswered)")
    day.expect("waiting", shows="Implement this plan?", holds=wants("plan", "Add a table"))
    day.answer("Enter", "Implement this plan?")
    assert day.expect_at_rest(shows="Table added.")["mode"] == "default"


def compaction(day):
    day.say("fill the context")
    day.expect_context(LIMIT - OUTPUT - 1, shows="Nearly full.")
    day.say("fill it up")
    found = day.expect_context(LIMIT - OUTPUT, shows="Quite full.")
    assert "context_nearly_full" in [alert["kind"] for alert in found["alerts"]]
    assert "compacted" not in day.agent.screen()
    day.say("carry on")
    day.expect("working", holds=lambda found: found["phase"] == "compacting")
    day.open("summary")
    day.expect_context(20_000, shows=("Context compacted", "Room again."))


def error_and_stop_hook(day):
    day.say("call the model")
    day.expect_at_rest(shows="scripted error", holds=lambda found: found["phase"] == "api_error")
    day.say("wrap it up")
    day.expect("working", shows="Wrapped up.", holds=lambda found: found["phase"] == "stop_hooks")
    day.open("stop")
    day.expect_at_rest(commands=1)
    day.say("/stop")
    day.expect_at_rest(commands=0, shows="Stopping all")


def resume(day):
    day.say(day.agent.quit)
    before = day.expect("ended", shows="client exited")
    day.agent.start_terminal("resume", before["session"])
    day.agent.wait_for("Wrapped up.")
    day.agent.wait_for("% used")
    day.say("where were we")
    found = day.expect_context(26_000, shows="At the end.")
    assert found["tokens"]["input"] == before["tokens"]["input"] + 26_000
    assert not running(found, "command")
    return found


@pytest.mark.parametrize(
    "release",
    [pytest.param(name, marks=pytest.mark.needs(name, "tmux")) for name in ("codex", "codex-0.144.0")],
)
def test_a_day(release, short_path):
    with scenes.client(
        release, short_path, script=SCRIPT, settings=SETTINGS, hooks={"Stop": [SLOW_STOP]}
    ) as agent:
        day = CodexDay(agent)
        agent.start_terminal()
        agent.wait_for("% used")
        background_commands(day)
        subagents(day)
        approval_and_refusal(day)
        escape_and_stop(day)
        question_and_plan(day)
        compaction(day)
        error_and_stop_hook(day)
        found = resume(day)
    typed = [prompt for prompt in SCRIPT if not prompt.startswith(("task of", "look further", side("")))]
    assert [turn["prompt"] for turn in found["turns"]] == typed
    assert (found["unread"], [call for call in found["tools"] if call["status"] == "running"]) == ({}, [])


RARER = {
    "use the server": [
        [{"name": "exec", "input": 'text(await tools.mcp__demo__echo({text: "ask"}))'}],
        "Form filled.",
    ],
    "ask and go on": [
        [
            {
                "name": "request_user_input_async",
                "input": {"questions": [{"title": "Tabs?", "options": ["No"]}]},
            }
        ],
        direct("ls", **WAITED_FOR),
        {"gate": gate("answered"), "reply": "Waiting."},
        {"gate": gate("spaces"), "reply": "Spaces it is."},
    ],
    "reach the goal": [
        {"gate": gate("step"), "reply": "One step."},
        {"gate": gate("fail"), "reply": {"http_error": 400}},
    ],
    "mind the tests": [{"gate": gate("review"), "reply": "They are sound."}],
    "plan anew": ["<proposed_plan>\nStart over\n</proposed_plan>"],
    "Read the approved plan": ["Started over."],
}


@pytest.mark.needs("codex", "tmux")
def test_rarer_waits_and_turns_that_no_hook_begins_or_ends(short_path):
    with scenes.client("codex", short_path, script=RARER, settings=SETTINGS, mcp=True) as agent:
        day = CodexDay(agent)
        agent.start_terminal(
            "-c", "model_auto_compact_token_limit=900000", "-c", "model_context_window=200000"
        )
        agent.wait_for("% used")
        day.say("use the server")
        found = day.expect("waiting", shows="Which region?", holds=wants("input", "demo echo"))
        assert (found["tokens"]["window"], found["tokens"]["limit"]) == (190_000, 180_000)
        day.answer("Escape", "Which region?")
        day.expect_at_rest(shows="Form filled.")

        day.say("ask and go on")
        day.expect("waiting", shows="to answer", holds=lambda found: len(found["tools"]) == 3)
        day.answer("S-Left", "to answer")
        day.answer("Enter", "enter submit")
        day.open("answered")
        day.expect("working")
        day.open("spaces")
        day.expect_at_rest(shows="Spaces it is.")

        day.say("/goal reach the goal")
        day.expect("working", shows="Goal active")
        day.open("step")
        day.expect("working", shows="One step.", holds=lambda found: found["reply"] == "One step.")
        day.open("fail")
        day.expect_at_rest(holds=lambda found: found["phase"] == "api_error")

        day.say("/review mind the tests")
        day.expect("working", subagents=1, shows="review started")
        day.open("review")
        found = day.expect_at_rest(shows="review finished")
        prompts = [turn["prompt"] for turn in found["turns"]]
        assert prompts == ["use the server", "ask and go on", "reach the goal", "mind the tests"]

        agent.press("BTab")
        agent.wait_for("Plan mode")
        day.say("plan anew")
        day.expect("waiting", shows="Implement this plan?", holds=wants("plan", "Start over"))
        day.answer("2", "Implement this plan?")
        day.expect_at_rest(shows="Started over.", holds=lambda found: found["reply"] == "Started over.")
        assert hud_json("report", "--session", found["session"], env=agent.env)["status"] == "idle"
