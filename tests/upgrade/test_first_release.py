"""The first release records real sessions, and today's takes them over."""

import os
import re
import signal
import sqlite3
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

import pytest

from tests.checkpoints.support import picture
from tests.driver.clients import AGENTS
from tests.upgrade import recording, reports
from tests.upgrade.installation import Installation, copy
from tests.upgrade.recording import MISSED, REFUSED

pytestmark = [pytest.mark.needs("first-release", *AGENTS), pytest.mark.timeout(900)]

KILLED = Path(__file__).with_name("killed.py")
NEVER = -1
SPOOL_REMOVAL = re.compile(r"os\.remove \d")


class Recorded(NamedTuple):
    installation: Installation
    agents: list
    files_at_start: dict  # of each client's project
    old_account: dict  # what the first release reports, once it has read the spool
    root: Path

    def rewind(self, *folders):
        """Stored data names absolute paths, so a copy has to go back where it was made."""
        for folder in folders:
            copy(self.root / f"{folder}.saved", self.root / folder)

    def to_be_kept(self):
        return reports.to_be_kept(self.old_account, self.agents)

    def account(self):
        return reports.of_everything(self.installation, self.agents)


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    root = tmp_path_factory.mktemp("upgrade").resolve()
    installation = Installation(root)
    with recording.every_client(root / "users", installation) as agents:
        files_at_start = recording.record(agents, installation)
        for folder in ("state", "users"):
            copy(root / folder, root / f"{folder}.saved")
        old_account = reports.of_everything(installation, agents)
        installation.upgrade()
        yield Recorded(installation, agents, files_at_start, old_account, root)


@pytest.fixture
def upgraded(recorded):
    """The new code is in place, and none of it has run on the data."""
    recorded.rewind("state", "users")
    return recorded


def files_with_the_password(installation):
    files = (path for path in installation.state.rglob("*") if path.is_file())
    return {path.name for path in files if MISSED.leaks(path.read_bytes().decode(errors="replace"))}


def verdicts(audit_log, agent):
    entries = (entry for entry in audit_log if entry["agent"] == agent.name and entry["hook"] == "guard")
    return [(entry["result"], entry["command"]) for entry in entries]


def test_the_recording_has_all_that_an_upgrade_could_lose(upgraded):
    installation = upgraded.installation
    assert {"history.db", "audit.jsonl", "log.json"} <= files_with_the_password(installation)
    for agent in upgraded.agents:
        cut, whole = (
            each for each in upgraded.old_account["history"].values() if each["agent"] == agent.name
        )
        assert reports.statuses(whole)[:4] == ["ok", "failed", "denied", "ok"]
        assert any(call["subagent"] for call in whole["tools"])
        assert reports.statuses(cut) == ["ok", "ok", "denied", "unknown"]
        assert ("deny", "cat .env") in verdicts(upgraded.old_account["audit"], agent)
        pending = (path.read_text() for path in installation.pending())
        assert any(cut["session"] in text and "echo pending" in text for text in pending)
        assert len(upgraded.old_account["checkpoints"][agent.name]["checkpoints"]) >= 2
    alerts = [each["row"]["alert"] or "" for each in upgraded.old_account["history"].values()]
    assert any("is failing" in alert for alert in alerts)  # the user's own hook


def test_history_pending_events_checkpoints_and_audit_log_are_whole(upgraded):
    installation = upgraded.installation
    reports.assert_nothing_lost(upgraded.to_be_kept(), upgraded.account())
    assert installation.pending() == []
    assert files_with_the_password(installation) == set()
    installation.assert_undamaged()


def test_an_old_checkpoint_is_restored_byte_for_byte(upgraded):
    for agent in upgraded.agents:
        oldest = upgraded.old_account["checkpoints"][agent.name]["checkpoints"][-1]
        repository = picture(agent.project, git_files=True)
        assert "app.py" not in picture(agent.project)
        upgraded.installation.hud("checkpoint", "restore", oldest["id"], "--yes", cwd=agent.project)
        assert picture(agent.project) == upgraded.files_at_start[agent.name]
        assert picture(agent.project, git_files=True) == repository


def runs_of_own_hook(agent):
    return (agent.work / "own-hook.log").read_text().count("ran")


@pytest.mark.parametrize(
    ("installs_again", "job"),
    [(False, "new job"), (True, "next job")],
    ids=["old hooks", "after hud install"],
)
def test_a_new_session_is_recorded_and_guarded(upgraded, installs_again, job):
    """The sessions' hooks are the first to open the history, so three of them race to migrate it."""
    installation, agents = upgraded.installation, upgraded.agents
    if installs_again:
        for agent in agents:
            installation.hud("install", "--agent", agent.name, env=agent.env, cwd=agent.project)
    settings = [recording.hook_settings(agent) for agent in agents]
    earlier_runs = {agent.name: runs_of_own_hook(agent) for agent in agents}

    recording.run_together(agents, job)
    installation.wait_for_detached_work()

    account = upgraded.account()
    old = upgraded.to_be_kept()
    reports.assert_nothing_lost(old["history"], account["history"])
    reports.assert_nothing_lost(old["audit"], account["audit"][: len(old["audit"])])
    added = [session for id, session in account["history"].items() if id not in old["history"]]
    for agent in agents:
        [session] = [each for each in added if each["agent"] == agent.name]
        assert reports.calls(session) == [(REFUSED, "denied"), ("touch carried-on", "ok")]
        assert ("pass", "touch carried-on") in verdicts(account["audit"], agent)
        assert "[secret-read]" in recording.ask_guard(agent, "cat .env")
        assert runs_of_own_hook(agent) > earlier_runs[agent.name]

        checkpoints = account["checkpoints"][agent.name]["checkpoints"]
        old_checkpoints = old["checkpoints"][agent.name]["checkpoints"]
        assert (checkpoints[0]["prompt"], checkpoints[0]["files"]) == (job, 1)
        reports.assert_nothing_lost(old_checkpoints, checkpoints[-len(old_checkpoints) :])
    assert [recording.hook_settings(agent) for agent in agents] == settings
    assert not (installation.state / "lifecycle.log").exists()
    installation.assert_undamaged()


def migrate(upgraded, killed_at):
    """Run the first new command on the old data. Returns the steps that it came to."""
    installation, log = upgraded.installation, upgraded.root / "steps"
    upgraded.rewind("state")
    done = installation.run(installation.python, "-I", KILLED, log, killed_at, "sessions")
    assert done.returncode == (0 if killed_at == NEVER else -signal.SIGKILL), done.stderr
    return log.read_text().splitlines()


def points_that_matter(steps):
    """SQLite undoes an open transaction, so one kill just before its commit stands for all within it."""
    if os.environ.get("HUD_TEST_EVERY_KILL"):
        return range(len(steps))
    removals = [number for number, step in enumerate(steps) if SPOOL_REMOVAL.match(step)]
    alike = set(removals[2:-1])
    in_transaction = False
    for number, step in enumerate(steps):
        if step.startswith("COMMIT"):
            in_transaction = False
        if in_transaction:
            alike.add(number)
        if step.startswith("BEGIN"):
            in_transaction = True
    return [number for number in range(len(steps)) if number not in alike]


def stored(installation):
    """All that the reports are made of. Files that a kill has left half-written are read by nothing."""
    state = installation.state
    with closing(sqlite3.connect(state / "history.db")) as database:
        database.execute("UPDATE sessions SET revision = 0")  # it is random; nothing commits this
        rows = list(database.iterdump())
    paths = [*state.glob("audit*"), *state.glob("checkpoints/**/*"), *installation.pending()]
    return rows, {path: path.read_bytes() for path in paths if path.is_file() and path.suffix != ".tmp"}


def test_a_kill_at_any_point_of_the_migration_loses_nothing(upgraded):
    installation = upgraded.installation
    steps = migrate(upgraded, NEVER)
    for expected in ("PRAGMA user_version =", "os.rename", "os.remove"):
        assert any(step.startswith(expected) for step in steps), f"no {expected} was seen"
    known_good = [stored(installation)]
    undisturbed = upgraded.account()

    for point in points_that_matter(steps):
        where = f"killed before step {point}: {migrate(upgraded, point)[-1]:.100}"
        installation.hud("sessions")
        assert files_with_the_password(installation) == set(), where
        assert installation.pending() == [], where
        installation.assert_undamaged()
        if (outcome := stored(installation)) not in known_good:  # the same data would give the same reports
            account = upgraded.account()
            assert account == undisturbed, "\n".join([where, *reports.losses(undisturbed, account)])
            known_good.append(outcome)
