"""One real client, started by another's command."""

import json
import shlex
import subprocess

import psutil
import pytest

from hud.base import lineage
from tests.checkpoints.support import write
from tests.driver import scenes
from tests.driver.clients import AGENTS, command_hook
from tests.driver.day import gate, until_open
from tests.support import hud, hud_json, wait_until

pytestmark = [pytest.mark.needs("claude", "codex", "gemini", "tmux"), pytest.mark.timeout(600)]

# Codex's sandbox would keep a child from the mock model, and from hud's state folder.
_CODEX = "codex exec --dangerously-bypass-hook-trust --sandbox danger-full-access"


def headless(name, prompt):
    program = _CODEX if name == "codex" else f"{name} -p"
    return f"{program} {shlex.quote(prompt)}"


def family(folder, names, script, **options):
    """The first client, in a HOME where the others are set up too, each with hud installed."""
    agent = scenes.client(names[0], folder, script=script, **options)
    write(agent.home, ".profile", f"PATH={agent.env['PATH']}\n")  # Codex runs commands in a login shell
    for name in set(names) - {agent.name}:
        AGENTS[name].configure(agent, {}, None, {})
        assert hud("install", "--agent", name, env=agent.env, cwd=agent.project).returncode == 0
    return agent


def run(agent, command):
    subprocess.run(command, shell=True, env=agent.env, cwd=agent.project, check=True, input=b"")


def reports(agent):
    """By the session's first prompt."""
    here = {"env": agent.env, "cwd": agent.project}
    listed = [row for row in hud_json("sessions", **here) if row["recorded"] and row["title"]]
    return {row["title"]: hud_json("report", "--session", row["session"], **here) for row in listed}


def children(report):
    return [
        (actor["id"], actor["role"], actor["status"])
        for actor in report["actors"]
        if actor["kind"] == "agent"
    ]


def wait_for_reports(agent, is_right):
    seen = {}

    def look():
        seen.clear()
        seen.update(reports(agent))
        return is_right(seen)

    try:
        wait_until(look, timeout=60)
    finally:  # pytest shows it after a failure
        print(json.dumps({title: [each["parent"], each["actors"]] for title, each in seen.items()}))
    return seen


def open_gate(agent, name):
    (agent.work / gate(name).removeprefix("@WORK@/")).touch()


@pytest.mark.parametrize(
    "names", [("claude", "codex", "claude"), ("gemini", "claude", "gemini")], ids="-".join
)
def test_two_deep_is_known_when_read_after_all_have_gone(short_path, names):
    top, middle, bottom = names
    waits = {"yield_time_ms": 30000} if middle == "codex" else {}
    [call] = scenes.shell_call(middle, headless(bottom, "bottom job"))
    script = {
        "top job": [scenes.shell_call(top, f"touch top.txt; {headless(middle, 'middle job')}"), "Top done."],
        "middle job": [[call | {"input": call["input"] | waits}], "Middle done."],
        "bottom job": [scenes.shell_call(bottom, "touch bottom.txt"), "Bottom done."],
    }
    with family(short_path, names, script) as agent:
        here = {"env": agent.env, "cwd": agent.project}
        assert hud("checkpoint", "create", **here).returncode == 0
        run(agent, headless(top, "top job"))
        found = wait_for_reports(
            agent, lambda seen: [each["status"] for each in seen.values()] == ["ended"] * 3
        )
        first, second, third = (found[f"{place} job"] for place in ("top", "middle", "bottom"))
        assert [each["parent"] for each in (first, second, third)] == [
            None,
            first["session"],
            second["session"],
        ]
        assert children(first) == [(second["session"], middle, "ok")]
        assert children(second) == [(third["session"], bottom, "ok")]

        listed = hud_json("checkpoint", "list", **here)["checkpoints"]
        credits = {(each["author"], each["prompt"], each["session"]) for each in listed if each["files"]}
        # A child's first prompt may overtake the detached process that finds its parent.
        overtaken = {("unknown", "middle job", second["session"])}
        assert credits - overtaken == {("agent", "top job", first["session"])}
        assert listed[0]["undo"] in ((1, 2) if credits & overtaken else (1,))


@pytest.mark.parametrize("name", ["claude", "gemini"])
def test_under_hud_run_each_keeps_its_hook_times(short_path, name):
    script = {
        "top job": [scenes.shell_call(name, headless(name, "child job")), "Top done."],
        "child job": ["Child done."],
    }
    events = AGENTS[name].events
    prompt, tool = ("UserPromptSubmit", "PostToolUse") if "Stop" in events else ("BeforeAgent", "AfterTool")
    hooks = {prompt: [command_hook("true at-prompt")], tool: [command_hook("true after-tool")]}
    with family(short_path, [name], script, hooks=hooks) as agent:
        run(agent, shlex.join([*scenes.hud_run(agent), "-p", "top job"]))
        found = wait_for_reports(
            agent, lambda seen: [each["status"] for each in seen.values()] == ["ended"] * 2
        )
        runs = {
            title: {hook["command"]: hook["runs"] for hook in each["hooks"]} for title, each in found.items()
        }
        assert (runs["top job"]["true at-prompt"], runs["top job"]["true after-tool"]) == (1, 1)
        assert not runs["child job"].get("true after-tool")
        assert found["child job"]["parent"] == found["top job"]["session"]


def test_children_in_the_background_end_or_die_and_inherited_variables_make_none(short_path, monkeypatch):
    def orphaned(command):
        later = shlex.quote(f"{until_open('orphaned')}; {command}")
        return scenes.shell_call("claude", f"nohup sh -c {later} >/dev/null 2>&1 &")

    tmux = "tmux -f /dev/null -S @WORK@/inner.sock new-session -d"
    script = {
        "top job": [
            orphaned(headless("claude", "killed job")),
            orphaned(headless("codex", "finished job")),
            scenes.shell_call("claude", f"{tmux} {shlex.quote(headless('claude', 'own job'))}"),
            "Launched.",
        ],
        "killed job": [{"gate": gate("never"), "reply": "Never said."}],
        "finished job": [
            {"gate": gate("finish"), "reply": scenes.shell_call("codex", "touch late.txt")},
            "Over.",
        ],
        "own job": ["Own done."],
        "fresh job": ["Fresh done."],
    }
    with family(short_path, ["claude", "codex"], script) as agent:
        here = {"env": agent.env, "cwd": agent.project}
        write(agent.home, ".config/hud/config.toml", "[pane]\nenabled = false\n")
        agent.start_terminal()
        scenes.ask(agent, "top job", "Launched.")
        wait_for_reports(agent, lambda seen: seen.get("own job", {}).get("status") == "ended")
        open_gate(agent, "orphaned")
        found = wait_for_reports(agent, lambda seen: len(seen) == 4 and len(children(seen["top job"])) == 2)
        killed, finished = found["killed job"]["session"], found["finished job"]["session"]
        assert set(children(found["top job"])) == {
            (killed, "claude", "running"),
            (finished, "codex", "running"),
        }
        assert found["own job"]["parent"] is None
        assert hud_json("report", **here)["session"] not in (killed, finished)

        open_gate(agent, "finish")
        wait_for_reports(agent, lambda seen: (finished, "codex", "ok") in children(seen["top job"]))
        monkeypatch.setenv("HUD_DIR", str(agent.home / ".local/state/hud"))
        psutil.Process(lineage.host_of(killed).pid).kill()
        wait_for_reports(agent, lambda seen: (killed, "claude", "unknown") in children(seen["top job"]))
        latest = hud_json("checkpoint", "list", **here)["checkpoints"][0]
        assert (latest["author"], latest["prompt"], latest["files"]) == ("agent", "top job", 1)

        agent.submit("/clear")
        scenes.ask(agent, "fresh job", "Fresh done.")
        assert wait_for_reports(agent, lambda seen: "fresh job" in seen)["fresh job"]["parent"] is None
