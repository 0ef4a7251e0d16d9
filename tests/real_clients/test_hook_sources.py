"""Hooks of every type under the real clients, with a HUD open. scripts/benchmark has the strict tolerance."""

import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from hud.history.store import History
from tests.diagnose.helpers import write
from tests.driver import scenes
from tests.driver.clients import command_hook
from tests.real_clients import known_hooks as known
from tests.real_clients.known_hooks import KnownHooks, play, shell_call
from tests.support import wait_until
from tests.watching import open_feed, wait_for_watcher

CONFIG = "[pane]\nenabled = false\n[alerts]\nslow_seconds = 120\n"
SLEEPS = {"short.sh": 0.1, "middle.sh": 0.3, "long.sh": 0.8}
CALLS = 3  # on a busy machine the watcher may miss a short run
SLACK_MS = 3000  # for a shell and a perl to start on such a machine


def case(name):
    return pytest.param(name, marks=pytest.mark.needs(name, "perl"))


def runs_of(agent, ending):
    with History(str(agent.home / ".local/state/hud/history.db")) as history:
        return [run for run in history.runs(history.find(None).id) if run.command.endswith(ending)]


def alarms(report):
    return sorted((alert["text"].split()[0], alert["kind"]) for alert in report["alerts"])


@pytest.mark.parametrize("name", [case(name) for name in known.SHELL_MATCHER])
def test_silent_hooks_of_one_event_are_each_named_and_a_failing_one_raises_its_alarm(name, short_path):
    hooks = KnownHooks(name, short_path)
    for script, seconds in SLEEPS.items():
        hooks.add("before_tool", script, f"sleep {seconds}")
    hooks.add("before_tool", "failing.sh", "sleep 0.5; false")
    calls = [shell_call(name, f"touch {number}") for number in range(CALLS)]
    with hooks.client(calls, CONFIG) as agent:
        with open_feed(agent.env, agent.project) as feed:
            wait_for_watcher(feed)
            play(agent, "installed")
        assert alarms(scenes.report(agent)) == [("failing.sh", "hook_failing")]
        for script, seconds in SLEEPS.items():
            runs = runs_of(agent, f"/{script}")
            runs = [run for run in runs if " or " not in run.command]
            watched = [run.duration_ms for run in runs if "process" in run.sources]
            assert 1 <= len(watched) <= len(runs) <= CALLS
            assert seconds * 1000 - 10 < min(watched) <= max(watched) < hooks.true_ms(script) + SLACK_MS


@pytest.mark.needs("codex", "tmux", "perl")
def test_hud_run_codex_times_hooks_with_no_hud_open_and_leaves_its_commands_alone(short_path):
    hooks = KnownHooks("codex", short_path)
    hooks.add("stop", "stop.sh", "true")
    hooks.add("before_tool", "other.sh", "true", "apply_patch")
    hooks.add("before_tool", "quick.sh", "true")
    hooks.add("before_tool", "hanging.sh", "exec sleep 20", timeout=1)
    with hooks.client([shell_call("codex", "echo ${RUST_LOG-unset} >seen")], CONFIG) as agent:
        agent.start_terminal(*agent.trust_args, through=scenes.hud_run(agent))
        scenes.ask(agent, "go", known.DONE)
        wait_until(lambda: "stop.sh" in [hook["name"] for hook in scenes.report(agent)["hooks"]], timeout=90)
        agent.leave()
        report = scenes.report(agent)
    found = {
        hook["name"]: (hook["runs"], hook["estimated"]) for hook in report["hooks"] if ".sh" in hook["name"]
    }
    assert found == dict.fromkeys(["stop.sh", "quick.sh", "hanging.sh"], (1, False))
    assert alarms(report) == [("hanging.sh", "hook_timed_out")]
    assert [call["status"] for call in report["tools"]] == ["ok"]
    assert (agent.project / "seen").read_text() == "unset\n"
    assert not list((agent.home / ".local/state/hud/logs").iterdir())


class Answer(BaseHTTPRequestHandler):
    def do_POST(self):
        self.rfile.read(int(self.headers["content-length"]))
        time.sleep(1)  # long enough to tell from the client's own work
        self.send_response(500 if "bad" in self.path else 200)
        self.send_header("content-length", "2")
        self.end_headers()
        self.wfile.write(b"{}")

    def log_message(self, *_):
        pass


@pytest.fixture
def server():
    with ThreadingHTTPServer(("127.0.0.1", 0), Answer) as running:
        threading.Thread(target=running.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{running.server_port}"
        running.shutdown()


def install_plugin(agent, folder, hooks):
    plugins = [{"name": "slow", "source": "./slow"}]
    market = {"name": "shop", "owner": {"name": "Test"}, "plugins": plugins}
    write(folder / ".claude-plugin/marketplace.json", json.dumps(market))
    write(folder / "slow/.claude-plugin/plugin.json", json.dumps({"name": "slow"}))
    write(folder / "slow/hooks/hooks.json", json.dumps({"hooks": hooks}))
    write(folder / "slow/talk.sh", "echo hello\n")
    for args in (("marketplace", "add", str(folder)), ("install", "slow@shop")):
        agent.cli("plugin", *args).check_returncode()


@pytest.mark.needs("claude")
def test_under_hud_run_each_type_of_hook_has_one_timed_run_joined_to_its_entry(short_path, server):
    hooks = KnownHooks("claude", short_path)
    others = [{"type": "http", "url": f"{server}/good"}, {"type": "http", "url": f"{server}/bad"}]
    hooks.table["PreToolUse"] = [command_hook("true\nsleep 2"), {"hooks": others}]
    talk = 'sh "${CLAUDE_PLUGIN_ROOT}/talk.sh"'
    with hooks.client([shell_call("claude", "true")], "[alerts]\nslow_seconds = 2.9\n") as agent:
        install_plugin(
            agent, short_path / "shop", {"PreToolUse": [command_hook("sleep 3"), command_hook(talk)]}
        )
        report = play(agent, "hud run")
    found = {hook["command"]: hook for hook in report["hooks"] if hook["event"] == "PreToolUse"}
    good, bad = f"http: {server}/good", f"http: {server}/bad"
    failures = {"sleep 3": 0, "true\nsleep 2": 0, talk: 0, good: 0, bad: 1}
    assert {command: hook["failures"] for command, hook in found.items()} == failures
    assert all(hook["runs"] == 1 and hook["source"] for hook in found.values())
    assert found["sleep 3"]["max_ms"] >= 3000
    assert found["true\nsleep 2"]["max_ms"] >= 2000
    assert (found[good]["estimated"], found["sleep 3"]["estimated"]) == (True, False)
    assert ("sleep", "hook_slow") in alarms(report)


@pytest.mark.needs("claude", "python3")
def test_the_alarm_names_a_cd_as_the_cause_of_a_lost_script(short_path):
    hooks = KnownHooks("claude", short_path)
    hooks.table["PreToolUse"] = [command_hook("python3 gate.py")]
    with hooks.client([shell_call("claude", "cd sub"), shell_call("claude", "ls")], CONFIG) as agent:
        write(agent.project / "gate.py", "pass\n")
        write(agent.project / "sub/file", "\n")
        report = play(agent, "installed")
    assert [call["status"] for call in report["tools"]] == ["ok", "denied"]
    [alert] = report["alerts"]
    assert alert["kind"] == "hook_cannot_start"
    assert "after a cd" in alert["text"]
    assert '"$CLAUDE_PROJECT_DIR"/gate.py' in alert["text"]
