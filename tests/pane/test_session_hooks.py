"""hooks/session-start.sh and hooks/cleanup.sh, and the detached process that they hand over to."""

import json
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from hud import checkpoints
from hud.base import files, own_hooks, paths
from hud.install.scripts import copy_hooks
from tests.shells import SHELLS
from tests.support import hud_json, wait_until, write_config

EVENTS = {"session-start": "SessionStart", "cleanup": "SessionEnd"}


def payload(script, **fields):
    return json.dumps({"session_id": "one", "cwd": os.getcwd(), "hook_event_name": EVENTS[script], **fields})


def fire(script, shell=("sh",), agent="claude", command=None, **options):
    """Run the hook as a client does, check that it succeeds quietly, and return its stdout."""
    command = command or [*shell, "-c", own_hooks.command(paths.installed_hooks(), agent, script)]
    options.setdefault("input", payload(script))
    done = subprocess.run(command, capture_output=True, text=True, timeout=60, check=False, **options)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def detached():
    """The lifecycle processes of this test."""
    return [
        process
        for process in psutil.process_iter(["cmdline", "environ"])
        if any(word.endswith("lifecycle") for word in process.info["cmdline"] or ())
        and (process.info["environ"] or {}).get("HOME") == os.environ["HOME"]
    ]


def spooled():
    return [path.read_bytes() for path in Path(paths.state("spool")).glob("*")]


@pytest.fixture
def hooks(project):
    return Path(copy_hooks())


@pytest.fixture
def handed_over(hooks, tmp_path):
    """Put a recorder in Python's place. Returns a function that waits for its arguments and input."""
    note, python = tmp_path / "note", tmp_path / "python"
    python.write_text(f'#!/bin/sh\n{{ echo "$*"; cat; }} >{note}.$$ && mv {note}.$$ {note}\n')
    python.chmod(0o700)
    (hooks / "python").write_text(f"{python}\n")
    return lambda: wait_until(lambda: note.exists() and note.read_text()).split("\n", 1)


@pytest.mark.slow
@pytest.mark.parametrize("shell", SHELLS)
@pytest.mark.parametrize("executed", [False, True], ids=["sourced", "executed"])
@pytest.mark.parametrize(("script", "moment"), [("session-start", "start"), ("cleanup", "end")])
def test_records_the_event_and_hands_over(hooks, handed_over, shell, executed, script, moment):
    text = payload(script, note="100% \\n 世界 $(false) " * 9000)
    command = [*shell, hooks / f"{script}.sh", "gemini"] if executed else None
    fire(script, shell, "gemini", command, input=text)
    assert spooled() == [f"hud1 gemini {os.getpid()} - -\n{text}\0".encode()]
    assert handed_over() == [f"-I -m hud.lifecycle {moment} gemini {os.getpid()}", text]


@pytest.mark.slow
@pytest.mark.parametrize("shell", SHELLS)
@pytest.mark.parametrize("script", EVENTS)
@pytest.mark.parametrize("missing", ["python", "capture-event.sh", "common.sh", "programs", "everything"])
def test_succeeds_in_silence_whatever_is_missing(hooks, shell, script, missing):
    (hooks / "python").write_text("/nonexistent/python\n")
    env = {"PATH": "/nonexistent" if missing == "programs" else os.defpath, "HOME": os.environ["HOME"]}
    if missing == "everything":
        shutil.rmtree(hooks)
    else:
        (hooks / missing).unlink(missing_ok=True)
    assert fire(script, [shutil.which(shell[0]), *shell[1:]], env=env) == ""


@pytest.mark.slow
@pytest.mark.parametrize("shell", SHELLS)
@pytest.mark.parametrize("script", EVENTS)
def test_nothing_of_the_agents_stays_open_while_the_detached_work_goes_on(hooks, shell, script):
    read_end, write_end = os.pipe()
    leaked = [write_end, os.dup2(write_end, 200)]
    command = own_hooks.command(str(hooks), "claude", script)
    files.private_dir(paths.state())
    with files.locked(paths.state("lock")):  # keeps the detached process waiting
        fire(script, command=[*shell, "-c", f"exec 3>&1 9>&2; {command}"], pass_fds=leaked)
        for descriptor in leaked:
            os.close(descriptor)
        with open(read_end, "rb") as pipe:
            assert pipe.read() == b""
        [process] = detached()
        wait_until(lambda: os.getsid(process.pid) == process.pid)
        process.kill()


@pytest.mark.slow
def test_detached_work_ends_at_its_limit(project):
    program = "from hud import lifecycle as it; it.LIMIT_SECONDS = 1; it.main('end', 'claude', '0')"
    files.private_dir(paths.state())
    with files.locked(paths.state("lock")):
        done = subprocess.run([sys.executable, "-c", program], input=b"{}", timeout=50, check=False)
    assert done.returncode == -15


@pytest.mark.slow
@pytest.mark.parametrize("found_by", ["python file", "PATH"])
def test_a_session_with_no_hud_is_stored_and_gets_its_first_checkpoint(hooks, project, found_by):
    if found_by == "PATH":
        (hooks / "python").unlink()
    fire("session-start")
    wait_until(lambda: checkpoints.list_checkpoints(str(project)) and not detached(), timeout=90)
    fire("cleanup")
    wait_until(lambda: not spooled() and not detached(), timeout=90)
    report = hud_json("report")
    assert (report["session"], report["status"], len(report["checkpoints"])) == ("one", "ended", 1)
    assert not os.path.exists(paths.state("lifecycle.log"))


def test_a_mistake_in_the_settings_is_pinned_and_costs_nothing_else(hooks, project):
    write_config("[pane]\nwidth = 3\n")
    fire("session-start")
    wait_until(lambda: checkpoints.list_checkpoints(str(project)) and not detached(), timeout=90)
    assert any("pane.width is 3" in alert["text"] for alert in hud_json("report")["alerts"])


@pytest.mark.slow
@pytest.mark.parametrize("text", [b"", b"[]", b"\xff{", b'{"reason": {}, "cwd": 5}'])
def test_a_malformed_payload_is_no_fault(project, text):
    command = [sys.executable, "-I", "-m", "hud.lifecycle", "start", "claude", "not a pid"]
    assert subprocess.run(command, input=text, check=False).returncode == 0
    assert not os.path.exists(paths.state("lifecycle.log"))


@pytest.mark.parametrize("shell", SHELLS)
def test_says_once_how_to_attach_and_only_to_someone_who_is_there(handed_over, shell):
    for variables in ({"CLAUDE_CODE_ENTRYPOINT": "sdk-cli"}, {"TMUX": "/socket,1,0"}):
        assert fire("session-start", shell, env=os.environ | variables) == ""
    [(key, text)] = json.loads(fire("session-start", shell)).items()
    assert key == "systemMessage"
    assert "`hud` in a second terminal" in text
    assert fire("session-start", shell) == ""


@pytest.mark.parametrize("shell", SHELLS)
def test_repeats_why_hud_run_opened_no_pane(handed_over, shell):
    def said(reason, source):
        env = os.environ | {"HUD_NO_PANE": reason, "TMUX": "/socket,1,0"}
        return fire("session-start", shell, env=env, input=payload("session-start", source=source))

    assert json.loads(said("100% `small`", "startup")) == {"systemMessage": "hud: 100% `small`"}
    assert said("small", "clear") == ""
    for unsafe in ('a"b', "a\\b", "a\nb"):
        assert said(unsafe, "startup") == ""


@pytest.mark.parametrize("shell", SHELLS)
def test_says_that_the_terminals_program_is_missing(handed_over, shell, tmp_path):
    env = os.environ | {"WEZTERM_PANE": "1", "PATH": f"{tmp_path}/bin"}
    (tmp_path / "bin").mkdir()
    for program in ("cat", "mkdir", "mv", shell[0]):
        (tmp_path / "bin" / program).symlink_to(shutil.which(program))
    (tmp_path / "wezterm").touch(0o700)
    assert fire("session-start", shell, env=env | {"WEZTERM_EXECUTABLE_DIR": str(tmp_path)}) == ""
    assert "wezterm is not on your PATH" in json.loads(fire("session-start", shell, env=env))["systemMessage"]


@pytest.mark.parametrize(
    ("variables", "said"),
    [
        ({"GHOSTTY_BIN_DIR": "/usr/bin"}, "can't open a pane in this terminal"),
        ({"GHOSTTY_BIN_DIR": "/Applications/Ghostty.app/Contents/MacOS"}, ""),
        ({"CMUX_SURFACE_ID": "5D-1", "CMUX_BUNDLED_CLI_PATH": "/bin/sh"}, ""),
    ],
)
def test_ghostty_counts_as_a_terminal_that_splits_only_on_macos(handed_over, tmp_path, variables, said):
    (tmp_path / "osascript").touch(0o700)
    env = os.environ | variables | {"TERM_PROGRAM": "ghostty", "PATH": f"{tmp_path}:{os.environ['PATH']}"}
    answer = fire("session-start", ["sh"], env=env)
    assert said in answer
    assert bool(answer) == bool(said)


@pytest.mark.needs("tmux")
def test_a_failure_to_split_is_logged_and_sent_to_the_agents_terminal(hooks, tmux, project, tmp_path):
    (tmp_path / "wezterm").write_text("#!/bin/sh\nprintf 'no such\\007 socket' >&2; exit 1\n")
    (tmp_path / "wezterm").chmod(0o700)
    variables = ["-u", "TMUX", "WEZTERM_PANE=1", f"WEZTERM_EXECUTABLE_DIR={tmp_path}"]
    pane = tmux.open(["env", *variables, "/bin/sh"], project)
    tmux("pipe-pane", "-t", pane, f"cat >{tmp_path}/sent")
    hook = shlex.join(["sh", "-c", own_hooks.command(str(hooks), "claude", "session-start")])
    (project / "hook").write_text(f"echo {shlex.quote(payload('session-start'))} | {hook}; rm hook")
    tmux.press(pane, ". ./hook", "Enter")
    wait_until(lambda: not (project / "hook").exists() and not detached(), timeout=90)
    notification = "\x1b]9;hud: wezterm refused: no such␇ socket; run `hud` in a second terminal to watch\x07"
    wait_until(lambda: notification in (tmp_path / "sent").read_text())
    assert "opening the pane: wezterm refused: no such" in Path(paths.state("lifecycle.log")).read_text()


@pytest.mark.needs("tmux")
def test_the_pane_lasts_through_clear_and_resume_and_goes_at_the_end(hooks, tmux, project):
    pane = tmux.open(["/bin/sh"], project)

    def fire_in_pane(script, **fields):
        hook = shlex.join(["sh", "-c", own_hooks.command(str(hooks), "claude", script)])
        (project / "hook").write_text(f"echo {shlex.quote(payload(script, **fields))} | {hook}; rm hook")
        tmux("send-keys", "-t", pane, ". ./hook", "Enter")
        wait_until(lambda: not (project / "hook").exists() and not detached(), timeout=90)

    fire_in_pane("session-start", source="startup")
    [hud] = tmux.beside(pane)
    tmux.wait_until(hud, str.strip)
    for reason in ("clear", "resume"):
        fire_in_pane("cleanup", reason=reason)
        assert tmux.beside(pane) == [hud]
    for _ in range(2):
        fire_in_pane("cleanup", reason="other")
        wait_until(lambda: tmux.panes() == [pane])
