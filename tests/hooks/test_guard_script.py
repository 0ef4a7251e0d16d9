"""run-hook.sh starts the guard without `site` and without a child, and makes up for both."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from hud.base import own_hooks
from hud.install.scripts import copy_hooks
from tests.guard.labelled import payload, verdict


@pytest.fixture
def hooks():
    return Path(copy_hooks())


def answer(hooks, project, line, agent="claude"):
    data = json.dumps(payload(line, agent, project))
    command = own_hooks.command(str(hooks), agent, "guard")
    return subprocess.run(
        ["sh", "-c", command], input=data, capture_output=True, text=True, check=True
    ).stdout


def start_with(hooks, code):
    """Has the hook's Python run `code` first."""
    python = hooks / "wrapped"
    arguments = 'shift 3; exec "$REAL" -c "$CODE; from hud.runner import main; main()" "$@"'
    python.write_text(f"#!/bin/sh\nREAL='{sys.executable}' CODE='{code}'\n{arguments}\n")
    python.chmod(0o755)
    (hooks / "python").write_text(f"{python}\n")


def test_the_noted_import_path_is_used_only_while_it_holds(hooks, project, tmp_path):
    assert "[secret-read]" in answer(hooks, project, "cat .env")
    noted_for, folders = (hooks / "import-path").read_text().splitlines()
    assert noted_for == sys.executable
    assert all(Path(folder).is_dir() for folder in folders.split(":"))
    for stale, works in ((f"{noted_for}\n{tmp_path}\n", False), (f"{noted_for}\n/gone\n", True), ("", True)):
        (hooks / "import-path").write_text(stale)
        assert ("[secret-read]" in answer(hooks, project, "cat .env")) == works


@pytest.mark.slow
@pytest.mark.parametrize(("agent", "expected"), [("claude", "ask"), ("codex", "deny")])
@pytest.mark.parametrize("fault", ["os.abort()", "sum(range(10**12))"], ids=["crash", "stuck in C"])
def test_a_guard_that_dies_at_its_work_does_not_let_the_call_through(fault, agent, expected, hooks, project):
    imports = "import os, hud.runner.jobs.guard as job"
    start_with(hooks, f"{imports}; job.deadline.SECONDS = 0.1; job.judge = lambda *_: {fault}")
    output = answer(hooks, project, "ls", agent)
    assert verdict(output) == expected
    assert "the guard crashed" in output
