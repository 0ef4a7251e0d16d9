"""Limits, crashes, sharing, feedback and running by hand, with shell scripts for tools."""

import os
import pty
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from hud.base import paths, trust
from hud.base.liveness import is_alive
from hud.checks import settings
from tests.checks.sample import AWKWARD
from tests.support import hud, wait_until, write_config

TOKEN = "ghp_" + "aB3dE6gH9jK2" * 3


def linter(sample, script):
    return sample.write({".eslintrc": ""}).program("node_modules/.bin/eslint", script)


def trusted(sample, text):
    sample.write({".hud.toml": text})
    trust.grant(str(sample.root / ".hud.toml"), text.encode())
    return sample


@pytest.mark.slow
def test_the_time_limit_ends_the_tool_and_is_no_failure(sample):
    write_config("[checks]\ntimeout = 1")
    late = linter(sample, "trap '' TERM; sleep 100 & echo $! >.git/pid; wait").edit(
        "lint-changed", "a.js", ""
    )
    assert (late.status, late.told, late.shown) == ("timed_out", "", "eslint timed out after 1 s")
    wait_until(lambda: not is_alive(int((sample.root / ".git/pid").read_text())))


def test_limits_stay_below_the_clients(sample):
    trusted(sample, "[checks]\ntimeout = 500\nproject_timeout = 20")
    write_config("[checks]\ntimeout = 100")
    assert [settings.client_timeout(hook) for hook in ("test-changed", "test-project")] == [130, 330]
    assert settings.load(str(sample.root), by_hand=False)[0][:2] == (100, 20)
    assert settings.load(str(sample.root), by_hand=True)[0][:2] == (500, 20)


@pytest.mark.parametrize(
    "script",
    [
        "kill -SEGV $$",
        "echo 'bad option' >&2; exit 2",
        "echo 'Traceback (most recent call last):'; exit 1",
        "exit 1",
        "exec no-such-program",
    ],
)
def test_a_crash_is_not_a_finding(sample, script):
    crashed = linter(sample, script).edit("lint-changed", "a.js", "")
    assert (crashed.status, crashed.told, crashed.hook["outcome"]) == ("crashed", "", "ok")


def test_paths_outside_the_project_are_skipped(sample, tmp_path):
    linter(sample, "echo ran; exit 1")
    for outside in (tmp_path / "a.js", Path(f"{sample.root}2.js")):
        outside.write_text("")
        assert sample.edit("lint-changed", outside).status == "skipped"
    (sample.root / "link.js").symlink_to(tmp_path / "a.js")
    assert sample.edit("lint-changed", "link.js").status == "skipped"
    assert sample.edit("lint-changed", "deleted.js").status == "skipped"


def test_a_tool_call_that_edits_nothing_runs_nothing(sample):
    linter(sample, "echo ran; exit 1").write({"a.js": ""})
    assert sample.fire("lint-changed", sample.edit_payload("a.js") | {"tool_name": "Read"}).events == []


def test_parallel_edits_share_a_whole_project_run(sample):
    names = [f"f{number}.ts" for number in range(6)]
    errors = "".join(f"echo '{name}(1,1): error TS1: wrong {TOKEN}';" for name in names)
    # The first run lasts until every hook has asked for one.
    script = f"echo >>.git/runs; until [ -e .git/go ]; do sleep 0.05; done; {errors} exit 2"
    sample.write({"tsconfig.json": {}} | dict.fromkeys(names, "")).program("node_modules/.bin/tsc", script)
    hooks = [sample.start("typecheck-changed", sample.edit_payload(name)) for name in names]
    spool = Path(paths.state("spool"))
    wait_until(lambda: sum(b'"running"' in path.read_bytes() for path in spool.glob("*")) == len(names))
    sample.write({".git/go": ""})
    for name, hook in zip(names, hooks, strict=True):
        assert [line.split(":")[0] for line in sample.finish(hook).told.splitlines()[1:-1]] == [name]
    assert (sample.root / ".git/runs").read_text() == "\n"

    sample.edit("typecheck-changed", names[0], "a later edit")
    assert (sample.root / ".git/runs").read_text() == "\n\n"
    for path in Path(paths.state("checks")).rglob("*"):
        assert path.stat().st_mode & 0o077 == 0
        assert path.is_dir() or TOKEN.encode() not in path.read_bytes()


def test_outside_git_a_new_type_error_is_told_from_the_last_run(sample):
    shutil.rmtree(sample.root / ".git")
    sample.write({"tsconfig.json": {}, "errors": "old.ts(1,1): error TS1: old\n"})
    sample.program("node_modules/.bin/tsc", "cat errors; exit 2")
    assert sample.edit("typecheck-changed", "a.ts", "").told == ""
    sample.write({"errors": "old.ts(9,1): error TS1: old\nuser.ts(1,1): error TS2: new\n"})
    assert sample.edit("typecheck-changed", "a.ts").told.splitlines()[1:-1] == ["user.ts:1:1: TS2: new"]


def test_outside_git_ignored_folders_hold_no_related_tests(sample):
    shutil.rmtree(sample.root / ".git")
    tests = dict.fromkeys(("tests/test_a.py", "out/test_a.py", ".tox/test_a.py", "venv/test_a.py"), "")
    sample.write(tests | {".gitignore": "\ufeffout/\r\n"}).program(".venv/bin/pytest", 'echo "$*"; exit 1')
    assert sample.edit("test-changed", "a.py", "").told.endswith("looponfail ./tests/test_a.py")


def test_feedback_is_short_plain_and_redacted_and_counts_the_rest(sample):
    noise = [f"\x1b[32mok\x1b[0m {number} 認証🙂" for number in range(5000)]
    noise[2500] = f"\x1b[31merror\x1b[0m: \x1b]8;;link\x07bad token\x1b]8;;\x07 {TOKEN[:9]}\x1b[1m{TOKEN[9:]}"
    failed = (
        linter(sample, "cat noise; exit 1")
        .write({"noise": "\n".join(noise)})
        .edit("lint-changed", "a.js", "")
    )
    lines = failed.told.splitlines()
    assert lines[1].startswith("error: bad token ")
    assert lines[-1] == f"... and {5000 - len(lines) + 2:,} more lines"
    for text in (failed.told, failed.shown):
        assert len(text.encode()) < 9000
        assert not any(part in text for part in (TOKEN[9:], "\x1b", "␛", "[0m"))


@pytest.mark.slow
@pytest.mark.parametrize(("ending", "status"), [("exit 1", "failed"), ("exit 2", "crashed")])
def test_a_flood_is_read_at_its_ends(sample, ending, status):
    flood = linter(sample, f"echo error: first; yes | head -c 40000000; {ending}").edit(
        "lint-changed", "a.js", ""
    )
    assert flood.status == status
    assert "error: first" in flood.shown
    assert "in the middle were not read" in flood.shown


def test_many_findings_are_counted(sample):
    source = "".join(f"missing_{number}\n" for number in range(1000))
    failed = sample.write({"ruff.toml": "lint.select = ['F']"}).edit("lint-changed", "a.py", source)
    lines = failed.told.splitlines()
    assert (len(failed.told) < 9000, failed.events[-1]["count"]) == (True, 1000)
    assert lines[-1] == f"... and {1000 - len(lines) + 2} more findings"


def test_a_projects_commands_wait_for_trust(sample):
    text = '[[checks.commands]]\nrun = ["./judge", "-x", "{files}"]\npatterns = ["*.sh", "!vendor/*"]\n'
    sample.write({".hud.toml": text}).program("judge", "printf '<%s>' \"$@\"; exit 3")
    name = f"{AWKWARD}.sh"
    waiting = sample.edit("lint-changed", name, "")
    assert (waiting.status, "hud trust" in waiting.shown) == ("skipped", True)
    assert trusted(sample, text).edit("lint-changed", name).told.endswith(f"<-x><./{name}>")
    assert sample.edit("lint-changed", "vendor/a.sh", "").status == "skipped"
    assert sample.edit("test-changed", name).status == "skipped"
    assert sample.write({".hud.toml": text + "#"}).edit("lint-changed", name).status == "skipped"


@pytest.mark.slow
@pytest.mark.parametrize("channel", [pty.openpty, lambda: os.pipe()[::-1]], ids=["terminal", "silent pipe"])
def test_by_hand_it_checks_what_git_shows_as_changed(sample, channel):
    sample.write({"ruff.toml": "", "kept.py": "old\n", "gone.py": "", "moved.py": ""}).commit()
    sample.write({f"new/{AWKWARD}.py": "print(missing)\n"})
    (sample.root / "gone.py").unlink()
    ours, theirs = channel()
    command = [sys.executable, "-m", "hud", "hook", "lint-changed"]
    done = subprocess.run(command, stdin=theirs, cwd=sample.root / "new", capture_output=True, check=False)
    os.close(ours)
    os.close(theirs)
    assert done.returncode == 1
    assert done.stdout.decode().splitlines() == [
        "Lint failed (ruff):",
        f"new/{AWKWARD}.py:1:7: Undefined name `missing` [F821]",
    ]


def test_by_hand_with_nothing_changed(sample):
    done = hud("hook", "lint-changed", cwd=sample.write({"a.py": ""}).commit().root)
    assert (done.returncode, done.stdout) == (0, "skipped: no changed file lies in the project\n")
