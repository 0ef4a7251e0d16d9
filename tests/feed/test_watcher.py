"""The watcher of hooks, with real processes. This test's own process stands in for the client."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

from hud.base import paths
from hud.events import ConfiguredHook
from hud.feed.watcher import proc, recognition, runs
from tests.diagnose.helpers import configure, group, write
from tests.sessions import report_of, spool
from tests.support import wait_until
from tests.watching import follows, open_feed, ready_watchers, wait_for_watcher

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")

HELD = "#!/bin/sh\nread -r code\nexit $code\n"  # lives until it is told how to end


def script(path, text=HELD):
    write(path, text)
    path.chmod(0o755)
    return path


def start(command, cwd, **variables):
    return subprocess.Popen(
        ["bash", "-c", command], stdin=subprocess.PIPE, cwd=cwd, env=os.environ | variables
    )


def fire(project, event, **fields):
    common = {"session_id": "s", "cwd": str(project), "turn_id": "t", "model": "m"}
    spool(common | {"hook_event_name": event, **fields}, agent="codex")


def fire_until_followed(watcher, project, child):
    """A busy machine may let the HUD take an event before the watcher has read it."""

    def is_followed():
        fire(project, "PreToolUse", tool_name="Bash", tool_use_id="1", tool_input={"command": "ls"})
        return follows(watcher, child.pid)

    wait_until(is_followed, timeout=90)


def timed():
    return {hook["name"]: hook for hook in report_of()["hooks"]}


@pytest.mark.slow
def test_two_huds_tell_of_a_run_once_and_of_no_other_child_and_the_second_takes_over(project, home):
    gate = script(project / "gate.sh")
    configure("codex", PreToolUse=[group(f"{gate} --strict")])
    with open_feed() as second:
        watcher = wait_for_watcher(second)
        with open_feed() as first:
            other = start(f"{gate} private-words", project)
            agents_own = start(f"{gate} --strict", project, CODEX_TOOL_CALL_ID="1")
            began = time.monotonic()
            hook = start(f"{gate} --strict", project)
            fire_until_followed(watcher, project, hook)
            least_ms = (proc.now() - proc.born(hook.pid)) * 1000
            for child in (other, agents_own, hook):
                child.stdin.write(b"1\n")
                child.stdin.close()
            found = wait_until(timed, timeout=90)  # none is reaped, so any kernel tells the exit code
            assert least_ms - 20 <= found["gate.sh"]["max_ms"] <= (time.monotonic() - began) * 1000 + 20
            assert ready_watchers(first, second) == [watcher]
            second.kill()
            assert wait_for_watcher(first) != watcher
    assert [child.wait() for child in (other, agents_own, hook)] == [1, 1, 1]
    assert [(name, each["runs"], each["estimated"]) for name, each in timed().items()] == [
        ("gate.sh", 1, False)
    ]
    assert [alert["kind"] for alert in report_of()["alerts"]] == ["hook_failing"]
    stored = b"".join(path.read_bytes() for path in Path(paths.state()).rglob("*") if path.is_file())
    assert b"--strict" in stored
    assert b"private-words" not in stored


@pytest.mark.slow
def test_no_watcher_runs_until_there_is_a_hook_to_watch(project, home):
    with open_feed() as feed:
        fire(project, "UserPromptSubmit", prompt="Go")
        wait_until(lambda: not os.listdir(paths.state("spool")))
        assert not feed.children()
        configure("codex", Stop=[group("true")])
        fire(project, "UserPromptSubmit", prompt="Again")
        watcher = wait_for_watcher(feed)
    assert not psutil.pid_exists(watcher.pid)


@pytest.mark.parametrize(
    "command",
    [
        "./my\\ hooks/a.sh",
        '"$HOME/b.sh" --fast "two words"',
        "~/b.sh --slow",
        "MODE=1 env X=2 sh ~/b.sh --$UNKNOWN_TO_US-x",
        'cd "my hooks" && exec ./a.sh moved',
        "true\nsh -c 'read -r code'",
        "cat | cat >/dev/null",
        "bash -c '~/b.sh inner'",
    ],
)
def test_a_hook_is_recognised_in_whatever_form_its_shell_leaves_it(command, project, home):
    script(project / "my hooks/a.sh")
    script(home / "b.sh")
    configure("codex", Stop=[group(command), group("~/b.sh"), group("$ANYTHING")])
    known = recognition.signatures("codex", str(project))
    with start(command, project, UNKNOWN_TO_US="y") as child:
        wait_until(lambda: psutil.Process(child.pid).status() == psutil.STATUS_SLEEPING)
        found = recognition.recognise(known, proc.arguments(child.pid))
    assert [each.hook.command for each in found] == [command]


@pytest.mark.parametrize(
    "arguments",
    [["bash", "-lc", "cd a && npm test"], ["npm", "test", "-x"], ["git", "log", "npm", "test"], []],
)
def test_a_command_that_only_holds_a_hooks_words_is_none(arguments, project, home):
    configure("codex", Stop=[group("npm test")])
    assert recognition.recognise(recognition.signatures("codex", str(project)), arguments) == []


@pytest.mark.parametrize(
    ("ms", "exit_code", "background", "outcome"),
    [
        (50, 0, False, "ok"),
        (50, 1, False, "failed"),
        (50, 127, False, "cannot_start"),
        (50, 2, False, "blocked"),
        (50, 2, True, "unknown"),
        (50, None, False, "unknown"),
        (50, -signal.SIGSEGV, False, "failed"),
        (1990, -signal.SIGKILL, False, "timed_out"),
        (50, -signal.SIGTERM, False, None),
    ],
)
def test_what_the_end_of_a_process_says(ms, exit_code, background, outcome):
    hook = ConfiguredHook("PreToolUse", "x", "settings", timeout_ms=2000, background=background)
    run = runs.run_of("codex", hook, 1, ms, exit_code)
    assert (run and run.outcome) == outcome
