import signal
import subprocess
import sys

import pytest

from hud.base import process
from hud.base.liveness import is_alive
from tests.support import wait_until


def sh(script, timeout=20, **options):
    return process.run(["sh", "-c", script], timeout=timeout, **options)


def test_passes_input_environment_and_directory(tmp_path):
    done = sh('cat; echo "$WORD" >&2; pwd -P >&2; exit 3', input=b"in", env={"WORD": "w"}, cwd=str(tmp_path))
    assert (done.exit_code, done.stdout, done.stderr) == (3, b"in", f"w\n{tmp_path.resolve()}\n".encode())
    assert not (done.timed_out or done.held_open or done.dropped)


def test_arguments_reach_the_program_as_they_are():
    words = ["a b", "$HOME", "'\"", "*", "-ü;"]
    assert process.run(["printf", r"%s\n", *words], timeout=20).stdout.decode().splitlines() == words


def test_large_input_is_echoed_or_left_unread_without_a_deadlock():
    data = b"x" * 900_000
    assert sh("cat", input=data).stdout == data
    assert sh("exit 0", input=data).exit_code == 0


def test_keeps_both_ends_of_a_long_output():
    done = sh("printf start; head -c 1000000 /dev/zero; printf end >&2", max_output=16, merge_output=True)
    assert (done.stdout, done.dropped) == (b"start" + b"\0" * 8 + b"end", 1_000_008 - 16)


def test_a_missing_program_is_an_error():
    with pytest.raises(FileNotFoundError):
        process.run(["no-such-program"], timeout=1)


def test_the_limit_brings_sigterm_first():
    done = sh("trap 'echo tidied; exit 0' TERM; sleep 100 & wait", timeout=0.5)
    assert (done.timed_out, done.stdout) == (True, b"tidied\n")


@pytest.mark.slow
def test_what_ignores_sigterm_is_killed_with_its_children():
    done = sh("trap '' TERM; sleep 100 & echo $!; wait", timeout=0.5)
    assert (done.timed_out, done.exit_code) == (True, -signal.SIGKILL)
    wait_until(lambda: not is_alive(int(done.stdout)))


@pytest.mark.slow
@pytest.mark.parametrize("script", ["exec >&- 2>&-; sleep 100", "yes"])
def test_the_limit_holds_whatever_the_output_does(script):
    assert sh(script, timeout=0.3).timed_out


def test_a_background_child_holding_the_output_is_not_waited_for():
    done = sh("sleep 3 & echo done")
    assert (done.exit_code, done.stdout, done.held_open, done.timed_out) == (0, b"done\n", True, False)


@pytest.mark.slow
def test_the_program_dies_with_its_caller(tmp_path):
    script = "trap '' TERM; cat; echo $$ >pid.new; mv pid.new pid; sleep 100"
    code = f"from hud.base import process; process.run(['sh', '-c', {script!r}], timeout=100)"
    with subprocess.Popen([sys.executable, "-c", code], cwd=tmp_path) as caller:
        wait_until((tmp_path / "pid").exists)
        caller.kill()
    wait_until(lambda: not is_alive(int((tmp_path / "pid").read_text())))
