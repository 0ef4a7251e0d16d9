import json
import subprocess
from pathlib import Path

from hud.base import own_hooks
from tests.support import hud

USER_FILES = {
    "claude": ".claude/settings.json",
    "gemini": ".gemini/settings.json",
    "codex": ".codex/hooks.json",
}
EVERY_AGENT = [word for agent in USER_FILES for word in ("--agent", agent)]
THEIRS = {"hooks": [{"type": "command", "command": "./theirs.sh"}]}


def succeed(*args, **options):
    done = hud(*args, **options)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    if isinstance(content, dict):
        content = json.dumps(content, indent=2)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def tree(folder):
    return {path: path.is_file() and path.read_bytes() for path in Path(folder).rglob("*")}


def registered(path):
    """{(event, our hook's name): its entry, with the group's matcher}"""
    return {
        (event, name): {**hook, "matcher": group.get("matcher")}
        for event, groups in json.loads(path.read_text())["hooks"].items()
        for group in groups
        for hook in group["hooks"]
        if (name := own_hooks.name_of(hook["command"]))
    }


def released(name, home):
    """A file as commit 7b5e2bd wrote it, for `hud install --with guard,statusline` in that home."""
    return (Path(__file__).with_name("format-1") / f"{name}.json").read_text().replace("@HOME@", str(home))


def stand_in(folder, agent, version):
    """A program that has nothing of the client but its answer to --version."""
    answer = {"claude": "{} (Claude Code)", "codex": "codex-cli {}", "gemini": "{}"}[agent].format(version)
    write(folder / agent, f"#!/bin/sh\necho '{answer}'\n").chmod(0o755)


def fire(command, payload, **options):
    return subprocess.run(
        ["sh", "-c", command],
        input=json.dumps(payload),
        capture_output=True,
        text=True,
        check=False,
        **options,
    )
