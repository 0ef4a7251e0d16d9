"""A sample project, and the check hooks run on it as a client runs them."""

import json
import os
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import pytest

from hud.base import paths
from tests.support import TOOLS, git

AWKWARD = "-a b'\"$HOME;é認"  # a file's stem


def node_modules(kit):
    folder = TOOLS / "checks" / kit / "node_modules"
    if not folder.is_dir():
        pytest.skip("needs the JavaScript tools; .ci/setup.d/checks.sh installs them")
    return folder


def toolchain(language):
    folder = TOOLS / "checks" / language / "bin"
    if not folder.is_dir():
        pytest.skip(f"needs {language}; .ci/setup.d/go-and-rust.sh installs it")
    return folder


class Outcome(NamedTuple):
    told: str  # to the model
    events: list[dict]  # the CheckRan events
    hook: dict  # the HookRan event

    @property
    def status(self):
        return self.events[-1]["status"] if self.events else None

    @property
    def shown(self):
        return self.events[-1]["findings"]


class Sample:
    def __init__(self, root):
        self.root = root
        self.session = "one"
        root.mkdir()
        git(root, "init", "-qb", "main")
        (root / ".git/info/exclude").write_text("node_modules\n.venv\n")

    def write(self, files):
        for name, content in files.items():
            path = self.root / name
            path.parent.mkdir(parents=True, exist_ok=True)
            text = json.dumps(content) if isinstance(content, dict) else content
            path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return self

    def commit(self):
        git(self.root, "add", "-A")
        git(self.root, "commit", "-qm", "Save")
        return self

    def install(self, kit="current"):
        """Link the packages one by one, so that what tools write to node_modules stays in the sample."""
        (self.root / "node_modules").mkdir()
        for package in node_modules(kit).iterdir():
            (self.root / "node_modules" / package.name).symlink_to(package)
        return self

    def program(self, name, script):
        self.write({name: f"#!/bin/sh\n{script}\n"})
        (self.root / name).chmod(0o755)
        return self

    def edit(self, hook, name, content=None):
        if content is not None:
            self.write({name: content})
        return self.fire(hook, self.edit_payload(name))

    def edit_payload(self, name):
        tool = {"tool_name": "Edit", "tool_input": {"file_path": str(self.root / name)}}
        return {"hook_event_name": "PostToolUse", **tool}

    def prompt(self):
        self.fire("create-checkpoint", {"hook_event_name": "UserPromptSubmit", "prompt": "go on"})

    def stop(self, continuing=False):
        return self.fire("test-project", {"hook_event_name": "Stop", "stop_hook_active": continuing})

    def start(self, hook, payload):
        command = [sys.executable, "-I", "-m", "hud.runner", hook, "--agent", "claude"]
        reading, writing = os.pipe()
        with open(writing, "w") as pipe:
            json.dump({"session_id": self.session, "cwd": str(self.root), **payload}, pipe)
        with open(reading) as pipe:
            return subprocess.Popen(command, stdin=pipe, stdout=subprocess.PIPE, cwd=self.root, text=True)

    def finish(self, process):
        output = process.communicate()[0]
        assert process.returncode == 0
        events = []
        for path in sorted(Path(paths.state("spool")).glob(f"{process.pid}.*")):
            events += json.loads(path.read_bytes().partition(b"\n")[2].rstrip(b"\0"))["events"]
        ran = next(event for event in events if event["type"] == "HookRan")
        assert not ran["error"]
        told = json.loads(output)["reason"] if output else ""
        return Outcome(told, [event for event in events if event["type"] == "CheckRan"], ran)

    def fire(self, hook, payload):
        return self.finish(self.start(hook, payload))
