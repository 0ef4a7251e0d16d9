"""The capture hook and its reader, with real shells, FIFOs and signals."""

import json
import os
import shutil
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from hud.base import files, own_hooks, paths
from hud.feed.fifo import Fifo
from hud.feed.ingest import ingest_pending
from hud.history.store import History
from tests.sessions import report_of
from tests.shells import SHELLS
from tests.support import capture, wait_until

COMMAND = own_hooks.command(paths.packaged_hooks(), "claude", "capture-event")
READER = "import time; from hud.feed.live import LiveFeed; LiveFeed(len).start(); time.sleep(300)"
SIZES = (
    [200] * 20 + [7900, 7990, 8000, 8050, 8192, 8300] * 3 + [70_000] * 20 + [1_000_000] * 4 + [10_000_000] * 2
)


def event(number, size):
    """Its own output is its checksum: a torn one would not parse, or not have this length."""
    result = {"tool_name": "Bash", "tool_use_id": str(number), "tool_input": {"command": str(number)}}
    payload = {"session_id": "s", "hook_event_name": "PostToolBatch", "tool_calls": [result]}
    result["tool_response"] = "é}" * (max(size - len(json.dumps(payload)), 3) // 3)
    return json.dumps(payload, ensure_ascii=False).encode(), len(result["tool_response"])


def run_hook(data, shell=("sh",), before="", **options):
    done = subprocess.run(
        [*shell, "-c", before + COMMAND], input=data, capture_output=True, timeout=60, check=False, **options
    )
    assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")


@pytest.fixture
def reader():
    with subprocess.Popen([sys.executable, "-c", READER]) as process:
        wait_until(lambda: os.path.exists(paths.state("news")))
        yield process
        process.kill()


@pytest.mark.slow
@pytest.mark.parametrize("state", ["running", "absent", "stopped", "killed"])
@pytest.mark.parametrize("shell", SHELLS)
def test_64_writers_lose_and_tear_nothing(shell, state, request):
    reader = None if state == "absent" else request.getfixturevalue("reader")
    if state == "stopped":
        reader.send_signal(signal.SIGSTOP)
    events = [event(number, size) for number, size in enumerate(SIZES)]
    with ThreadPoolExecutor(len(events)) as pool:
        writers = [pool.submit(run_hook, data, shell) for data, _ in events]
        if state == "killed":
            writers[20].result()
            reader.kill()
        for writer in writers:
            writer.result()
    if state == "stopped":
        reader.send_signal(signal.SIGCONT)
    if state in ("running", "stopped"):
        wait_until(lambda: not os.listdir(paths.state("spool")))
    report = report_of()
    got = sorted((int(tool["summary"]), tool["output_chars"]) for tool in report["tools"])
    assert len(events) == 64
    assert got == [(number, characters) for number, (_, characters) in enumerate(events)]
    assert report["unread"] == {}


def test_a_small_event_travels_through_the_fifo_itself():
    data, _ = event(1, 1000)
    with Fifo() as fifo:
        run_hook(data)
        (content,) = fifo.drain().values()
    assert content == f"hud1 claude {os.getpid()} - -\n".encode() + data


def test_huds_that_start_beside_a_stopped_one_never_let_the_pipe_fill():
    with Fifo(), files.locked(paths.state("lock")):  # all that a stopped HUD does
        for number in range(20):
            run_hook(event(number, 7500)[0])
            with Fifo() as started:
                started.reopen()
    assert len(report_of()["tools"]) == 20


def test_half_a_frame_that_another_reader_left_behind_spoils_no_event():
    run_hook(event(1, 1000)[0])
    [spooled] = Path(paths.state("spool")).iterdir()
    with Fifo() as fifo:
        os.write(fifo.descriptor, f"{spooled.name} ".encode() + spooled.read_bytes()[:500])
        run_hook(event(2, 1000)[0])
        ingest_pending(fifo)
    report = report_of()
    assert (len(report["tools"]), report["unread"]) == (2, {})


@pytest.mark.slow
def test_a_reader_replaces_a_removed_fifo(reader):
    os.unlink(paths.state("fifo"))
    run_hook(event(1, 200)[0])
    wait_until(lambda: Path(paths.state("fifo")).is_fifo() and not os.listdir(paths.state("spool")))
    assert len(report_of()["tools"]) == 1


def test_a_reader_follows_the_transcript(reader, claude):
    capture(claude.payload("UserPromptSubmit"))
    with History() as history:
        wait_until(lambda: history.session(claude.session))
        claude.used("message", 123)
        wait_until(lambda: history.session(claude.session).context == 123)


@pytest.mark.parametrize("shell", SHELLS)
@pytest.mark.parametrize(
    "trouble",
    ["ulimit -f 0; ", "HUD_DIR=/dev/null/nowhere; ", "unset HOME; HUD_DIR=/dev/full; ", "PATH=/nowhere; "],
    ids=["no room", "no folder", "no home", "no programs"],
)
def test_it_is_silent_and_exits_0_whatever_is_wrong(shell, trouble):
    for size in (200, 1_000_000):
        run_hook(event(1, size)[0], shell, trouble)


@pytest.mark.parametrize("shell", SHELLS)
def test_a_removed_script_blocks_nothing(shell, tmp_path):
    command = own_hooks.command(str(tmp_path / "it's gone"), "claude", "capture-event")
    done = subprocess.run([*shell, "-c", command], input=b"{}", capture_output=True, check=False)
    assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")


def test_the_spool_is_private():
    run_hook(event(1, 200)[0], before="umask 0; ")
    spool = Path(paths.state("spool"))
    assert [path.stat().st_mode & 0o777 for path in (spool.parent, spool, *spool.iterdir())] == [
        0o700,
        0o700,
        0o600,
    ]


@pytest.mark.parametrize("shell", SHELLS)
def test_past_the_quota_the_largest_go_and_are_counted(shell, monkeypatch):
    monkeypatch.setenv("HUD_SPOOL_KB", "1000")
    for number in range(5):
        run_hook(event(number, 200)[0])
    run_hook(event(5, 5_000_000)[0], shell)
    wait_until(lambda: os.path.exists(paths.state("dropped")) and os.path.getsize(paths.state("dropped")))
    report = report_of()
    assert (len(report["tools"]), report["unread"]) == (5, {"dropped": 1})
    assert "1 event dropped" in report["alerts"][0]["text"]


@pytest.mark.slow
def test_a_state_folder_that_is_removed_under_a_reader_comes_back(reader):
    shutil.rmtree(paths.state())
    run_hook(event(1, 200)[0])
    wait_until(lambda: Path(paths.state("fifo")).is_fifo() and not os.listdir(paths.state("spool")))
    assert len(report_of()["tools"]) == 1
