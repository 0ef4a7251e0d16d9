import os
import time

import pytest

from hud.base import paths, spool
from tests.diagnose.helpers import configure, group, write
from tests.support import capture, hud, hud_json


def test_with_no_hooks_it_says_so_and_creates_nothing(project):
    assert hud("hooks").stdout == "No hooks are configured here.\n"
    assert not os.path.exists(paths.state())


def test_every_field_is_shown_also_from_a_subfolder(project):
    entry = group("./scan.sh --all", "write_.*", name="scan", description="Looks for keys", timeout=5000)
    path = configure("gemini", project, {"hooksConfig": {"disabled": ["scan"]}}, BeforeTool=entry)
    (project / "src").mkdir()
    [hook] = hud_json("hooks", cwd=project / "src")["hooks"]
    expected = {"name": "scan", "description": "Looks for keys", "event": "BeforeTool", "matcher": "write_.*"}
    expected |= {"timeout_ms": 5000, "source": str(path), "scope": "project", "disabled": True, "cost": None}
    assert hook.items() >= expected.items()
    shown = hud("hooks").stdout
    for words in ("scan", "Looks for keys", "BeforeTool", "write_.*", "5.0s", str(path), "disabled", "--all"):
        assert words in shown


@pytest.mark.slow
@pytest.mark.parametrize("command", ["hooks", "profile"])
def test_a_refused_file_is_not_taken_for_one_without_hooks(project, command):
    path = write(project / ".claude/settings.json", '{\n"hooks": {},\n}')
    done = hud(command)
    assert (done.returncode, str(path) in done.stderr) == (1, True)
    assert "No hooks are configured" not in done.stdout


def test_a_refused_file_is_named_and_the_rest_still_listed(project):
    configure(Stop=group("echo fine"))
    path = write(project / ".claude/settings.json", '{\n"hooks": {},\n}')
    done = hud("hooks")
    assert (done.returncode, "echo fine" in done.stdout) == (1, True)
    assert done.stderr.startswith(f"hud: {path}:2: the file has a comma")


def test_a_hook_that_cannot_run_is_not_called_on(project):
    configure(PreToolUse=[group("./gone.sh"), group("true"), group("echo", "bash")])
    assert [bool(hook["broken"]) for hook in hud_json("hooks")["hooks"]] == [True, False, True]
    assert f"{project}/gone.sh does not exist" in hud("hooks").stdout


def test_time_that_one_of_several_hooks_took_is_shown_for_the_group(claude):
    claude.configure(PreToolUse=["sh /hooks/a.sh", "sh /hooks/b.sh"])
    claude.prompt()
    claude.call(before=9)
    assert "One of a.sh, b.sh (claude, PreToolUse) took ~9.0s this week, in 1 run." in hud("hooks").stdout


@pytest.mark.slow
def test_costs_cover_the_chosen_days(project):
    configure(PostToolUse=[group("./typecheck.sh"), group("true")])
    capture({"hook_event_name": "UserPromptSubmit", "session_id": "s", "cwd": str(project), "prompt": "go"})
    hud_json("report")
    ran = {"type": "HookRan", "command": "./typecheck.sh", "event": "PostToolUse", "source": "log"}
    ages = [(10 * 86400, 540_000), *((minutes * 100, 60_000) for minutes in range(41))]
    spool.report("claude", "s", *({**ran, "at": time.time() - age, "duration_ms": ms} for age, ms in ages))
    assert "typecheck.sh, took 41m00s this week, in 41 runs" in hud("hooks").stdout
    dear, silent = hud_json("hooks", "--days", "30")["hooks"]
    assert dear["cost"] == {"runs": 42, "failures": 0, "total_ms": 3_000_000, "estimated": False}
    assert silent["cost"] is None
