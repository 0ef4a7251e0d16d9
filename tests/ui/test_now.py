"""The header, the Now block, the rows of calls and the preview."""

import re
import time

import pytest

from hud.base import spool
from hud.ui.widgets.now import last_lines
from hud.ui.widgets.preview import Preview
from tests import long_day
from tests.driver.scenes import panel
from tests.sessions import Claude

HUNK = {"oldStart": 1, "oldLines": 1, "newStart": 1, "newLines": 3, "lines": ["-old", "+a", "+b", "+fresh"]}


def report(claude, kind, **fields):
    claude.now += 0.001
    spool.report("claude", claude.session, {"type": kind, **fields}, at=claude.now)


def edit(claude):
    call = claude.start("Edit", file_path=f"{claude.project}/app.py")
    claude.finish(call, {"structuredPatch": [HUNK]})


def serve(claude):
    call = claude.start(command="npm run dev", run_in_background=True)
    claude.finish(call, {"backgroundTaskId": "b1", "stdout": ""})


def preview(screen):
    region = screen.app.screen.query_one(Preview).region
    return "\n".join(line[region.x :] for line in screen.text.split("\n")[region.y : region.bottom])


@pytest.mark.slow
@pytest.mark.parametrize("size", [(45, 40), (80, 24), (80, 5)])
@pytest.mark.parametrize(
    ("tool", "fields", "wanted"),
    [
        ("Bash", {"command": "npm publish", "description": "Tidy up"}, "npm publish"),
        ("AskUserQuestion", {"questions": [{"question": "Which colour?"}]}, "Which colour?"),
        ("ExitPlanMode", {"plan": "# Paint it red\n"}, "plan: Paint it red"),
    ],
)
async def test_the_header_says_what_is_wanted(opened, claude, size, tool, fields, wanted):
    claude.prompt()
    claude.send("PermissionRequest", **claude.start(tool, **fields))
    async with opened(*size, tab="guard") as screen:
        await screen.shows("NEEDS YOU", wanted)
        await screen.press("1")
        await screen.shows("asks 1m", without=["Tidy up"])


@pytest.mark.slow
@pytest.mark.parametrize("size", [(45, 40), (80, 5), (120, 35)])
async def test_the_header_follows_the_phases(opened, claude, size):
    claude.send("UserPromptSubmit", prompt="Go on", permission_mode="acceptEdits")
    async with opened(*size) as screen:
        await screen.shows("WORKING", "silent 1m", "acceptEdits")
        claude.now = time.time()
        claude.send("PreCompact", trigger="auto")
        await screen.shows("compacting", without=["silent"])
        serve(claude)
        claude.send("Stop", permission_mode="default")
        await screen.shows("IDLE", "done", "1 in the background", without=["acceptEdits", "default"])
        claude.prompt()
        claude.send("StopFailure", error="server_error")
        await screen.shows("API error")


async def test_an_old_cost_is_an_estimate_and_a_limit_that_was_reset_is_gone(opened, claude):
    claude.prompt()
    resets = {"5h": time.time() - 1, "7d": time.time() + 9000}
    report(claude, "UsageReported", cost_usd=1.5, limits={"5h": 80, "7d": 30}, resets_at=resets, live=False)
    async with opened(80) as screen:
        await screen.shows("1 turn", "$1.50", "7d 30%", without=["~$", "80%"])
        claude.now += 1
        claude.used("later", 100)
        claude.call()
        await screen.shows("~$1.50+unpriced")


@pytest.mark.slow
async def test_now_has_the_prompt_the_task_and_what_runs_and_tools_has_the_rest(opened, claude):
    claude.prompt("Add refresh tokens")
    states = {"Read": "completed", "Store": "completed", "Rotate them": "in_progress", "Ship": "pending"}
    todos = [{"content": title, "status": status} for title, status in states.items()]
    claude.finish(claude.start("TodoWrite", todos=todos))
    serve(claude)
    edit(claude)
    claude.call("pytest", output="=== 8 failed, 2 passed in 4.10s ===", failed=True)
    claude.start(command="pytest tests/auth", description="Run the auth tests")
    async with opened() as screen:
        await screen.shows("task 3/4")
        rows = panel(screen.text, "Now").strip().split("\n")
        wanted = ["› Add refresh tokens", "task +Rotate them", "▶ Bash +Run the auth tests +1m"]
        for pattern, row in zip([*wanted, "▷ Bash +npm run dev +background 1m"], rows, strict=True):
            assert re.search(pattern, row), screen.text
        tools = panel(screen.text, "Tools")
        assert re.search(r"✗ Bash +pytest +8 failed.*\n ✓ Edit +app.py +\+3 −1", tools)
        assert not re.search("auth|npm", tools)
        await screen.press("down", "down", "enter")
        await screen.shows("Tasks", "Rotate them  in progress")
        await screen.press("escape", "down", "enter")
        await screen.shows("Command", "pytest tests/auth")


async def test_at_rest_it_shows_the_replys_end_and_a_server_alone_does_not_tick(opened, claude):
    claude.prompt()
    serve(claude)
    claude.send("Stop", last_assistant_message=f"First of all. {'And more. ' * 30}\n\nShall I open a PR?")
    async with opened() as screen:
        await screen.shows("‹ …", "PR?", "npm run dev", without=["First of all"])
        assert not screen.app.hud.snapshot.ticks
        await screen.press("down", "down", "enter")
        await screen.shows("First of all")


@pytest.mark.parametrize("words", ["short", "word " * 99 + "end?", "認証" * 99, "x" * 999])
@pytest.mark.parametrize("width", [-1, 5, 41])
def test_the_last_lines_end_as_the_reply_does(words, width):
    lines = last_lines(words, width, 2)
    assert len(lines) <= 2
    assert width < 5 or lines[-1].endswith(words[-1])


@pytest.mark.slow
async def test_a_subagent_stays_in_sight_however_many_calls_follow(opened, claude):
    claude.prompt()
    launch = claude.start("Agent", description="Audit the types")
    inside = {"agent_id": "a1", "agent_type": "Explore"}
    claude.send("SubagentStart", **inside)
    for number in range(105):
        call = claude.start("Bash", inside, command=f"step {number}")
        claude.send("PostToolUse", **call, **inside, tool_response="")
    async with opened(80) as screen:
        await screen.shows("Audit the types · Bash step 104", "105 calls")
        claude.send("SubagentStop", **inside, last_assistant_message="The types hold.")
        claude.finish(launch, {"agentId": "a1"})
        await screen.shows("✓ Agent   Audit the types")
        assert re.search(r"Audit the types.*\n └ ✓ Bash +step 104", screen.text)
        await screen.press("down", "tab", "enter")
        await screen.shows("Subagent", "✓ ok", "Calls    105", "The types hold.")


async def test_a_nested_agent_stands_under_its_command(opened, claude, project):
    claude.prompt()
    claude.start(command="claude -p 'give an opinion'")
    report(claude, "AgentStarted", id="inner", agent="claude")
    inner = Claude(project, "inner", pid=1)
    report(inner, "FactsLearned", parent=claude.session)
    inner.prompt("Judge the plan")
    inner.call()
    async with opened(80) as screen:
        await screen.shows("└ ▶ claude  Judge the plan", "1 call")
        await screen.press("down", "down", "down", "enter")
        await screen.shows("Nested agent")


async def test_our_healthy_hooks_share_a_line(opened, claude):
    claude.prompt()
    for name, outcome in (("guard", "ok"), ("create-checkpoint", "ok"), ("lint-changed", "failed")):
        report(claude, "HookRan", command=name, event="Stop", duration_ms=20, outcome=outcome)
    async with opened() as screen:
        await screen.shows("hud's 2 hooks", "lint-changed", without=["guard"])
        await screen.click("hud's 2")
        await screen.press("enter")
        await screen.shows("guard", "create-checkpoint", "1 run, the slowest 20ms")


async def test_each_panel_keeps_a_row_however_much_runs(opened, claude):
    claude.prompt()
    for number in range(9):
        claude.call(f"step {number}", output="x" * number)
        claude.hook_ran(f"~/hook-{number}.sh", "hook_non_blocking_error", exitCode=127, stderr="not found")
        claude.start(command=f"wait {number}")
    async with opened(80, 22) as screen:
        wanted = {"Now": "wait 0", "Tools": "step 8", "Hook timings": "hook-", "Output sizes": "step 8"}
        await screen.until(lambda: all(words in panel(screen.text, title) for title, words in wanted.items()))
        assert "None yet" in screen.text


async def test_a_compaction_empties_the_output_sizes(opened, claude):
    claude.prompt()
    claude.hook_ran("~/rules.sh", event="UserPromptSubmit", stdout="Always add a test.")
    claude.call("cat big", output="x" * 4000)
    async with opened() as screen:
        await screen.until(lambda: re.search("(?s)cat big.*rules.sh", panel(screen.text, "Output sizes")))
        claude.now += 1
        claude.record(type="system", subtype="compact_boundary")
        claude.send("SessionStart", source="compact")
        await screen.shows("None is in the context")


@pytest.mark.slow
async def test_the_preview_shows_the_most_telling_row_or_the_chosen_one(opened, claude):
    claude.prompt("Mend it")
    claude.call("make", output="no rule to make", failed=True)
    claude.call("echo fine", output="all is fine")
    async with opened(120, 35) as screen:

        async def previews(words):
            await screen.until(lambda: words in preview(screen), words)

        await previews("no rule to make")
        edit(claude)
        await previews("+fresh")
        claude.send("Stop", last_assistant_message="It is mended.")
        await previews("It is mended.")
        await screen.click("echo fine")
        await previews("all is fine")
        await screen.press("escape")
        await previews("It is mended.")
        claude.prompt()
        claude.send("PermissionRequest", **claude.start(command="npm publish"))
        await previews("npm publish")
        await screen.resize(80, 35)
        await screen.shows("Tools", without=["preview"])


async def test_a_strip_puts_the_running_call_first_and_names_the_launchers_key(opened, claude, monkeypatch):
    monkeypatch.setenv("HUD_ZOOM_KEY", "F5")
    claude.prompt()
    serve(claude)
    claude.start(command="make all")
    async with opened(80, 3) as screen:
        await screen.shows("WORKING", "make all", "F5 full HUD")
        assert screen.row("make all").rstrip().endswith("+1")


async def test_the_recorded_day_at_its_busiest(opened, tmp_path):
    with long_day.long_day(tmp_path) as source:
        async with opened(source=source) as screen:
            await screen.shows("‹ Both are started.")
            now = panel(screen.text, "Now")
            assert re.findall(r"▶ Agent (\w+)", now) == ["Doomed", "Survey", "Docs"]
            assert re.search(r"Survey +7.2k.*\n └ ▶ Bash", now)
            assert now.count("▷ Bash") == 2


@pytest.mark.slow
@pytest.mark.parametrize("moment", [long_day.BUSIEST, long_day.EVENING])
async def test_every_panel_says_something_at_any_height(opened, tmp_path, moment):
    def says_something(title):
        return f" {title}  None" in screen.text or panel(screen.text, title).strip()

    def fits():
        box = screen.app.screen.query_one("#panels")
        return all(box.region.contains_region(each.region) for each in box.children if each.display)

    titles = ("Now", "Tools", "Hook timings", "Output sizes", "Checkpoints")
    with long_day.long_day(tmp_path, moment) as source:
        async with opened(source=source) as screen:
            for rows in range(20, 34):
                await screen.pilot.resize_terminal(80, rows)
                await screen.until(lambda: fits() and all(map(says_something, titles)))


async def test_the_recorded_day_once_its_build_has_failed_and_a_subagent_asks(opened, tmp_path):
    with long_day.long_day(tmp_path, long_day.ASKING) as source:
        async with opened(source=source) as screen:
            await screen.shows("NEEDS YOU", "turn 1 of 2", "● Bash  touch surveyed")
            assert re.search(r"✗ Bash .* exit 3 +5.6s", panel(screen.text, "Tools"))
