"""A rule that `hud permissions` prints, pasted as a user would, ends that prompt and not a neighbour's."""

import json
import sys
from pathlib import Path

import pytest

from tests.driver import scenes
from tests.driver.clients import HERE
from tests.support import hud, hud_json, wait_until

SERVER = {"command": sys.executable, "args": [str(HERE / "mcp_echo.py")]}
ASKING = {
    "claude": {"permissions": {"defaultMode": "default"}},
    "gemini": {"tools": {}, "mcpServers": {"my-demo": SERVER}},
    "codex": "\n".join(
        f"mcp_servers.my-demo.{key} = {json.dumps(value)}"
        for key, value in {**SERVER, "default_tools_approval_mode": "prompt"}.items()
    ),
}
QUESTION = {"claude": "Do you want to", "gemini": "Allow once", "codex": "to cancel"}


def case(name, title, *more):
    return pytest.param(name, *more, marks=pytest.mark.needs(name, "tmux"), id=f"{name}-{title}")


def run(name, command):
    call = scenes.shell_call(name, command)
    if name == "codex":
        call[0]["input"] |= {"sandbox_permissions": "require_escalated", "justification": "To check"}
    return call


def write(name, file):
    tool = {"claude": "Write", "gemini": "write_file"}[name]
    return [{"name": tool, "input": {"file_path": f"@PROJECT@/{file}", "content": "x = 1\n"}}]


def paste(printed):
    """Put each rule where the printed text says."""
    for block in printed.split("    Add to ")[1:]:
        place, *lines = block.splitlines()
        key, _, file = place.removesuffix(":").rpartition(" in ")
        rules = "\n".join(line.strip() for line in lines if line.startswith(" " * 6))
        path = Path(file)
        path.parent.mkdir(parents=True, exist_ok=True)
        before = path.read_text() if path.exists() else ""
        if key:
            assert key == "permissions.allow"
            allowed = json.loads(before)["permissions"]["allow"] if before else []
            path.write_text(json.dumps({"permissions": {"allow": allowed + json.loads(f"[{rules}]")}}))
        else:
            path.write_text(f"{before}\n{rules}\n")


def counts(agent):
    return hud_json("permissions", env=agent.env, cwd=agent.project)


def approve_each(agent, count):
    for number in range(1, count + 1):
        wait_until(lambda: counts(agent)["asked"] == number, timeout=90)  # noqa: B023
        agent.wait_for(QUESTION[agent.name])
        agent.approve()
    agent.wait_for("First part done.")
    return wait_until(lambda: (found := counts(agent))["approved"] == count and found, timeout=90)


def restart(agent):
    agent.leave()
    agent.start_terminal()


QUOTED = """./check.sh -k "(a or b) and not c" 'ü$x'"""
COMMANDS = {
    # What is approved, what must then pass unasked, and what must still be asked about.
    "exact": ([QUOTED, QUOTED], [QUOTED], f"{QUOTED} --all"),
    "prefix": (
        ["./check.sh unit a.py", "./check.sh unit b.py"],
        ["./check.sh unit c.py"],
        "./check.sh unitary",
    ),
    "compound": (
        ["./check.sh lint && ./check.sh unit"] * 2,
        ["./check.sh lint && ./check.sh unit"],
        "./check.sh lint && ./check.sh deploy",
    ),
    "piped": (
        ["cd src && ../check.sh unit | tail -3"] * 2,
        ["cd src && ../check.sh unit | tail -3"],
        "./check.sh",
    ),
    "dressed": (
        ["CI=1 timeout 60 ./check.sh unit a 2>&1", "CI=1 timeout 60 ./check.sh unit b 2>&1"],
        ["CI=1 timeout 60 ./check.sh unit c 2>&1"],
        "CI=1 timeout 60 ./check.sh deploy 2>&1",
    ),
}


def commands(name, title):
    approved, passing, neighbour = COMMANDS[title]
    calls = [run(name, each) for each in approved], [run(name, each) for each in passing]
    return case(name, title, *calls, run(name, neighbour))


def mcp(name):
    tool = {
        "claude": {"name": "mcp__demo__echo"},
        "gemini": {"name": "mcp_my-demo_echo"},
        "codex": {"name": "echo", "namespace": "mcp__my_demo"},
    }[name]
    calls = [[{**tool, "input": {"text": text}}] for text in "abc"]
    return case(name, "mcp", calls[:2], calls[2:], run(name, "./check.sh"))


def edits(name):
    approved = [write(name, "src/a.py"), write(name, "src/b.py")]
    return case(name, "edits", approved, [write(name, "src/c.py")], write(name, "src/deeper/d.py"))


@pytest.mark.parametrize(
    ("name", "approved", "passing", "neighbour"),
    [
        *(commands("claude", title) for title in COMMANDS),
        *(commands("gemini", title) for title in ("exact", "prefix", "compound", "piped")),
        *(commands("codex", title) for title in ("prefix", "compound")),
        edits("claude"),
        edits("gemini"),
        *(mcp(name) for name in ASKING),
    ],
)
def test_the_printed_rule_ends_the_prompt(name, approved, passing, neighbour, short_path):
    script = {
        "first part": [*approved, "First part done."],
        "second part": [*passing, "Second part done."],
        "third part": [neighbour, "Third part done."],
    }
    with scenes.client(name, short_path, script=script, settings=ASKING[name], mcp=name == "claude") as agent:
        config = agent.home / ".config" / "hud" / "config.toml"
        config.parent.mkdir(parents=True)
        config.write_text("[pane]\nenabled = false\n")
        (agent.project / "src").mkdir()
        (agent.project / "check.sh").write_text("#!/bin/sh\necho checked\n")
        (agent.project / "check.sh").chmod(0o755)
        agent.start_terminal()
        agent.wait_for(agent.ready)
        agent.submit("first part")
        [group] = approve_each(agent, len(approved))["groups"]
        assert (group["agent"], group["reason"]) == (name, None)

        printed = hud("permissions", env=agent.env, cwd=agent.project).stdout
        assert "asked 2 times, always approved" in printed
        paste(printed)
        restart(agent)
        scenes.ask(agent, "second part", "Second part done.")
        wait_until(lambda: [status for _, status in scenes.calls(agent)][-1:] == ["ok"], timeout=90)
        assert counts(agent)["asked"] == len(approved)
        scenes.ask(agent, "third part", QUESTION[name])
        wait_until(lambda: counts(agent)["waiting"] == 1, timeout=90)
        agent.press("Escape")
        wait_until(lambda: counts(agent)["refused"] == 1, timeout=90)
