"""What the HUD says of hooks whose behaviour is known, under each real client.

With -s, the timing test prints how far each figure is from the hook's own clock.
"""

import time

import pytest

from hud import agents
from tests.driver import scenes
from tests.real_clients import known_hooks as known
from tests.real_clients.known_hooks import KnownHooks, edit_call, play, shell_call
from tests.support import hud, hud_json, wait_until

NO_PANE = "[pane]\nenabled = false\n"
NOTHING_IS_SLOW = f"{NO_PANE}[alerts]\nslow_seconds = 120\n"  # on a busy machine any hook may be
HOLD = 'touch "$0.on"; while [ -e "$0.on" ]; do sleep 0.1; done'
MOMENTS = ("prompt", "before_tool", "after_tool", "stop")


def case(name, way, *more):
    return pytest.param(name, way, *more, marks=pytest.mark.needs(name, "tmux", "perl"), id=f"{name}-{way}")


def alarms(report, agent):
    """Kind by hook. Each must name the hook's settings file."""
    settings = str(agent.home / agents.client(agent.name).setup.project_files["project"])
    assert all(settings in alert["text"] for alert in report["alerts"]), report["alerts"]
    return sorted((alert["text"].split()[0], alert["kind"]) for alert in report["alerts"])


def users_hooks(report):
    return {hook["name"]: hook for hook in report["hooks"] if hook["name"].endswith(".sh")}


@pytest.mark.parametrize(
    ("name", "way", "measured", "estimated"),
    [
        case("claude", "installed", ("stop",), ("prompt", "before_tool", "after_tool")),
        case("claude", "hud run", MOMENTS, ()),
        case("gemini", "installed", (), ("after_tool",)),
        case("gemini", "hud run", MOMENTS, ()),
        case("codex", "installed", (), MOMENTS),
        case("codex", "hud run", (), MOMENTS),
    ],
)
def test_silent_slow_hooks_are_named_and_timed(name, way, measured, estimated, short_path):
    hooks = KnownHooks(name, short_path)
    for moment in MOMENTS:
        hooks.add(moment, f"{moment}.sh", "sleep 3", known.SHELL_MATCHER[name] if "tool" in moment else None)
    hooks.add("before_tool", "deny.sh", known.printing(known.refusal(name)), known.EDIT_MATCHER[name])
    calls = [edit_call(name, "new.py"), shell_call(name, "touch made")]
    with hooks.client(calls, f"{NO_PANE}[alerts]\nslow_seconds = 2\n") as agent:
        report = play(agent, way)
        listed = {
            hook["name"]: hook["cost"]
            for hook in hud_json("hooks", env=agent.env, cwd=agent.project)["hooks"]
        }

    found, seen = users_hooks(report), [f"{moment}.sh" for moment in (*measured, *estimated)]
    assert [call["status"] for call in report["tools"]] == ["denied", "ok"]
    assert {script: (hook["runs"], hook["failures"]) for script, hook in found.items()} == dict.fromkeys(
        [*seen, "deny.sh"], (1, 0)
    )
    slow = [alarm for alarm in alarms(report, agent) if alarm[0] in seen or alarm[1] != "hook_slow"]
    assert slow == sorted((script, "hook_slow") for script in seen)
    for script in seen:
        hook, truth = found[script], hooks.true_ms(script)
        print(f"\n{name}, {way}, {script}: {truth:.0f} ms, off by {hook['max_ms'] - truth:+.0f}", end="")
        assert hook["estimated"] == (script.removesuffix(".sh") in estimated)
        assert truth * 0.6 < hook["max_ms"] < truth * 1.9  # wide, for a busy machine; never two hooks' time
        assert listed[script]["total_ms"] == pytest.approx(hook["max_ms"], abs=1)


FAULTS = {
    "dead.sh": "hook_cannot_start",
    "failing.sh": "hook_failing",
    "hanging.sh": "hook_timed_out",
    "noisy.sh": "hook_output_truncated",
    "polluting.sh": "hook_json_voided",
}


@pytest.mark.parametrize(
    ("name", "way", "unseen"),
    [
        case("claude", "installed", ()),
        case("claude", "hud run", ()),
        case("gemini", "interactive", ()),
        case("gemini", "installed", ("failing.sh", "hanging.sh", "polluting.sh")),
        case("gemini", "hud run", ("polluting.sh",)),
        case("codex", "installed", ("failing.sh", "hanging.sh", "polluting.sh")),
        case("codex", "hud run", ("failing.sh", "hanging.sh", "polluting.sh")),
    ],
)
def test_each_faulty_hook_gets_its_alarm(name, way, unseen, short_path):
    hooks, shell, edit = KnownHooks(name, short_path), known.SHELL_MATCHER[name], known.EDIT_MATCHER[name]
    hooks.add("prompt", "hanging.sh", "exec sleep 20", timeout=2)
    hooks.add("before_tool", "dead.sh", None, edit)
    hooks.add("before_tool", "polluting.sh", f"echo Checking; {known.printing(known.refusal(name))}", shell)
    hooks.add("after_tool", "noisy.sh", known.printing(known.addition(name, "rule " * 9000)), shell)
    hooks.add("stop", "failing.sh", "echo Oops >&2; false")
    with hooks.client([edit_call(name, "new.py"), shell_call(name, "touch made")], NOTHING_IS_SLOW) as agent:
        report = play(agent, way)
    assert alarms(report, agent) == [
        (script, kind) for script, kind in FAULTS.items() if script not in unseen
    ]
    found = users_hooks(report)
    assert {hook["runs"] for hook in found.values()} == {1}
    assert found["noisy.sh"]["injected_chars"] == pytest.approx(45_000, rel=0.01)


@pytest.mark.parametrize(
    ("name", "way"),
    [
        case("claude", "installed"),
        case("gemini", "installed"),
        case("gemini", "interactive"),
        case("codex", "installed"),
    ],
)
def test_a_block_by_exit_code_is_no_failure_until_stop_is_blocked_again_and_again(name, way, short_path):
    hooks = KnownHooks(name, short_path)
    hooks.add("after_tool", "objecting.sh", "echo Tests are red >&2; (exit 2)")
    fourth = 'echo >>"$0.count"; [ "$(wc -l <"$0.count")" -ge 4 ]'
    hooks.add("stop", "nagging.sh", f"{fourth} && {{ {HOLD}; }}; echo go >&2; (exit 2)")
    with hooks.client([shell_call(name, "touch made")], NOTHING_IS_SLOW) as agent:
        client = [agent.binary, *agent.headless_args("go", ())]
        agent.start_terminal(through=None if way == "interactive" else client)
        if way == "interactive":
            scenes.ask(agent, "go", known.DONE)
        wait_until((short_path / "nagging.sh.on").exists, timeout=90)
        wait_until(lambda: alarms(scenes.report(agent), agent) == [("nagging.sh", "hook_stop_loop")])


@pytest.mark.parametrize(
    ("name", "way"),
    [
        *(case(name, "installed") for name in known.SHELL_MATCHER),
        case("claude", "hud run"),
        case("gemini", "hud run"),
    ],
)
def test_a_healthy_set_up_raises_no_alarm_and_no_finding(name, way, short_path):
    hooks = KnownHooks(name, short_path)
    for moment in MOMENTS:
        hooks.add(moment, f"{moment}.sh", "cat >/dev/null")
    calls = [edit_call(name, "new.py"), edit_call(name, "id_rsa"), shell_call(name, "ls no-such-file")]
    with hooks.client(calls, NOTHING_IS_SLOW) as agent:
        user = {"env": agent.env, "cwd": agent.project}
        assert hud("install", "--agent", name, "--with", "guard,checks", **user).returncode == 0
        (agent.project / "id_rsa").write_text("Not really a key\n")
        report = play(agent, way)
        doctor = hud_json("doctor", **user)
    assert (report["alerts"], doctor["findings"], doctor["delivered"]) == ([], [], [name])
    assert [call["status"] for call in report["tools"]] == ["ok", "denied", "failed"]
    assert {"guard", "create-checkpoint", "lint-changed"} <= {hook["name"] for hook in report["hooks"]}
    # Neither our guard's refusal nor the tool's own error is put down to the user's hooks.
    assert {(hook["failures"], hook["injected_chars"]) for hook in users_hooks(report).values()} <= {(0, 0)}


@pytest.mark.parametrize(("name", "way"), [case("claude", "installed"), case("claude", "hud run")])
def test_a_dead_prompt_hook_that_blocks_every_prompt_is_named(name, way, short_path):
    hooks = KnownHooks(name, short_path)
    hooks.add("prompt", "dead.sh", None)
    hooks.table["UserPromptSubmit"][0]["hooks"][0]["command"] += " || exit 2\n# a second line"
    with hooks.client([], NOTHING_IS_SLOW) as agent:
        agent.start_terminal(through=scenes.hud_run(agent) if way == "hud run" else None)
        scenes.ask(agent, "go", "blocked")
        report = wait_until(lambda: (found := scenes.report(agent))["status"] == "interrupted" and found)
    assert alarms(report, agent) == [("dead.sh", "hook_cannot_start")]
    assert users_hooks(report)["dead.sh"]["runs"] == 1


WAIT = 8  # longer than it takes Claude to send its reminder
ASKING = {
    "claude": ({"permissions": {"defaultMode": "default"}}, "Do you want to proceed?"),
    "gemini": ({"tools": {}}, "Allow once"),
    "codex": (None, "Yes, proceed"),
}


@pytest.mark.parametrize(("name", "way"), [case(name, "interactive") for name in ASKING])
def test_a_long_permission_wait_is_blamed_on_no_hook(name, way, short_path):
    hooks, (settings, question) = KnownHooks(name, short_path), ASKING[name]
    for moment in ("before_tool", "after_tool"):
        hooks.add(moment, f"{moment}.sh", "cat >/dev/null")
    call = scenes.shell_call(name, "touch made")
    if name == "codex":
        call[0]["input"] |= {"sandbox_permissions": "require_escalated", "justification": "To make it"}
    with hooks.client([call], NO_PANE, settings=settings) as agent:
        agent.start_terminal()
        scenes.ask(agent, "go", question)
        time.sleep(WAIT)
        assert scenes.report(agent)["status"] == "waiting"
        agent.approve()
        agent.wait_for(known.DONE)
        report = wait_until(lambda: (found := scenes.report(agent))["status"] == "idle" and found)
    assert [call["status"] for call in report["tools"]] == ["ok"]
    assert [hook for hook in users_hooks(report).values() if hook["max_ms"] > WAIT * 1000 / 2] == []


@pytest.mark.parametrize(("name", "way"), [case("claude", "installed"), case("claude", "hud run")])
def test_a_hook_that_still_runs_shows_with_a_timer(name, way, short_path):
    """Each hook holds the agent until the pane has shown it."""
    hooks = KnownHooks(name, short_path)
    for moment in ("before_tool", "after_tool"):
        hooks.add(moment, f"{moment}.sh", HOLD)
    call = shell_call(name, "touch made") if way == "hud run" else edit_call(name, "new.py")
    with hooks.client([call]) as agent:
        agent.start_terminal(through=scenes.hud_run(agent) if way == "hud run" else None)
        pane = scenes.hud_pane(agent)
        agent.wait_for(agent.ready)
        agent.submit("go")
        for script in ("before_tool.sh", "after_tool.sh"):
            wait_until((short_path / f"{script}.on").exists)
            began = time.monotonic()
            scenes.wait_for_panel(agent, pane, "Now", "▶ hook", script)
            print(f"\n{name}, {way}, {script}: shown after {time.monotonic() - began:.1f} s", end="")
            (short_path / f"{script}.on").unlink()
        agent.wait_for(known.DONE)
        agent.terminal.wait_until(pane, lambda screen: "IDLE" in screen and "▶ hook" not in screen)
