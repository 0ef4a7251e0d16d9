import json
import os
import subprocess
import sys
import time

from hud.base import paths, spool
from hud.feed.ingest import ingest_pending
from tests.sessions import Claude, report_of
from tests.support import hud, wait_until, write_config


def test_it_tells_status_context_alert_and_checkpoint(claude):
    assert hud("statusline").stdout == "no session\n"
    claude.prompt()
    claude.send("Stop", context_window={"context_window_size": 200_000})
    claude.hook_ran("x #[fg=red]\x1b", "hook_non_blocking_error", exitCode=127)
    spool.report("claude", claude.session, {"type": "CheckpointTaken", "id": 14})
    ingest_pending()
    claude.used("message", 31_000)
    assert (
        hud("statusline").stdout
        == "idle · context 31k/200k 16% · ! x ♯[fg=red]␛ can't start (127) · checkpoint 14\n"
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
    line, modules = printed.splitlines()
    return line, "msgspec" in modules.split()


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
    assert loading() == ("idle · context 31k · checkpoint 3", False)
    assert [tool["status"] for tool in report_of()["tools"]] == ["ok"]


def test_it_stores_first_what_is_not_routine(claude):
    claude.prompt()
    ingest_pending()
    claude.send("PermissionRequest", **claude.start(command="deploy"))
    line, has_loaded_decoders = loading()
    assert line.startswith("NEEDS YOU")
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
