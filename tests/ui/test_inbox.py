"""The Sessions tab, the pinned lines of other sessions, and what rings."""

import json
import os
import shutil
import subprocess
from types import SimpleNamespace

import pytest

from hud import events, pane
from hud.agents import NAMES as CLIENTS
from hud.agents import client as agent_client
from hud.base import spool
from hud.feed.ingest import ingest_pending
from hud.history.replay import Replay
from hud.history.store import History
from hud.hookconfig.sampling import SampleContext
from hud.services import inbox
from hud.ui import app
from hud.ui.notify import Notifier
from hud.ui.snapshot import SnapshotReader
from hud.ui.sources import Live, Replayed
from tests.sessions import Claude
from tests.support import capture, git, hud_json

REPLY = "I moved the **limits** to one table.\n\nThe handbook says five minutes. Shall I open a PR?"


@pytest.fixture
def start(project):
    """Starts a session in a process of its own, and in a repository beside the project."""
    processes = []

    def start(folder, prompt, ago=100):
        place = project.parent / folder
        if not place.exists():
            place.mkdir()
            git(place, "init", "-qb", "main")
            git(place, "commit", "-qm", "First", "--allow-empty")
        processes.append(subprocess.Popen(["cat"], stdin=subprocess.PIPE))
        agent = Claude(place, f"agent-{len(processes)}", processes[-1].pid)
        agent.process = processes[-1]
        agent.now += 100 - ago
        agent.send("SessionStart", source="startup")
        if prompt:
            agent.prompt(prompt)
        return agent

    yield start
    for process in processes:
        process.kill()
        process.communicate()


def ask(agent, command):
    call = agent.start(command=command)
    agent.send("PermissionRequest", **call)
    return call


def reply(agent, words=REPLY):
    agent.send("Stop", last_assistant_message=words)
    return agent


def end(agent):
    reply(agent).send("SessionEnd", reason="exit")
    return agent


def nest(child, parent):
    spool.report("claude", child.session, {"type": "FactsLearned", "parent": parent.session}, at=child.now)
    return child


def stored(agent):
    ingest_pending()
    with History() as history:
        return next(row for row in history.sessions() if row.id == agent.session)


def in_order(screen, *texts):
    places = [screen.text.index(text) for text in texts]
    return places == sorted(places)


def pinned(screen):
    return [row.id for row in screen.app.front.others.items]


@pytest.fixture
def ten(start, project):
    agents = SimpleNamespace(mine=start("project", "Tidy the imports"))
    agents.docs = reply(start("docs", "Check the limits", ago=200))
    agents.api = start("api", "Add refresh tokens", ago=400)
    agents.api.send("SubagentStart", agent_id="helper", agent_type="Explore")
    git(agents.api.project, "worktree", "add", "-qb", "feat/login", str(project.parent / "login"))
    agents.login = start("login", "Mend the login form", ago=300)
    ask(agents.login, "npm publish")
    agents.review = nest(start("api", "Review the tokens"), agents.api)
    agents.web = start("web", "Drop the old build")
    ask(agents.web, "rm -r dist")
    agents.infra = start("infra", "Plan the move", ago=700)
    agents.infra.send("StopFailure", error="rate_limit")
    agents.styles = reply(start("web", "Sort the styles", ago=900), "All 12 files are sorted.")
    agents.bench = start("infra", "Time the queue")
    agents.index = start("docs", "Build the index")
    agents.old = end(start("api", "Rename the models", ago=7200))
    start("unused", "")
    return agents


@pytest.mark.slow
@pytest.mark.parametrize("size", [(45, 40), (80, 24), (120, 35)])
async def test_ten_agents_say_who_needs_you_and_for_what(opened, ten, size):
    async with opened(*size, tab="sessions") as screen:
        await screen.shows("2 need you", "api › login · feat/login", "Shall I open a PR?", without=["unused"])
        titles = ["Mend the login", "Add refresh", "└ ▶ Review the", "Drop the old", "Sort the styles"]
        titles += ["Plan the move", "Time the queue", "Check the limits", "Build the index"]
        body = "\n".join(strip.text[: size[0] * 6 // 10] for strip in screen.strips)
        places = [body.index(title) for title in titles]
        assert places == sorted(places)
        await screen.shows("rm -r dist", "API error", "1 subagent", "All 12 files are sorted.")


async def test_every_clients_name_stands_in_one_column(opened, project):
    for name in CLIENTS:
        client = agent_client(name)
        context = SampleContext(str(project), session=f"of-{name}", prompt="Tidy up")
        for event in (client.events.session_start, client.events.prompt, client.events.session_end):
            capture(client.sampler.payload(event, "", context), name)
    async with opened(80, 40, tab="sessions") as screen:
        await screen.shows(*CLIENTS)
        rows = [strip.text for strip in screen.strips if "· Tidy up" in strip.text]
        columns = [row.index(f" {name} ") for row in rows for name in CLIENTS if f" {name} " in row]
        assert columns == [columns[0]] * len(CLIENTS)


@pytest.mark.slow
async def test_the_cursor_takes_a_session_at_a_time_and_stays_on_it(opened, ten):
    async with opened(45, 24, tab="sessions") as screen:
        await screen.shows("Mend the login")
        tab = screen.app.front
        visited = [tab.chosen.id]
        for _ in range(10):
            await screen.press("j")
            visited.append(tab.chosen.id)
        assert sorted(visited) == sorted(agent.session for agent in vars(ten).values())
        await screen.press("k", "k")
        assert tab.chosen.id == visited[-3] == ten.index.session
        ask(ten.index, "make index")
        await screen.shows("make index")
        await screen.until(lambda: tab.chosen.status == "waiting")
        assert screen.row("Build the index").startswith("▌")
        await screen.press("g")
        await screen.shows("api › login")
        await screen.click("1 subagent")
        assert tab.chosen.id == ten.api.session


@pytest.mark.slow
async def test_the_whole_command_or_reply_can_be_read(opened, start):
    ask(start("web", "Release it"), "npm test\nnpm publish --tag " + "very-" * 60 + "last")
    reply(start("docs", "Check the limits"))
    async with opened(160, 30, tab="sessions") as screen:
        await screen.shows("Waits for a permission", "-last")
        await screen.press("j")
        await screen.shows("to one table.", without=["Waits for"])
        await screen.resize(45, 16)
        await screen.shows(without=["to one table."])
        await screen.press("d")
        await screen.shows("Reply", "to one table.")


@pytest.mark.slow
async def test_the_search_reads_replies_and_its_rows_stay_current(opened, ten):
    async with opened(80, 30, tab="sessions") as screen:
        await screen.press("/", *"handbook", "enter")
        await screen.shows("◆ Check the limits", without=["Mend the login"])
        await screen.press("s")
        await screen.shows("○ Check the limits")
        await screen.press("/", *"zz")
        await screen.shows("No session matches.")


@pytest.mark.slow
async def test_the_most_urgent_are_pinned_as_the_status_line_counts_them(opened, ten, start):
    reply(start("stale", "Yesterday's", ago=inbox.PINNED_SECONDS + 60))
    reply(nest(start("project", "A second opinion"), ten.mine))
    killed = start("killed", "Cut short")
    ask(killed, "make")
    killed.process.kill()
    killed.process.wait()
    async with opened(45, 40, Live(ten.mine.session)) as screen:
        assert pinned(screen) == [
            each.session for each in (ten.login, ten.web, ten.infra, ten.docs, ten.styles)
        ]
        for tab in "1234":
            await screen.press(tab)
            await screen.shows("NEEDS YOU  5m npm publish", "rm -r dist")
            assert screen.row("API error").rstrip().endswith("+2")
        given = json.dumps({"session_id": ten.mine.session})
        assert hud_json("statusline", input=given)["others_waiting"] == 2


@pytest.mark.slow
@pytest.mark.parametrize("keys", [["s"], ["a"], ["6", "s"], ["6", "enter", "escape"]])
async def test_a_reply_is_seen_in_every_hud_and_its_session_is_not_disturbed(
    opened, start, monkeypatch, keys
):
    monkeypatch.setattr(pane, "jump_to", lambda pid: True)
    docs = reply(start("docs", "Check the limits", ago=200))
    mine = start("project", "Mine")
    before = stored(docs)
    with History() as history:
        updated_at = history.session(docs.session).updated_at
    async with opened(80, 30, Live(pid=mine.pid)) as screen:
        await screen.shows("docs · claude  done  3m  Shall I open a PR?")
        await screen.press(*keys)
        await screen.until(lambda: stored(docs).phase == "")
        await screen.shows(without=["docs · claude"])
        after = stored(docs)
        assert (after.status, after.active_at, after.since) == ("idle", before.active_at, before.since)
        with History() as history:
            assert history.latest() == mine.session
            assert history.session(docs.session).updated_at == updated_at
        docs.prompt("Yes")
        reply(docs, "It is open.")
        await screen.shows("It is open.")
        await screen.until(lambda: pinned(screen) == [docs.session])


async def test_an_api_error_is_unpinned_once_seen(opened, start):
    start("infra", "Plan the move").send("StopFailure", error="rate_limit")
    async with opened(80, 30) as screen:
        await screen.shows("API error", "rate_limit")
        await screen.press("s")
        await screen.shows(without=["API error"])


@pytest.mark.slow
async def test_neither_its_own_pane_nor_a_failed_jump_nor_a_replay_marks_a_reply(opened, start):
    docs = reply(start("docs", "Check the limits"))
    async with opened(120, 30, Live(pid=docs.pid)) as screen:
        await screen.press("6", "a")
        await screen.shows("knows of no pane")
    with History() as history, Replay(history, history.find(docs.session), speed=1000) as replay:
        async with opened(120, 30, Replayed(replay), "sessions") as screen:
            await screen.shows("finished", "◆ Check the limits")
            await screen.press("s", "enter")
    with History() as history:
        assert stored(docs).phase == "unseen"
        assert not [each for each in history.events(docs.session) if isinstance(each, events.ReplySeen)]


def test_a_reply_that_came_after_the_one_on_screen_stays_unseen(start):
    docs = reply(start("docs", "Check the limits"))
    on_screen = stored(docs)
    docs.prompt("Yes")
    stored(reply(docs, "It is open."))
    inbox.mark_seen(on_screen)
    assert inbox.is_unseen(stored(docs))


async def test_the_resume_command_is_shown_and_copied(opened, start, monkeypatch):
    copied = []
    monkeypatch.setattr(app, "copy_by_program", copied.append)
    old = end(start("api", "Rename the models"))
    async with opened(45, 16, tab="sessions") as screen:
        await screen.shows("r resume")
        await screen.press("r")
        await screen.shows("Sent to the clipboard", "agent-1")
        assert copied == [screen.app.clipboard] == [f"cd {old.project} && claude --resume agent-1"]


@pytest.mark.parametrize("way", ["deleted", "removed"])
def test_a_worktree_that_is_gone_stays_under_its_repository(start, project, way):
    api = start("api", "Add refresh tokens")
    folder = {"deleted": "login", "removed": "api/.claude/worktrees/login"}[way]
    git(api.project, "worktree", "add", "-qb", "login", str(project.parent / folder))
    login = end(start(folder, "Mend the login form"))
    ingest_pending()
    shutil.rmtree(login.project)
    if way == "removed":
        git(api.project, "worktree", "prune")
    with History() as history:
        _, gone = inbox.grouped(history.sessions())
    assert gone.place == (str(api.project), str(login.project), True)


def test_each_wait_rings_once_and_says_for_what(start):
    mine = start("project", "Mine")
    web = start("web", "Theirs")
    ask(web, "before the HUD opened")
    source = Live(pid=mine.pid)
    beside, alone = Notifier(source), Notifier(Live())

    def rings():
        ingest_pending()
        with History() as history:
            snapshot = SnapshotReader(source).take(history)
        return beside.new_waits(snapshot), alone.new_waits(snapshot)

    assert rings() == ([], [])
    source.visiting = web.session
    assert rings() == ([], [])
    first = ask(mine, "npm publish")
    assert rings() == (["claude needs you in project: npm publish"],) * 2
    mine.send("Notification", after=6, notification_type="permission_prompt", message="Claude needs you")
    assert rings() == ([], [])
    mine.finish(first)
    ask(mine, "git push")
    assert rings() == (["claude needs you in project: git push"],) * 2
    ask(start("docs", "More"), "make")
    assert rings() == ([], ["claude needs you in docs: make"])


@pytest.mark.slow
async def test_what_sessions_say_stays_text(opened, start):
    hostile = "[bold]x[/no]\x1b[2J"
    shown = "[bold]x[/no]␛[2J"
    ask(start(f"a{hostile}".replace("/", ""), f"T{hostile}"), f"C{hostile}")
    reply(start("docs", "Check"), f"R{hostile}")
    async with opened(200, 30, tab="sessions") as screen:
        await screen.shows(f"T{shown}", f"C{shown}", f"R{shown}", "Waits for", without=["\x1b"])
        await screen.press("j", "d")
        await screen.shows("esc back", f"R{shown}", without=["\x1b"])


@pytest.mark.slow
async def test_a_thousand_sessions_leave_those_under_way_on_top(opened, start, project):
    for number in range(1000):
        old = Claude(project, f"old-{number}", os.getpid())
        old.now -= 5000 - number
        old.prompt(f"Job {number}.")
        end(old)
    ask(start("web", "Release it"), "npm publish")
    async with opened(45, 40, tab="sessions") as screen:
        await screen.shows("Release it", "Job 999.")
        assert in_order(screen, "Release it", "ended", "Job 998.")
        await screen.press("G")
        await screen.shows("Job 1.")
        await screen.press("/", *"job 0.")
        await screen.shows("Job 0.", without=["Job 1."])
