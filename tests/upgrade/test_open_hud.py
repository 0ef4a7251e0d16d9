"""A HUD of the first release stays open beside a real session while hud is upgraded."""

from contextlib import contextmanager

import pytest

from tests.driver import scenes
from tests.support import wait_until
from tests.upgrade import recording, reports
from tests.upgrade.installation import Installation

pytestmark = [pytest.mark.needs("first-release", "claude", "gemini", "tmux"), pytest.mark.timeout(600)]

JOBS = ("first", "second", "third", "last")
OUTPUT_TOKENS_OF_A_JOB = 2 * recording.OUTPUT_TOKENS
NOTICE = "upgrade"  # in what the old HUD says once it can store no more


def script(name):
    replies = {job: scenes.shell_call(name, f"touch {job}") for job in (*JOBS, "slow")}
    # The old HUD reads this prompt alone. In Gemini CLI's it finds no event, and only moves the offset.
    replies["slow"] = {"delay": 3, "reply": replies["slow"]}
    return {f"{job} job": [reply, f"Did the {job}."] for job, reply in replies.items()}


class Scene:
    def __init__(self, installation, agent):
        self.installation = installation
        self.agent = agent
        agent.start_terminal()
        self.pane = scenes.hud_pane(agent)
        agent.terminal("resize-pane", "-t", self.pane, "-x", 90)

    def do(self, job):
        scenes.ask(self.agent, f"{job} job", f"Did the {job}.")
        [transcript] = self.agent.transcripts()
        wait_until(lambda: f"Did the {job}." in transcript.read_text())

    def do_in_sight_of_the_old_hud(self, job):
        self.do(job)
        self.agent.terminal.wait_for(self.pane, f"touch {job}", "IDLE")
        scenes.wait_for_panel(self.agent, self.pane, "Checkpoints", f"{job} job")
        self.installation.wait_for_detached_work()

    def wait_for_notice(self):
        self.agent.terminal.wait_for(self.pane, NOTICE)

    @contextmanager
    def silent_hooks(self):
        """The installed commands do nothing while their scripts are away."""
        scripts = self.agent.home / ".local/share/hud/hooks"
        aside = scripts.rename(scripts.with_name("aside"))
        yield
        aside.rename(scripts)

    def quit(self):
        self.agent.submit(self.agent.quit)
        self.agent.wait_for("client exited: 0")
        self.installation.wait_for_detached_work()

    def assert_has_once(self, jobs, unhooked=None):
        [report] = reports.of_history(self.installation).values()
        assert reports.calls(report) == [(f"touch {job}", "ok") for job in jobs]
        assert reports.prompts(report) == [f"{job} job" for job in jobs]
        assert report["tokens"]["output"] == OUTPUT_TOKENS_OF_A_JOB * len(jobs)
        guarded = self.installation.json("audit", "--hook", "guard")
        assert [entry["command"] for entry in guarded] == [f"touch {job}" for job in jobs if job != unhooked]
        assert reports.runs(report, "guard") == len(guarded)
        assert not report["unread"]
        self.installation.assert_undamaged()


@pytest.fixture
def scene(short_path, name):
    installation = Installation(short_path)
    with recording.client(name, short_path, installation, script(name)) as agent:
        scene = Scene(installation, agent)
        scene.do_in_sight_of_the_old_hud("first")
        yield scene
    installation.wait_for_detached_work()


@pytest.mark.parametrize("name", ["claude"])
def test_events_that_come_after_the_upgrade_are_stored_once(scene):
    installation = scene.installation
    installation.upgrade()
    installation.hud("install", "--agent", "claude", env=scene.agent.env, cwd=scene.agent.project)
    scene.do_in_sight_of_the_old_hud("second")  # new hooks report to it, and nothing has migrated yet
    scene.assert_has_once(JOBS[:2])

    scene.do("third")
    scene.wait_for_notice()
    assert installation.pending()
    scene.assert_has_once(JOBS[:3])

    scene.do("last")
    scene.quit()
    scene.assert_has_once(JOBS)
    assert installation.pending() == []
    assert scene.agent.terminal.beside(scene.agent.pane) == []  # the new hook closed the old pane


@pytest.mark.parametrize("name", ["gemini"])
def test_what_only_the_transcript_tells_is_left_for_the_new_release(scene):
    installation = scene.installation
    installation.upgrade()
    scene.assert_has_once(["first"])

    with scene.silent_hooks():
        scene.do("slow")
        scene.wait_for_notice()
        assert installation.pending() == []
        scene.assert_has_once(["first", "slow"], unhooked="slow")

    scene.do("last")
    scene.quit()
    scene.assert_has_once(["first", "slow", "last"], unhooked="slow")
