"""A day's work in the interactive Claude Code. At each step hud must say what the client's screen says."""

import re

import pytest

from tests.driver import scenes
from tests.driver.clients import command_hook
from tests.driver.day import Day, View, gate, running, until_open
from tests.driver.mock_model import side
from tests.support import hud_json, wait_until

pytestmark = [pytest.mark.needs("claude", "tmux"), pytest.mark.timeout(1500)]

DIALOG = re.compile(r"esc to cancel|Would you like to proceed", re.IGNORECASE)
AGENT_ROW = re.compile(r"(?m)^ *[◯◉⏺●] general-purpose .*")
AT_REST = re.compile(r"(stopped|failed|done) ·")
BACKGROUND = re.compile(r"· (\d+) (shell|background task|local agent)")
CONTEXT = re.compile(r"[\d.]+k/[\d.]+[km] tokens \((\d+)%\)")


def below_prompt(screen):
    return re.split(r"(?m)^─{20,}.*$", screen)[-1]


def read_screen(screen):
    footer = below_prompt(screen)
    if DIALOG.search(footer):
        return View("waiting")
    subagents = len([row for row in AGENT_ROW.findall(footer) if not AT_REST.search(row)])
    commands = None  # the footer has no count unless one runs
    if counted := BACKGROUND.search(footer):
        commands = {"shell": int(counted[1]), "background task": int(counted[1]) - subagents}.get(counted[2])
    shares = CONTEXT.findall(screen)
    context = int(shares[-1]) if shares else None
    return View(status_on(screen, subagents), subagents, commands, context)


def status_on(screen, subagents):
    if "client exited" in screen:
        return "ended"
    if subagents or "esc to interr" in below_prompt(screen):
        return "working"
    since_prompt = re.split(r"(?m)^❯.\w", screen)[-1]
    return "interrupted" if "Interrupted" in since_prompt else "idle"


def call(name, /, **fields):
    return {"name": name, "input": fields}


def in_background(command):
    return call("Bash", command=command, run_in_background=True)


def subagent(title, prompt, **options):
    return call("Agent", description=title, prompt=prompt, subagent_type="general-purpose", **options)


def held(name, reply):
    return {"gate": gate(name), "reply": reply}


COLOURS = [{"label": "Red", "description": "Warm"}, {"label": "Blue", "description": "Cold"}]
QUESTION = {"question": "Which colour?", "header": "Colour", "multiSelect": False, "options": COLOURS}
FAILING = f"{until_open('build')}; exit 3"
SERVER = until_open("never")
SLOW_STOP_HOOK = f"[ ! -e {gate('hold-stop')} ] || {{ {until_open('stop')}; }}"
SETTINGS = {
    "permissions": {
        "defaultMode": "default",
        "allow": ["Bash", "Read", "Write", "Agent", "mcp__demo"],
        "ask": ["Bash(touch:*)"],
    }
}
SCRIPT = {
    "split the work": [
        [
            subagent("Docs", "write the notes", run_in_background=True),
            subagent("Survey", "look around", run_in_background=True),
            subagent("Doomed", "try your luck", run_in_background=True),
        ],
        "Three agents are on it.",
    ],
    "write the notes": [
        held("notes", [call("Write", file_path="@PROJECT@/notes.md", content="# Notes\n")]),
        "The notes are written.",
    ],
    "look around": [
        [call("Bash", command=until_open("survey"))],
        [call("Bash", command="touch surveyed")],
        "The survey is over.",
    ],
    "try your luck": [held("luck", {"http_error": 400})] * 4,
    "build and serve": [[in_background(FAILING), in_background(SERVER)], "Both are started."],
    "pick a colour": [[call("AskUserQuestion", questions=[QUESTION])], "Red it is."],
    "make a plan": [
        [call("EnterPlanMode")],
        [call("Write", file_path=r"{{(/[^ ]*/plans/[\w-]+\.md)}}", content="# Paint it red\n")],
        [call("ExitPlanMode")],
        "The plan stands.",
    ],
    "ask the server": [[call("mcp__demo__echo", text="ask")], "The server has answered."],
    "leave a mark": [[call("Bash", command="touch mark")]],
    "wait for ever": [[call("Bash", command=f"{until_open('never')}; echo late")]],
    "stop slowly": ["Stopping."],
    "fail now": [{"http_error": 400}] * 4,
    "work apart": [[subagent("Apart", "use your own tree", isolation="worktree")], "It has its own tree."],
    "use your own tree": [
        [call("Bash", command=f"echo apart > apart.txt; {until_open('apart')}")],
        "My tree is changed.",
    ],
    "ask a colleague": [[call("Bash", command="claude -p 'give an opinion'")], "The colleague agrees."],
    "give an opinion": [held("opinion", "I agree.")],
    "read a lot": [
        {"tokens": 250_000, "reply": [call("Bash", command="true")]},
        {"tokens": 360_000, "reply": "That was a lot."},
    ],
    "read some more": [{"tokens": 390_000, "reply": [call("Bash", command="true")]}],
    "carry on": ["Back at it."],
    side("detailed summary"): [held("summary", "<summary>A long day.</summary>")],
    side("most recent action"): [],  # a running subagent's line on the screen
}
PROMPTS = [
    *("split the work", "build and serve", "pick a colour", "make a plan", "ask the server", "leave a mark"),
    *("wait for ever", "stop slowly", "fail now", "work apart", "ask a colleague", "read a lot"),
    *("read some more", "carry on"),
]


def client(folder, hooks=None):
    hooks = hooks or {}
    hooks.setdefault("Stop", []).append(command_hook(SLOW_STOP_HOOK))
    return scenes.client("claude", folder, script=SCRIPT, settings=SETTINGS, hooks=hooks, mcp=True)


def actor(report, title):
    return next((each for each in report["actors"] if each["title"].startswith(title)), {})


def tool(report, summary):
    return next((each for each in report["tools"] if each["summary"].endswith(summary)), {})


def wants(kind, text):
    return lambda report: report["wants"]["kind"] == kind and text in report["wants"]["text"]


def has_ended(title, status):
    return lambda report: actor(report, title).get("status") == status


def authors(agent):
    """The authors and the prompts of the checkpoints that hold a change."""
    listed = hud_json("checkpoint", "list", env=agent.env, cwd=agent.project)["checkpoints"]
    return {(each["author"], each["prompt"]) for each in listed if each["files"]}


def answer(day, key):
    """A dialog ignores keys for a moment after it has opened."""

    def is_answered():
        day.agent.press(key)
        try:
            day.agent.terminal.wait_until(day.agent.pane, lambda screen: not DIALOG.search(screen), timeout=5)
        except TimeoutError:
            return False
        return True

    wait_until(is_answered, timeout=90)


def background_work(day):
    day.agent.submit("split the work")
    report = day.expect("working", subagents=3, shows="Three agents are on it.")
    assert [each["status"] for each in report["tools"] if each["name"] == "Agent"] == ["running"] * 3

    day.agent.submit("build and serve")
    day.expect("working", subagents=3, commands=2, shows="Both are started.")
    day.open("build")
    report = day.expect("working", commands=1, holds=lambda it: tool(it, "exit 3").get("status") == "failed")
    [build] = [each for each in report["actors"] if each["exit_code"] == 3]
    assert build["turn"] == 2

    day.open("luck")
    report = day.expect("working", subagents=2, commands=1, holds=has_ended("Doomed", "failed"))
    assert "api_error" not in [alert["kind"] for alert in report["alerts"]]

    day.open("notes")
    report = day.expect("working", subagents=1, commands=1, holds=has_ended("Docs", "ok"))
    assert actor(report, "Docs")["reply"] == "The notes are written."

    day.open("survey")
    day.expect("waiting", shows="touch surveyed", holds=wants("permission", "touch surveyed"))
    answer(day, "1")
    report = day.expect("idle", subagents=0, commands=1, holds=has_ended("Survey", "ok"))
    assert [actor(report, title)["calls"] for title in ("Docs", "Survey", "Doomed")] == [1, 2, 0]
    assert [turn["prompt"] for turn in report["turns"]] == PROMPTS[:2]
    assert wait_until(lambda: authors(day.agent), timeout=90) == {("agent", "split the work")}


def questions(day):
    day.agent.submit("pick a colour")
    day.expect("waiting", shows="Which colour?", holds=wants("question", "Which colour?"))
    answer(day, "Enter")
    day.expect("idle", shows="Red it is.", holds=lambda report: report["reply"] == "Red it is.")

    day.agent.submit("make a plan")
    report = day.expect("waiting", shows="manually approve", holds=wants("plan", "Paint it red"))
    assert report["mode"] == "plan"
    answer(day, "2")
    day.expect("idle", shows="The plan stands.", holds=lambda report: report["mode"] == "default")

    day.agent.submit("ask the server")
    day.expect("waiting", shows="Which region?", holds=wants("input", "Which region?"))
    answer(day, "Escape")
    day.expect("idle", shows="The server has answered.")


def turns_cut_short(day):
    day.agent.submit("leave a mark")
    day.expect("waiting", shows="touch mark", holds=wants("permission", "touch mark"))
    answer(day, "Escape")
    day.expect("interrupted", commands=1, holds=lambda it: tool(it, "touch mark")["status"] == "denied")

    day.agent.submit("wait for ever")
    day.expect("working", shows="ctrl+b", holds=lambda it: tool(it, "echo late").get("status") == "running")
    day.agent.press("Escape")
    day.expect("interrupted", commands=1, holds=lambda it: tool(it, "echo late")["status"] == "interrupted")

    day.open("hold-stop")
    day.agent.submit("stop slowly")
    day.expect("working", shows="Stopping.", holds=lambda report: report["phase"] == "stop_hooks")
    day.open("stop")
    day.expect("idle", commands=1)

    day.agent.submit("fail now")
    day.expect("idle", shows="API Error: 400", holds=lambda report: report["phase"] == "api_error")


def other_agents(day):
    day.agent.submit("work apart")
    day.expect("working", subagents=1, commands=1, holds=lambda it: actor(it, "Apart").get("calls") == 1)
    day.open("apart")
    report = day.expect("idle", subagents=0, commands=1, holds=has_ended("Apart", "ok"))
    assert list(day.agent.project.glob(".claude/worktrees/*/apart.txt"))

    day.agent.submit("ask a colleague")
    [colleague] = running(day.expect("working", holds=lambda it: running(it, "agent")), "agent")
    child = hud_json("report", "--session", colleague["id"], env=day.agent.env, cwd=day.agent.project)
    assert child["parent"] == report["session"]
    day.open("opinion")
    day.expect("idle", shows="The colleague agrees.", holds=lambda it: not running(it, "agent"))


def full_context(day):
    day.agent.submit("read a lot")
    shows = ("That was a lot.", "2% until auto-compact")
    report = day.expect("idle", shows=shows, holds=lambda it: it["tokens"]["context"] == 360_000)
    assert "context_nearly_full" in [alert["kind"] for alert in report["alerts"]]
    day.agent.submit("/context")
    day.expect("idle", context=90, shows="/400k tokens")

    day.read_screen = without_context  # that figure stays on the screen
    day.agent.submit("read some more")
    day.expect("working", shows="Compacting conversation", holds=lambda it: it["phase"] == "compacting")
    day.open("summary")
    day.expect("idle", commands=1, holds=lambda it: 0 < (it["tokens"]["context"] or 0) < 100_000)


def without_context(screen):
    return read_screen(CONTEXT.sub("", screen))


def exit_and_resume(day):
    agent = day.agent
    agent.submit(agent.quit)
    screen = agent.terminal.wait_until(agent.pane, lambda it: "client exited" in it or DIALOG.search(it))
    if "client exited" not in screen:  # it asks about the command that still runs
        answer(day, "Enter")
    session = day.expect("ended", subagents=0, commands=0)["session"]

    agent.start_terminal("--resume", session)
    agent.wait_for(agent.ready)
    agent.submit("carry on")
    report = day.expect("idle", subagents=0, commands=0, shows="Back at it.", holds=lambda it: it["reply"])
    assert report["session"] == session


def live_the_day(agent):
    day = Day(agent, read_screen)
    agent.start_terminal()
    agent.wait_for(agent.ready)
    for part in (background_work, questions, turns_cut_short, other_agents, full_context, exit_and_resume):
        part(day)


def test_a_long_day(short_path):
    with client(short_path) as agent:
        live_the_day(agent)
        report = scenes.report(agent)
        assert [turn["prompt"] for turn in report["turns"]] == PROMPTS
        assert "running" not in [each["status"] for each in report["tools"]]
        assert report["unread"] == {}
        assert "internal_error" not in [alert["kind"] for alert in report["alerts"]]


OLD_SCRIPT = {
    "work side by side": [
        [
            subagent("Left", "take the left", run_in_background=False),
            subagent("Right", "take the right", run_in_background=False),
        ],
        "Both are back.",
    ],
    "take the left": [[call("Bash", command=until_open("sides"))], "Left is done."],
    "take the right": [held("sides", "Right is done.")],
    "start and leave": [
        [subagent("Survey", "look around", run_in_background=True), in_background(FAILING)],
        "They are on their own.",
    ],
    "look around": [held("survey", "The survey is over.")],
    "pick a colour": SCRIPT["pick a colour"],
    side("most recent action"): [],
}


def read_old_screen(screen):
    """These versions list no subagents, and look idle while one works in the background."""
    footer = below_prompt(screen)
    if DIALOG.search(footer):
        return View("waiting")
    shells = re.search(r"(\d+) shell", footer)
    return View("working" if "esc to interr" in footer else None, commands=int(shells[1]) if shells else None)


@pytest.mark.parametrize(
    "release",
    [pytest.param(each, marks=pytest.mark.needs(each)) for each in ("claude-2.1.186", "claude-2.1.92")],
)
def test_a_short_day_on_an_older_version(release, short_path):
    with scenes.client(release, short_path, script=OLD_SCRIPT) as agent:
        day = Day(agent, read_old_screen)
        agent.start_terminal()
        agent.wait_for(agent.ready)
        agent.submit("work side by side")
        day.expect(
            "working",
            subagents=2,
            shows="2 agents",
            holds=lambda report: [actor(report, title).get("calls") for title in ("Left", "Right")] == [1, 0],
        )
        day.open("sides")
        report = day.expect("idle", subagents=0, shows="Both are back.")
        assert [actor(report, title)["reply"] for title in ("Left", "Right")] == [
            "Left is done.",
            "Right is done.",
        ]

        agent.submit("start and leave")
        day.expect("working", subagents=1, commands=1, shows="They are on their own.")
        day.open("build")
        report = day.expect("working", subagents=1, commands=0, shows="exit code 3")
        assert tool(report, "exit 3")["status"] == "failed"
        day.open("survey")
        day.expect("idle", subagents=0, shows='Agent "Survey"', holds=has_ended("Survey", "ok"))

        agent.submit("pick a colour")
        day.expect("waiting", shows="Which colour?", holds=wants("question", "Which colour?"))
        answer(day, "Enter")
        report = day.expect("idle", shows="Red it is.", holds=lambda it: it["reply"] == "Red it is.")
        assert [turn["prompt"] for turn in report["turns"]] == [
            "work side by side",
            "start and leave",
            "pick a colour",
        ]
