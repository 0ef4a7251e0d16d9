import json
import os
import subprocess
import sys
import time

import pytest

from hud.base import paths, spool
from hud.feed.ingest import ingest_pending
from tests.sessions import Claude, report_of
from tests.support import hud, wait_until, write_config


def test_it_tells_status_context_alert_and_checkpoint(claude):
    assert hud("statusline").stdout == "no session\n"
    claude.prompt()
    claude.send("Stop", context_window={"context_window_size": 200_000})
    claude.hook_ran("echo '#[fg=red]\x1b'", "hook_non_blocking_error", exitCode=127)
    spool.report("claude", claude.session, {"type": "CheckpointTaken", "id": 14})
    ingest_pending()
    claude.used("message", 31_000)
    assert (
        hud("statusline").stdout
        == "done · context 31k/200k 16% · ! echo ♯[fg=red]␛ can't start (127) · checkpoint 14\n"
    )


def test_claudes_input_picks_the_session_and_brings_cost_and_limits(project):
    Claude(project, "mine").send("SessionStart")
    Claude(project, "later").prompt()
    given = {
        "session_id": "mine",
        "cost": {"total_cost_usd": 1.5},
        "rate_limits": {"five_hour": {"used_percentage": 42}},
    }
    assert hud("statusline", input=json.dumps(given)).stdout == "idle\n"
    report = report_of("mine")
    assert (report["cost_usd"], report["rate_limits"]) == (1.5, {"5h": 42})


def line(**given):
    return hud("statusline", input=json.dumps(given)).stdout.removesuffix("\n")


def with_share(tokens, share, version="2.1.358"):
    window = {
        "context_window_size": 10**6,
        "used_percentage": share,
        "current_usage": {"input_tokens": tokens},
    }
    return line(session_id="session-1", version=version, context_window=window)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("tokens", "share", "version", "shown"),
    [
        (200_000, 50, "2.1.358", "200k/400k 50%"),
        (200_000, 20, "2.1.358", "200k/1.0M 20%"),
        (200_000, 20, "2.1.186", "200k"),
        (20_000, 5, "2.1.358", "20k"),
        (210_000, 46, "2.1.358", "210k"),
    ],
)
def test_the_clients_share_gives_the_limit_only_where_it_settles_it(claude, tokens, share, version, shown):
    claude.send("SessionStart")
    assert with_share(tokens, share, version) == f"idle · context {shown}"


def test_a_limit_stands_until_the_clients_share_contradicts_it(claude):
    claude.send("SessionStart")
    with_share(200_000, 50)
    assert json.loads(hud("statusline", "--json").stdout)["limit"] == 400_000
    assert with_share(20_000, 5) == "idle · context 20k/400k 5%"
    assert with_share(210_000, 46) == "idle · context 210k"
    assert report_of()["tokens"]["limit"] is None


def test_the_clients_sum_of_iterations_is_not_the_context(claude):
    claude.send("SessionStart")
    iterations = [{"type": "message", "input_tokens": tokens} for tokens in (90_000, 91_000)]
    claude.record(type="assistant", message={"usage": {"input_tokens": 181_000, "iterations": iterations}})
    window = {"current_usage": {"input_tokens": 181_000}}
    assert line(transcript_path=str(claude.transcript), context_window=window) == "idle · context 91k"


def test_rate_limits_go_when_they_are_reset(claude):
    claude.send("SessionStart")
    limits = {
        "five_hour": {"used_percentage": 42, "resets_at": time.time() - 1},
        "seven_day": {"used_percentage": 7, "resets_at": time.time() + 3600},
    }
    line(session_id=claude.session, rate_limits=limits)
    assert report_of()["rate_limits"] == {"7d": 7}


def test_it_tells_what_runs_how_long_it_is_silent_and_what_is_wanted(claude):
    claude.now = time.time() - 250
    claude.send("UserPromptSubmit", prompt="Go on", permission_mode="plan")
    claude.send("SubagentStart", agent_id="one", agent_type="Explore")
    server = claude.start(command="serve", run_in_background=True)
    claude.finish(server, {"backgroundTaskId": "server"})
    assert line() == "working 4m · silent 4m · 1 subagent · 1 in the background · plan mode"
    claude.send("PermissionRequest", **claude.start(command="npm publish #[fg=red]"))
    assert line().startswith("NEEDS YOU 4m: npm publish ♯[fg=red] · 1 subagent")
    assert json.loads(hud("statusline", "--json").stdout)["wants"]["kind"] == "permission"


def test_it_names_a_compaction_and_an_api_error(claude):
    claude.prompt()
    claude.send("StopFailure", error="overloaded")
    assert line().startswith("API error · ")
    claude.now = time.time()
    claude.send("PreCompact", trigger="manual")
    assert line().startswith("compacting")


def test_it_counts_the_other_sessions_that_need_the_user(project):
    Claude(project, "mine").send("SessionStart")
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as process:
        others = [Claude(project, "answered"), Claude(project, "killed", pid=process.pid)]
        for other in others:
            other.prompt()
        ingest_pending()
        calls = [other.start(command="deploy") for other in others]
        for other, call in zip(others, calls, strict=True):
            other.send("PermissionRequest", **call)
        assert line(session_id="mine") == "idle · 2 others need you"
    assert line(session_id="mine") == "idle · 1 other needs you"
    assert (
        json.loads(hud("statusline", "--json", input='{"session_id": "mine"}').stdout)["others_waiting"] == 1
    )
    others[0].finish(calls[0])
    assert line(session_id="mine") == "idle"


def test_it_stays_with_the_agent_that_started_another(project):
    Claude(project, "parent").send("SessionStart")
    Claude(project, "child").prompt()
    spool.report("claude", "child", {"type": "FactsLearned", "parent": "parent"})
    assert line() == "idle"


def test_it_says_why_it_is_behind(claude):
    claude.send("SessionStart")
    ingest_pending()
    write_config("[history]\nprompts = 1\n")
    claude.prompt()
    done = hud("statusline", "--json")
    assert (done.returncode, json.loads(done.stdout)["status"]) == (0, "idle")
    assert "history.prompts" in json.loads(done.stdout)["alert"]


def loading(*given):
    code = "import sys; from hud.cli import main; main(); print(*sys.modules)"
    printed = subprocess.check_output(
        [sys.executable, "-c", code, "statusline"], input="".join(given), text=True
    )
    shown, modules = printed.splitlines()
    return shown, "msgspec" in modules.split()


def test_it_sees_past_routine_events_and_stores_them_afterwards(claude):
    claude.send("SessionStart")
    ingest_pending()
    claude.now = time.time() + 100  # so that the line has no age in it
    claude.prompt()
    spool.report("claude", claude.session, {"type": "CheckpointTaken", "id": 3})
    claude.used("message", 31_000)
    claude.call()
    assert loading() == ("working · context 31k · checkpoint 3", False)
    wait_until(lambda: not os.listdir(paths.state("spool")))
    claude.send("Stop")
    assert loading() == ("done · context 31k · checkpoint 3", False)
    assert [tool["status"] for tool in report_of()["tools"]] == ["ok"]


def test_it_stores_first_what_is_not_routine(claude):
    claude.prompt()
    ingest_pending()
    claude.send("PermissionRequest", **claude.start(command="deploy"))
    shown, has_loaded_decoders = loading()
    assert shown.startswith("NEEDS YOU")
    assert has_loaded_decoders


def test_it_follows_the_session_that_overtook_the_stored_one(project):
    Claude(project, "first").prompt()
    ingest_pending()
    Claude(project, "second").send("SessionStart")
    assert hud("statusline").stdout == "idle\n"


def test_it_does_not_rely_on_a_hud_that_stores_nothing(claude):
    claude.send("SessionStart")
    ingest_pending()
    os.mkfifo(paths.state("fifo"))
    with open(paths.state("fifo"), "r+b", buffering=0):
        claude.prompt()
        assert hud("statusline").stdout.startswith("working")


def test_it_neither_waits_on_a_silent_pipe_nor_loads_the_hud(claude):
    claude.send("SessionStart")
    ingest_pending()
    code = "import sys; from hud.cli import main; main(); print(*sys.modules)"
    silent, held_open = os.pipe()
    printed = subprocess.check_output(
        [sys.executable, "-c", code, "statusline"], stdin=silent, text=True, timeout=30
    )
    os.close(silent)
    os.close(held_open)
    assert printed.startswith("idle\n")
    assert not {"textual", "rich", "msgspec", "argparse"} & set(printed.split())
