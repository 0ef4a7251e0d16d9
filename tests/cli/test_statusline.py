import json
import os
import subprocess
import sys

from hud.base import spool
from hud.feed.ingest import ingest_pending
from tests.sessions import Claude, report_of
from tests.support import hud, write_config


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
