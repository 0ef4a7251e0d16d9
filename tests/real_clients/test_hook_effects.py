"""A hook's bug, from its alarm to a passing case, under each real client."""

import json

import pytest

from hud.agents import client, hook_io
from hud.hookconfig.wishes import specific
from tests.driver.clients import AGENTS
from tests.real_clients import known_hooks as known
from tests.real_clients.known_hooks import KnownHooks, play, shell_call
from tests.support import hud, hud_json

CONFIG = "[pane]\nenabled = false\n[history]\npayloads = true\n[alerts]\nslow_seconds = 120\n"


def rewriting(name):
    new = {"command": "touch rewritten"}
    if name == "gemini":
        return specific("BeforeTool", tool_input=new)
    return specific("PreToolUse", permissionDecision="allow", updatedInput=new)


def gate(name, on_second):
    answers = {"first": known.refusal(name), "second": on_second, "third": rewriting(name)}
    branches = "".join(f'*"touch {word}"*) {known.printing(reply)};; ' for word, reply in answers.items())
    return f"case $(cat) in {branches}esac"


@pytest.mark.parametrize(
    "name", [pytest.param(name, marks=pytest.mark.needs(name, "perl")) for name in AGENTS]
)
def test_effects_and_a_replay_agree_with_what_the_client_did(name, short_path):
    hooks = KnownHooks(name, short_path)
    hooks.add("before_tool", "gate.sh", gate(name, {"permissionDecision": "deny"}))
    hooks.add("after_tool", "tell.sh", known.printing({"additionalContext": "Lost"}))
    if name == "gemini":  # its log has the command with the variable filled in
        hooks.table["AfterTool"][0]["hooks"][0]["command"] += " $HOME"
    calls = [shell_call(name, f"touch {word}") for word in ("first", "third", "fourth", "second")]
    with hooks.client(calls, CONFIG) as agent:
        report = play(agent, "hud run")
        place = {"env": agent.env, "cwd": agent.project}
        made = [word for word in ("first", "second", "third", "rewritten") if (agent.project / word).exists()]
        assert (made, "Lost" in json.dumps(agent.model.requests[-1])) == (["second", "rewritten"], False)

        effects = next(hook["effects"] for hook in report["hooks"] if hook["name"] == "gate.sh")
        assert effects["blocked"] == 1
        if name != "codex":  # it records no reply
            assert [effects[each] for each in ("changed_input", "ignored", "nothing")] == [1, 1, 1]
            alarms = {alert["text"].split()[0]: alert["kind"] for alert in report["alerts"]}
            assert alarms == dict.fromkeys(("gate.sh", "tell.sh"), "hook_reply_ignored")

        (last,) = hud_json("profile", "gate.sh", "--last", "--yes", "--save", "e.json", **place)["hooks"]
        saved = json.loads((agent.project / "e.json").read_text())
        assert saved["hook_event_name"] == hook_io(name).events.before_tool
        (warning,) = last["warnings"]
        right = json.loads(warning["text"].partition(", print ")[2])
        (short_path / "gate.sh").write_text(gate(name, right))
        replayed = hud_json("profile", "gate.sh", "--replay", "--yes", **place)["events"]
        changed = [(each["about"].split()[-1], each["now"]) for each in replayed if each["changed"]]
        assert (len(replayed), changed) == (4, [("second", "blocked")])

        (agent.project / "hook-tests.toml").write_text(
            '[[case]]\nname = "a"\npayload = "e.json"\ndecision = "deny"'
        )
        settings = agent.home / client(name).setup.project_files["project"]
        tested = hud("test", "--hooks", settings, **place)
        assert tested.returncode == 0, tested.stdout
