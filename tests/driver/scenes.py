"""One turn of a real client, with a call that works and one that fails, and what the HUD makes of it."""

import sys

from tests.driver.clients import AGENTS
from tests.support import CLIENTS, hud, hud_json, wait_until

PANELS = ("Tools", "Hook timings", "Output sizes", "Checkpoints")
_SHELL = {
    "claude": ("Bash", "command"),
    "gemini": ("run_shell_command", "command"),
    "codex": ("exec_command", "cmd"),
}


def shell_call(name, command):
    tool, key = _SHELL[name]
    return [{"name": tool, "input": {key: command}}]


def commands(name):
    return f"touch by-{name}", f"ls no-{name}"


def client(name, folder, install=True, **options):
    script = {
        "first job": [*(shell_call(name, command) for command in commands(name)), "First one done."],
        "second job": [shell_call(name, "echo afresh"), "Second one done."],
    }
    agent = AGENTS[name](CLIENTS, folder / name, script, capture=False, **options)
    agent.env["PATH"] += f":{agent.binary.parent}"
    if install:
        done = hud("install", "--agent", name, env=agent.env, cwd=agent.project)
        assert done.returncode == 0, done.stderr
    return agent


def hud_run(agent):
    return [sys.executable, "-m", "hud", "run", agent.name]


def first_job(agent):
    agent.wait_for(agent.ready)
    agent.submit("first job")
    agent.wait_for("First one done.")


def hud_pane(agent):
    [pane] = wait_until(lambda: agent.terminal.beside(agent.pane), timeout=90)
    return pane


def report(agent):
    return hud_json("report", env=agent.env, cwd=agent.project)


def calls(agent):
    return [(call["summary"], call["status"]) for call in report(agent)["tools"]]


def assert_shows_first_job(agent, pane):
    """Return the screen once it shows each call once in Tools, with the right mark."""
    good, bad = commands(agent.name)

    def is_right():
        rows = agent.terminal.screen(pane).partition("Hook timings")[0].splitlines()
        marks = [
            [mark for row in rows if text in row for mark in "✓✗" if mark in row] for text in (good, bad)
        ]
        return marks == [["✓"], ["✗"]]

    agent.terminal.wait_for(pane, *PANELS, good, bad)
    wait_until(is_right, timeout=60)
    assert calls(agent) == [(good, "ok"), (bad, "failed")]
    return agent.terminal.screen(pane)
