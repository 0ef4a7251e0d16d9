import json
import os
import re
import subprocess
import tomllib

import pytest
from rich.cells import cell_len

from hud import checkpoints
from hud.base import paths, spool
from hud.ui.sources import Live
from tests.sessions import Claude
from tests.support import capture, hud, write_config

PANELS = ("Tools", "Hook timings", "Output sizes", "Checkpoints")
AWKWARD = (
    "ls [/tmp] [b +",
    "cat src/認証/設定🙂.py " * 9,
    "echo \x1b]0;title\x07\x1b[2J",
    "👩‍👩‍👧 ❤️ \u202eabc\ttab",
)


def dead_hook(claude):
    claude.configure(PreToolUse=["~/scan.sh"])
    claude.prompt()
    claude.hook_ran("~/scan.sh", "hook_non_blocking_error", exitCode=127, stderr="sh: scan.sh: not found")


async def test_with_no_session_it_says_how_to_start(opened):
    async with opened() as screen:
        await screen.shows("hud install", "hud demo", *PANELS)


@pytest.mark.slow
async def test_a_call_from_the_real_hook_runs_then_ends(opened, claude):
    async with opened() as screen:
        call = {"tool_name": "Bash", "tool_input": {"command": "make all"}, "tool_use_id": "one"}
        capture(claude.payload("PreToolUse", **call))
        await screen.shows("▶ Bash  make all", "WORKING")
        timer = screen.row("make all")
        await screen.shows("▶ Bash  make all", without=[timer])
        capture(claude.payload("PostToolUse", **call, tool_response="x" * 4001, duration_ms=1234))
        await screen.shows("✓ Bash  make all", "1.2s", "━  ~1.0k")


@pytest.mark.slow
async def test_reads_fold_and_subagents_nest(opened, claude, project):
    claude.prompt()
    for name in "abc":
        claude.finish(claude.start("Read", file_path=f"{project}/src/{name}.py"))
    launch, inside = (
        claude.start("Agent", description="Look around"),
        {"agent_id": "a1", "agent_type": "Explore"},
    )
    claude.send("SubagentStart", **inside)
    search = claude.start("Grep", inside, pattern="token")
    claude.send("PostToolUse", **launch, tool_response={"agentId": "a1", "isAsync": True})
    async with opened() as screen:
        await screen.shows("Read  ×3 src/")
        await screen.shows("▶ Agent Look around", "└ ▶ Grep")
        claude.send("PostToolUse", **search, **inside, tool_response="")
        await screen.shows('Look around · Grep "token"', "└ ✓ Grep")
        assert re.search(r"· Agent Look around *\n └ ✓ Grep", screen.text)


@pytest.mark.slow
@pytest.mark.parametrize("size", [(45, 45), (80, 24), (200, 50), (20, 8), (5, 3)])
async def test_foreign_text_stays_text_and_inside_the_screen(opened, claude, size):
    claude.prompt(" ".join(AWKWARD))
    for command in AWKWARD:
        claude.call(command, output=command)
        claude.hook_ran(command, "hook_non_blocking_error", exitCode=1, stderr=command)
        claude.start("Agent", description=command)
        claude.start(command="true", description=command)
        claude.finish(claude.start("TodoWrite", todos=[{"content": command, "status": "in_progress"}]))
    claude.send("Stop", last_assistant_message=" ".join(AWKWARD), permission_mode=AWKWARD[2])
    question = claude.start("AskUserQuestion", questions=[{"question": " ".join(AWKWARD)}])
    claude.send("PermissionRequest", **question)
    async with opened(*size) as screen:
        if size[1] > 40:
            await screen.shows("ls [/tmp] [b +", "␛]0;title")
        for tab in "123456":
            for keys in ([tab], ["down"], ["enter"], ["escape", "up", "up", "enter"], ["?"]):
                await screen.press(*keys)
                assert {cell_len(strip.text) for strip in screen.strips} == {size[0]}
                assert not re.search("[\x00-\x09\x0b-\x1f\u202e\u200d]", screen.text)


async def test_context_is_a_share_only_of_a_known_limit(opened, claude):
    claude.prompt()
    claude.used("m1", 671_000)
    async with opened() as screen:
        await screen.shows("context 671k", without=["%"])
        claude.send("Stop", context_window={"context_window_size": 1_000_000})
        claude.used("m2", 31_000)
        await screen.shows("context 31k", without=["%"])
        spool.report("claude", claude.session, {"type": "FactsLearned", "limit": 400_000})
        await screen.shows("8% 31k/400k")


@pytest.mark.slow
async def test_enter_and_a_second_click_open_the_details(opened, claude):
    claude.prompt()
    claude.call("echo first", output="what it printed")
    async with opened() as screen:
        await screen.press("down", "tab", "enter")
        await screen.shows("Command", "what it printed")
        await screen.press("c")
        assert "echo first" in screen.app.clipboard
        await screen.press("escape", "escape")
        await screen.click("echo first")
        assert "what it printed" not in screen.text
        await screen.click("echo first")
        await screen.shows("what it printed")
        await screen.click("Time ")
        await screen.shows("Context")


@pytest.mark.slow
async def test_an_alarm_is_pinned_on_every_tab_and_can_be_muted(opened, claude):
    config = write_config(b"\xef\xbb\xbf# mine\r\n[UI]\r\nmouse = true\r\n")
    dead_hook(claude)
    async with opened(120) as screen:
        for tab in "654321":
            await screen.press(tab)
            assert "✗ scan.sh can't start (127)" in screen.text
        await screen.press("m")
        await screen.shows("Muted scan.sh", without=["can't start (127)"])
        assert config.read_bytes().startswith(b"\xef\xbb\xbf# mine\r\n[UI]\r\nmouse = true\r\n")
        assert tomllib.loads(config.read_text("utf-8-sig"))["alerts"] == {"mute": ["~/scan.sh"]}
        await screen.press("3", "m")
        await screen.shows("✗ scan.sh can't start (127)")


async def test_the_hooks_tab_tells_all_of_a_hook_and_lists_silent_ones(opened, claude):
    claude.configure(UserPromptSubmit=["~/rules.sh"], Stop=["~/quiet.sh"])
    claude.prompt()
    claude.hook_ran("~/rules.sh", event="UserPromptSubmit", stdout="Always add a test.", durationMs=250)
    async with opened(160) as screen:
        await screen.press("3")
        await screen.shows(
            "quiet.sh", "~/.claude/settings.json", "p50 250ms", "18 chars", "Always add a test."
        )
        await screen.shows("250ms in 1 run", "Silent hooks may be missing")


async def test_the_footer_names_the_keys_that_apply(opened, claude):
    claude.prompt()
    claude.call()
    async with opened(80) as screen:
        await screen.press("down")
        await screen.shows("enter details")
        await screen.press("?")
        await screen.shows("esc back", "next theme")


async def test_themes_change_and_are_kept(opened):
    async with opened() as screen:
        dark = next(iter(screen.strips[0])).style.bgcolor.triplet
        await screen.press("t")
        assert sum(next(iter(screen.strips[0])).style.bgcolor.triplet) > 600 > 200 > sum(dark)
    with open(paths.config_file(), "rb") as file:
        assert tomllib.load(file) == {"ui": {"theme": "light"}}


@pytest.mark.slow
async def test_no_color_and_ascii_hold_on_every_tab(opened, claude, monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    write_config("[ui]\nascii = true\n")
    dead_hook(claude)
    claude.used("m1", 1000)
    claude.call("a very long command " * 9, failed=True, output="no")
    async with opened() as screen:
        for tab in "123456?":
            await screen.press(tab)
            assert screen.text.isascii(), screen.text
            styles = [part.style for strip in screen.strips for part in strip if part.style]
            colours = [colour for style in styles for colour in (style.color, style.bgcolor) if colour]
            assert all(colour.is_default for colour in colours)


@pytest.mark.slow
async def test_another_session_that_waits_is_shown_rung_once_and_visited(
    opened, claude, project, monkeypatch
):
    write_config('[ui]\nnotify = "bell"\n')
    (web := project.parent / "web").mkdir()
    other = Claude(web, "session-2", pid=os.getppid())
    claude.prompt("Mine")
    other.prompt("Theirs")
    async with opened(120) as screen:
        rings = []
        monkeypatch.setattr(screen.app, "bell", lambda: rings.append(1))
        other.send("PermissionRequest", **other.start(command="npm install"))
        await screen.shows("web · claude", "NEEDS YOU")
        await screen.press("a")
        await screen.shows("knows of no pane")
        await screen.press("6")
        assert screen.text.index("Theirs") < screen.text.index("Mine")
        await screen.press("enter")
        await screen.shows("Another session", "npm install")
        await screen.press("escape")
        await screen.shows("project · main", without=["Another session"])
        await screen.press("6", "/", *"mine")
        await screen.shows("Mine", without=["Theirs"])
        assert rings == [1]


@pytest.mark.slow
async def test_a_hud_beside_an_agent_follows_its_new_session_and_leaves_with_it(opened, project):
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as agent:
        first, second = (Claude(project, name, agent.pid) for name in ("before", "after"))
        first.call("echo before")
        async with opened(source=Live(pid=agent.pid)) as screen:
            await screen.shows("echo before")
            second.now = first.now + 1
            second.call("echo after")
            await screen.shows("echo after", without=["echo before"])
            agent.stdin.close()
            agent.wait()
            await screen.leaves()


@pytest.mark.slow
async def test_a_checkpoint_taken_by_hand_shows_without_any_event(opened, project, monkeypatch):
    async with opened() as screen:
        await screen.shows("None yet")
        monkeypatch.setattr(screen.app, "set_timer", lambda *_: None)
        screen.app._tick.stop()
        while "by hand" not in screen.text:  # until the watcher has started
            hud("checkpoint", "create", "-m", "by hand")
            await screen.pilot.pause(1)


@pytest.mark.slow
async def test_a_restore_asks_first_and_can_take_one_file(opened, project):
    (project / "notes.txt").write_text("keep\n")
    hud("checkpoint", "create")
    (project / "app.py").write_text("print('changed')\n")
    (project / "notes.txt").unlink()
    hud("checkpoint", "create")
    async with opened(120) as screen:
        await screen.press("4")
        await screen.shows("-print('hello')", "+print('changed')", "D notes.txt")
        await screen.press("u", "n")
        assert not (project / "notes.txt").exists()
        await screen.press("tab", "down", "u")
        await screen.shows("y/n", "notes.txt", without=["app.py"])
        await screen.press("y")
        await screen.shows("Restored")
        assert (project / "notes.txt").read_text() == "keep\n"
        assert "changed" in (project / "app.py").read_text()
        assert len(checkpoints.list_checkpoints(str(project))) > 2


@pytest.mark.slow
async def test_the_hud_and_the_command_warn_alike_of_an_agent_in_a_subfolder(opened, tmp_path, monkeypatch):
    (below := tmp_path.resolve() / "plain/sub").mkdir(parents=True)
    monkeypatch.chdir(below.parent)
    for content in ("one", "two"):
        (below / "work.py").write_text(content)
        hud("checkpoint", "create")
    Claude(below, "below").prompt()
    Claude(below.parent, "above").send("SessionStart", after=9, source="startup")
    warning = "claude below is still working in this tree"
    assert warning in hud("checkpoint", "restore", 1, "--dry-run").stdout
    async with opened(120) as screen:
        await screen.press("4")
        await screen.shows("+two")
        await screen.press("u")
        await screen.shows("y/n", warning)


async def test_the_guard_tab_counts_denials_and_overrides(opened, claude):
    claude.now += 99
    claude.prompt()
    for command, goes_on in (("cat .env", False), ("git reset --hard", True), ("git reset --hard", False)):
        call = claude.start(command=command)
        hud("hook", "guard", input=json.dumps(claude.payload("PreToolUse", **call)))
        if goes_on:
            claude.finish(call)
    async with opened(160) as screen:
        await screen.press("5")
        await screen.shows("⊘ denied cat .env", "? asked  git reset --hard")
        assert re.search(r"git-\S+ +· +2 +1 ", screen.text), screen.text


@pytest.mark.slow
async def test_a_broken_config_is_pinned_and_the_hud_goes_on(opened, claude):
    claude.call("echo fine")
    async with opened(160) as screen:
        write_config("[alerts]\nslow_secs = 1\n")
        claude.call("echo later")
        await screen.shows("slow_secs", "echo fine")
