"""A day with the interactive Gemini CLI. At each step hud must agree with the client's own screen."""

import re
import sys

import pytest

from tests.driver import scenes
from tests.driver.clients import HERE
from tests.driver.day import Day, View, gate, until_open
from tests.driver.mock_model import side
from tests.support import wait_until

OLDEST = "gemini-0.36.0"
WINDOW = 1_048_576
LIMIT = WINDOW // 4
SETTINGS = {
    "model": {"name": "gemini-2.5-pro", "compressionThreshold": 0.25},
    "ui": {"footer": {"hideContextPercentage": False}},
    "tools": {
        "allowed": ["invoke_agent", "list_background_processes"],
        "shell": {"backgroundCompletionBehavior": "notify"},
    },
    "experimental": {"modelSteering": True},  # without it, no end of a command is reported
    "mcpServers": {"demo": {"command": sys.executable, "args": [str(HERE / "mcp_echo.py")]}},
}
PLAN = "# Plan\n\nRename greet"
PLAN_FILE = "{{(@WORK@/home/.gemini/tmp/[^ `]*?/plans)}}/rename.md"
SUMMARY = "<state_snapshot>All is well.</state_snapshot>"
# It guesses that any command which stays silent is awaiting input.
AT_WORK = re.compile(r"^ *[⠁-⣿] .*\(esc to cancel|Shell awaiting input", re.MULTILINE)


def call(name, **arguments):
    return {"name": name, "input": arguments}


def shell(command, **options):
    return call("run_shell_command", command=command, **options)


def launch(task, is_old):
    if is_old:
        return call("codebase_investigator", objective=task)
    return call("invoke_agent", agent_name="generalist", prompt=task)


def hand_in(words, is_old):
    if is_old:
        report = {"SummaryOfFindings": words, "ExplorationTrace": [], "RelevantLocations": []}
        return [call("complete_task", report=report)]
    return [call("complete_task", result={"response": words})]


def script(is_old):
    options = [{"label": "Red", "description": "Warm"}, {"label": "Blue", "description": "Cool"}]
    question = {"question": "Which colour?", "header": "Colour", "type": "choice", "options": options}
    return {
        "audit three things": [
            [launch(f"Audit the {thing}", is_old) for thing in ("readme", "code", "build")],
            "Two audits passed.",
        ],
        "Audit the readme": [
            [call("read_file", file_path="README.md")],
            {"gate": gate("readme"), "tokens": 30_000, "reply": hand_in("Readme is fine.", is_old)},
        ],
        "Audit the code": [
            [call("read_file", file_path="app.py")],
            {"gate": gate("code"), "tokens": 40_000, "reply": hand_in("Code is fine.", is_old)},
        ],
        "Audit the build": [{"http_error": 400}],
        "start the jobs": [
            [shell(f"{until_open('fail')}; exit 3", is_background=True)],
            [shell(until_open("never"))],
            "Both are started.",
        ],
        "Background command completed": ["One job has ended."],
        "list the jobs": [[call("list_background_processes")], "That is the list."],
        "ask and write": [
            [call("ask_user", questions=[question])],
            [call("write_file", file_path="colour.txt", content="Red")],
            [call("mcp_demo_echo", text="Red")],
        ],
        "make a plan": [
            [call("enter_plan_mode", reason="It is a large change")],
            [call("write_file", file_path=PLAN_FILE, content=PLAN)],
            [call("exit_plan_mode", plan_filename="rename.md", plan_path=PLAN_FILE)],
            "The plan stands.",
        ],
        "audit for ever": [[launch("Audit the future", is_old)]],
        "Audit the future": [{"gate": gate("never"), "reply": "Unseen."}],
        "break the request": [{"http_error": 400}],
        "go round in circles": [[call("list_directory", dir_path=".")]] * 6,
        "nearly fill it": [{"tokens": LIMIT - 1, "reply": "Just below."}],
        "fill it up": [{"tokens": LIMIT, "reply": "Just full."}],
        "carry on then": [
            {"tokens": 52_000, "reply": [call("glob", pattern="*.py")]},
            {"tokens": 52_000, "reply": "Room again."},
        ],
        "once more please": [{"tokens": 63_000, "reply": "Still here."}],
        side("generate the updated <state_snapshot>"): [
            {"gate": gate(name), "reply": SUMMARY} for name in ("summary", "by-hand")
        ],
        side("Critically evaluate the <state_snapshot>"): [SUMMARY] * 2,
    }


def read_screen(screen):
    if re.search("[⠁-⣿] Compressing chat history", screen):
        return View("working")
    if "Type your message" not in screen:
        return View("waiting" if "● 1." in screen else "not ready")
    latest = re.split(r"(?m)^ > (?! )", screen)[-1]  # since the last prompt
    jobs = re.search(r"(\d+) Background process", latest)
    commands = int(jobs[1]) if jobs else 0
    if AT_WORK.search(latest):
        return View("working", len(re.findall(r"(?m)^│ ! ", latest)), commands)
    is_stopped = re.search("Request cancelled|has been halted", latest)
    return View("interrupted" if is_stopped else "idle", 0, commands)


def actors(found, kind, *fields):
    chosen = [actor for actor in found["actors"] if actor["kind"] == kind]
    return [tuple(actor[field] for field in fields) for actor in chosen]


def wants(kind, text):
    return lambda found: found["wants"] and (found["wants"]["kind"], found["wants"]["text"]) == (kind, text)


def asks_about(words):
    return lambda found: found["wants"] and words in found["wants"]["text"]


def says(reply):
    return {"shows": reply, "holds": lambda found: found["reply"] == reply}


def answer(day, status, **expected):
    """Take the dialog's first choice."""
    day.agent.approve()
    return day.expect(status, **expected)


def run_subagents(day, is_old):
    day.agent.submit("audit three things")
    day.expect("working", subagents=2, shows="✗", holds=lambda found: len(found["tools"]) == 5)
    day.open("readme")
    day.expect("working", subagents=1)
    day.open("code")
    found = day.expect("idle", subagents=0, **says("Two audits passed."))
    assert sorted(actors(found, "subagent", "title", "status")) == [
        ("Audit the build", "failed"),
        ("Audit the code", "ok"),
        ("Audit the readme", "ok"),
    ]
    if not is_old:  # its subagents have no transcripts of their own
        assert sorted(actors(found, "subagent", "title", "calls", "context", "reply")) == [
            ("Audit the build", 0, None, None),
            ("Audit the code", 2, 40_000, "Code is fine."),
            ("Audit the readme", 2, 30_000, "Readme is fine."),
        ]


def run_commands(day, is_old):
    agent = day.agent
    agent.submit("start the jobs")
    for name in ("fail", "never"):
        day.expect("waiting", shows=["Allow once", f"gate-{name}"], holds=asks_about(f"gate-{name}"))
        agent.approve()
    day.expect("working", commands=1, shows="to focus")
    agent.press("C-b")
    day.expect("idle", commands=2, **says("Both are started."))
    day.open("fail")
    found = day.expect("idle", commands=1, **says("Both are started." if is_old else "One job has ended."))
    assert actors(found, "command", "status") == [("unknown",), ("running",)]
    assert len(found["turns"]) == 2
    if not is_old:
        agent.submit("list the jobs")
        found = day.expect("idle", commands=1, **says("That is the list."))
        assert actors(found, "command", "status", "exit_code") == [("failed", 3), ("running", None)]


def answer_and_refuse(day):
    day.agent.submit("ask and write")
    day.expect("waiting", shows="Which colour?", holds=wants("question", "Which colour?"))
    answer(day, "waiting", shows="Apply this change?", holds=wants("permission", "Write colour.txt"))
    answer(day, "waiting", shows="MCP tool", holds=wants("permission", "demo echo text=Red"))
    day.agent.press("Escape")
    found = day.expect("interrupted", commands=1)
    assert [tool["status"] for tool in found["tools"][-3:]] == ["ok", "ok", "denied"]


def approve_a_plan(day):
    day.agent.submit("make a plan")
    day.expect(
        "waiting", shows="Enter Plan Mode", holds=wants("permission", "Plan reason=It is a large change")
    )
    found = answer(day, "waiting", shows="Rename greet", holds=wants("plan", PLAN))
    assert found["mode"] == "plan"
    found = answer(day, "idle", shows="auto-accept edits", holds=lambda found: found["reply"])
    assert found["mode"] == "auto_edit"


def stop_short(day, is_old):
    agent = day.agent
    agent.submit("audit for ever")
    wait_until(lambda: agent.expand(gate("never")) in agent.model.gates_reached, timeout=90)
    day.expect("working", subagents=1)
    agent.press("Escape")
    found = day.expect("interrupted", subagents=0, commands=1)
    assert actors(found, "subagent", "status")[-1] == ("interrupted",)
    agent.submit("break the request")
    day.expect("idle", shows="scripted error", holds=lambda found: found["phase"] == "api_error")
    if not is_old:  # it records nothing of this dialog until the answer
        agent.submit("go round in circles")
        day.expect("waiting", shows="loop", holds=wants("input", "A potential loop was detected"))
        answer(day, "interrupted")


def expect_context(day, reply, tokens):
    found = day.expect("idle", **says(reply))
    figures = [found["tokens"][name] for name in ("context", "window", "limit", "percent")]
    assert figures == [tokens, WINDOW, LIMIT, round(tokens * 100 / LIMIT)]
    return found["tokens"]


def expect_footer(day, tokens):
    """It gives a share of the window. It may lag by one response, so the last two must be of a size."""
    day.agent.wait_for(f" {round(tokens['context'] * 100 / tokens['window'])}% used")


def fill_the_context(day):
    agent = day.agent
    summary = agent.expand(gate("summary"))
    agent.submit("nearly fill it")
    expect_context(day, "Just below.", LIMIT - 1)
    agent.submit("fill it up")
    expect_footer(day, expect_context(day, "Just full.", LIMIT))
    assert summary not in agent.model.gates_reached
    agent.submit("carry on then")
    wait_until(lambda: summary in agent.model.gates_reached, timeout=90)
    day.expect("working", holds=lambda found: found["phase"] == "compacting")
    day.open("summary")
    agent.wait_for("Context compressed from 25%")
    expect_footer(day, expect_context(day, "Room again.", 52_000))


def compress_by_hand(day):
    day.agent.submit("/compress")
    day.expect("working", holds=lambda found: found["phase"] == "compacting")
    day.open("by-hand")
    day.expect("idle", shows="history compressed", holds=lambda found: found["tokens"]["context"] is None)


def quit_and_resume(day):
    agent = day.agent
    assert scenes.report(agent)["unread"] == {}  # its exit may cut a last hook short
    agent.leave()
    before = wait_until(lambda: (found := scenes.report(agent))["status"] == "ended" and found)
    assert actors(before, "command", "status")[-1] == ("unknown",)
    agent.start_terminal("--resume")
    agent.terminal.wait_for(agent.pane, "Room again.", "1 MCP server")
    agent.submit("once more please")
    expect_context(day, "Still here.", 63_000)
    after = day.expect("idle", subagents=0, commands=0)
    assert after["turns"][:-1] == before["turns"]
    assert after["tools"] == before["tools"]


def live_the_day(agent, is_old):
    day = Day(agent, read_screen)
    agent.start_terminal()
    agent.wait_for("1 MCP server")
    run_subagents(day, is_old)
    run_commands(day, is_old)
    answer_and_refuse(day)
    approve_a_plan(day)
    stop_short(day, is_old)
    fill_the_context(day)
    compress_by_hand(day)
    quit_and_resume(day)


@pytest.mark.needs("tmux", "gemini", OLDEST)
@pytest.mark.parametrize("release", ["gemini", OLDEST])
def test_hud_agrees_with_the_screen_all_day(release, short_path):
    is_old = release == OLDEST
    with scenes.client(release, short_path, script=script(is_old), settings=SETTINGS) as agent:
        live_the_day(agent, is_old)
