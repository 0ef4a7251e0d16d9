"""`hud run`, with programs that stand in for the clients and write down how they were started."""

import json
import os
import shutil
import signal
import subprocess
import sys
import tomllib
from pathlib import Path

import psutil
import pytest

from hud.base import paths
from hud.base.liveness import is_alive
from tests.driver.tmux import Tmux
from tests.install.helpers import released, write
from tests.support import hud, wait_until, write_config

CLIENT = """
import json, os, sys
if sys.argv[1:] == ["--version"] and os.getsid(0) == os.getpid():  # hud asks, not the user
    print(os.environ.get("VERSION", "9.9.9"))
    sys.exit()
log = os.path.join(os.environ["HOME"], ".local/state/hud/logs", os.environ.get("HUD_RUN", "") + ".log")
seen = {"arguments": sys.argv[1:], "env": dict(os.environ), "pid": os.getpid()}
seen["log_mode"] = os.stat(log).st_mode & 0o777 if os.path.exists(log) else None
with open("seen.tmp", "w") as file:
    json.dump(seen, file)
os.rename("seen.tmp", "seen.json")
try:
    print("client is up", flush=True)
    for line in sys.stdin:
        print("got", line.strip().encode("unicode_escape").decode(), flush=True)
except KeyboardInterrupt:
    print("interrupted")
print("last words")
sys.exit(7)
"""
OPEN_PANE = """
import sys
from hud.pane import control, processes, settings
processes.hud_command = lambda pid: ["sh", "-c", 'echo "key $HUD_ZOOM_KEY"; cat']
control.open_pane("claude", int(sys.argv[1]), "one", "/", settings.Settings())
"""
HUD_RUN = [sys.executable, "-m", "hud", "run"]


@pytest.fixture(autouse=True)
def clients(project, tmp_path, monkeypatch):
    folder = tmp_path / "bin"
    folder.mkdir()
    for name in ("claude", "gemini", "codex"):
        (folder / name).write_text(f"#!{sys.executable}\n{CLIENT}")
        (folder / name).chmod(0o700)
    monkeypatch.setenv("PATH", f"{folder}:{os.environ['PATH']}")
    return folder


def seen():
    return json.loads(wait_until(lambda: os.path.exists("seen.json") and Path("seen.json").read_text(), 90))


def run(*words, **options):
    done = hud("run", *words, **options)
    assert done.returncode == 7, done.stderr
    return done


def option(name):
    arguments = seen()["arguments"]
    return arguments[arguments.index(name) + 1]


def logs():
    return list(Path(paths.state("logs")).glob("*"))


def test_claude_gets_hooks_and_a_private_log_and_its_pipes_stay_its_own(home):
    own = ["-p", "--help-me", "--session", "a;", "", "--", "-x"]
    done = run("claude", *own, input="piped\n")
    assert (done.stdout, done.stderr) == ("client is up\ngot piped\nlast words\n", "")
    assert seen()["arguments"][-len(own) :] == own
    assert "SessionStart" in json.loads(Path(option("--settings")).read_text())["hooks"]
    assert option("--debug-file") == paths.state("logs", seen()["env"]["HUD_RUN"] + ".log")
    assert seen()["log_mode"] == 0o600
    assert logs() == []
    assert not (home / ".claude").exists()


@pytest.mark.slow
@pytest.mark.parametrize(
    "words",
    [
        "claude --version",
        "claude --help",
        "claude mcp list",
        "claude --bg",
        "gemini extensions list",
        "codex login",
        "codex -m gpt --remote unix://",
    ],
)
def test_what_starts_no_session_here_is_passed_on_untouched(words):
    assert run(*words.split()).stderr == ""
    assert seen()["arguments"] == words.split()[1:]
    assert not os.path.exists(paths.state())


def test_a_separator_and_the_prompt_after_it_are_kept():
    run("claude", "--", "--version")
    assert seen()["arguments"][-2:] == ["--", "--version"]
    assert "--settings" in seen()["arguments"]


@pytest.mark.parametrize("own", [["--debug-file", "mine.log"], ["--debug-file=mine.log"], ["-d"]])
def test_a_log_of_the_users_own_is_left_alone(own, monkeypatch):
    monkeypatch.setenv("HUD_RUN", "outer")
    run("claude", *own)
    assert seen()["arguments"][2:] == own
    assert "HUD_RUN" not in seen()["env"]


@pytest.mark.slow
@pytest.mark.parametrize("agent", ["claude", "codex"])
def test_installed_hooks_are_not_added_again(agent):
    assert hud("install", "--agent", agent).returncode == 0
    run(agent)
    assert not [
        word for word in seen()["arguments"] if word.startswith(("--settings", "--plugin-dir", "hooks."))
    ]


def test_hooks_are_added_where_the_installed_ones_may_not_be_read():
    assert hud("install", "--agent", "claude").returncode == 0
    run("claude", "--setting-sources", "project")
    assert "--settings" in seen()["arguments"]


@pytest.mark.slow
@pytest.mark.parametrize("own", [[], ["--no-daemon"], ["resume", "--last"]])
def test_codex_leaves_its_daemon_and_is_never_granted_trust(own, home, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(home / 'd"a\\ta 🙂'))
    assert "reviewed" in run("codex", *own).stderr
    arguments = seen()["arguments"]
    assert arguments.count("--no-daemon") == 1
    assert not any("trust" in word for word in arguments)
    [group] = tomllib.loads(option("-c"))["hooks"]["SessionStart"]
    assert paths.installed_hooks() in group["hooks"][0]["command"]


@pytest.mark.slow
@pytest.mark.parametrize(("version", "flags"), [("0.155.1", 0), ("0.156.0", 1), ("unknown", 0)])
def test_codex_gets_no_flag_that_it_may_not_know(version, flags, monkeypatch):
    monkeypatch.setenv("VERSION", version)
    run("codex")
    assert seen()["arguments"].count("--no-daemon") == flags


@pytest.mark.slow
@pytest.mark.parametrize(("version", "expected"), [("2.1.334", False), ("2.1.335", True), ("unknown", False)])
def test_one_launch_uses_a_newer_event_only_where_the_version_is_known(version, expected, monkeypatch):
    monkeypatch.setenv("VERSION", version)
    run("claude")
    assert ("Interrupt" in json.loads(Path(option("--settings")).read_text())["hooks"]) == expected


def test_a_client_that_is_too_old_starts_untouched(home, monkeypatch):
    monkeypatch.setenv("VERSION", "2.1.91")
    assert "2.1.91 is older than 2.1.92" in run("claude", "hello").stderr
    assert seen()["arguments"] == ["hello"]
    assert os.listdir(home) == [".gitconfig"]


@pytest.mark.parametrize(("version", "written_in"), [("2.1.92", "~"), ("2.1.358", "/another/home")])
def test_hooks_are_added_where_the_installed_ones_cannot_work(home, version, written_in, monkeypatch):
    monkeypatch.setenv("VERSION", version)
    write(home / ".claude/settings.json", released("claude", os.path.expanduser(written_in)))
    assert ("hud doctor" in run("claude").stderr) == (version == "2.1.92")
    assert "--settings" in seen()["arguments"]


def test_gemini_needs_an_install_and_then_logs_without_prompts():
    assert "hud install --agent gemini" in run("gemini").stderr
    assert hud("install", "--agent", "gemini").returncode == 0
    assert run("gemini").stderr == ""
    env = seen()["env"]
    assert (env["GEMINI_TELEMETRY_TARGET"], env["GEMINI_TELEMETRY_LOG_PROMPTS"]) == ("local", "false")
    assert env["GEMINI_TELEMETRY_OUTFILE"] == paths.state("logs", env["HUD_RUN"] + ".log")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "text"),
    [
        (".gemini/settings.json", '// ours\n{"telemetry": {"enabled": true}}'),
        (".env", "GEMINI_TELEMETRY_ENABLED=1"),
    ],
)
def test_gemini_telemetry_of_the_users_own_is_not_diverted(project, name, text):
    assert hud("install", "--agent", "gemini").returncode == 0
    (project / name).parent.mkdir(exist_ok=True)
    (project / name).write_text(text)
    run("gemini")
    assert "GEMINI_TELEMETRY_OUTFILE" not in seen()["env"]


def test_the_agent_runs_even_if_we_can_write_nothing(monkeypatch):
    monkeypatch.setenv("HUD_DIR", "/dev/null/hud")
    assert "starting claude all the same" in run("claude", "hello").stderr
    assert seen()["arguments"] == ["hello"]


def test_an_unknown_or_missing_agent_is_named(tmp_path):
    assert "invalid choice: 'vim'" in hud("run", "vim").stderr
    done = hud("run", "claude", env=os.environ | {"PATH": str(tmp_path)})
    assert done.returncode == 1
    assert "claude is not on your PATH" in done.stderr


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP])
def test_a_signal_reaches_the_agent_and_leaves_no_log(number):
    with subprocess.Popen([*HUD_RUN, "claude"], stdin=subprocess.PIPE, stdout=subprocess.DEVNULL) as launcher:
        agent = seen()["pid"]
        launcher.send_signal(number)
        assert launcher.wait() == -number
    assert not is_alive(agent)
    assert logs() == []


def test_the_log_of_a_killed_launch_goes_with_the_next():
    with subprocess.Popen([*HUD_RUN, "claude"], stdin=subprocess.PIPE, stdout=subprocess.DEVNULL) as launcher:
        seen()
        launcher.kill()
    assert logs()
    run("claude")
    assert logs() == []


@pytest.mark.slow
@pytest.mark.slow
@pytest.mark.needs("tmux")
class TestInATerminal:
    PLAIN = ("env", "-u", "TMUX", "-u", "TMUX_PANE")

    def test_a_private_session_passes_keys_and_ends_with_the_agents_words_and_code(self, tmux, project):
        long_prompt = "word; " * 5000 + ";"
        Path("prompt").write_text(long_prompt)
        with_prompt = ["sh", "-c", 'exec "$@" "$(cat prompt)"', "sh"]
        pane = tmux.open([*self.PLAIN, "COLORTERM=truecolor", *with_prompt, *HUD_RUN, "claude"], project)
        tmux.wait_for(pane, "client is up")
        private = seen()["env"]["TMUX"].split(",")[0]
        assert private != tmux.socket
        assert seen()["arguments"][-1] == long_prompt
        assert seen()["env"]["COLORTERM"] == "truecolor"
        assert tmux.value(pane, "mouse_any_flag") == "1"
        tmux("send-keys", "-t", pane, "C-b", "x", "Enter")
        tmux.wait_for(pane, r"got \x02x")
        tmux("send-keys", "-t", pane, "C-c")
        screen = tmux.wait_for(pane, "interrupted", "last words", "client exited: 7")
        assert "exited]" not in screen
        assert not os.path.exists(os.path.dirname(private))
        assert logs() == []

    @pytest.mark.parametrize(("columns", "box"), [(80, "80x5+0+19"), (160, "48x24+112+0")])
    def test_one_key_goes_between_the_agent_and_the_full_hud(self, tmux, project, monkeypatch, columns, box):
        pane = tmux.open([*self.PLAIN, "COLUMNS=140", *HUD_RUN, "claude"], project, columns, rows=24)
        tmux.wait_for(pane, "client is up")
        assert "COLUMNS" not in seen()["env"]
        tmux.press(pane, "F5", "no HUD yet", "Enter")
        tmux.wait_for(pane, "got no HUD yet")

        for name in ("TMUX", "TMUX_PANE"):
            monkeypatch.setenv(name, seen()["env"][name])
        subprocess.run([sys.executable, "-c", OPEN_PANE, str(seen()["pid"])], check=True)
        private = Tmux(seen()["env"]["TMUX"].split(",")[0])
        [hud] = private.beside("%0")
        private.wait_for(hud, "key F5")
        assert private.box(hud) == box
        for turn in ("first", "second"):
            tmux.press(pane, "F5", f"{turn} to the HUD", "Enter")
            private.wait_for(hud, f"{turn} to the HUD")
            assert private.box(hud) == f"{columns}x24+0+0"
            tmux.press(pane, "F5", f"{turn} to the agent", "Enter")
            tmux.wait_for(pane, f"got {turn} to the agent")
            assert private.box(hud) == box

    def test_closing_the_terminal_ends_the_private_session(self, tmux, project):
        pane = tmux.open([*self.PLAIN, *HUD_RUN, "claude"], project, stay=False)
        tmux.wait_for(pane, "client is up")
        private, server, _ = seen()["env"]["TMUX"].split(",")
        tmux("kill-pane", "-t", pane)
        wait_until(lambda: not (is_alive(seen()["pid"]) or is_alive(int(server)) or logs()))
        assert not os.path.exists(os.path.dirname(private))

    @pytest.mark.parametrize("prefix", [PLAIN, ()], ids=["private", "direct"])
    def test_ctrl_z_and_fg(self, tmux, project, prefix):
        pane = tmux.open(["bash", "--norc"], project)
        tmux("send-keys", "-t", pane, " ".join([*prefix, *HUD_RUN, "claude"]), "Enter")
        tmux.wait_for(pane, "client is up")
        tmux("send-keys", "-t", pane, "C-z")
        tmux.wait_for(pane, "Stopped")
        tmux("send-keys", "-t", pane, "fg", "Enter")
        wait_until(lambda: not prefix or tmux.value(pane, "alternate_on") == "1")
        wait_until(lambda: psutil.Process(seen()["pid"]).status() != psutil.STATUS_STOPPED)
        tmux("send-keys", "-t", pane, "back", "Enter")
        tmux.wait_for(pane, "got back")

    @pytest.mark.parametrize(
        ("case", "notice"),
        [
            ("in tmux", ""),
            ("headless", ""),
            ("switched off", ""),
            ("small", "the HUD needs 109 columns or 30x18 and has 100x17"),
            ("no tmux", "install tmux"),
            ("broken tmux", "tmux could not start"),
        ],
    )
    def test_otherwise_the_agent_runs_directly(self, tmux, project, clients, case, notice):
        command = [*(() if case == "in tmux" else self.PLAIN), *HUD_RUN, "claude"]
        if case == "switched off":
            write_config("[pane]\nenabled = false\n")
        if case in ("no tmux", "broken tmux"):
            command.insert(len(self.PLAIN), f"PATH={clients}")
        if case == "broken tmux":
            tmux.env["PATH"] = os.environ["PATH"].partition(":")[2]
            (clients / "tmux").symlink_to(shutil.which("false"))
        if case == "headless":
            command.append("-p")
        if case == "small":
            tmux.columns = 100
            tmux.rows = 17
        tmux.env["HUD_NO_PANE"] = "true of an outer launch"
        pane = tmux.open(command, project)
        screen = tmux.wait_for(pane, "client is up")
        assert notice in screen if notice else "hud:" not in screen
        for_the_hook = seen()["env"].get("HUD_NO_PANE", "")
        assert notice in for_the_hook if notice else not for_the_hook
        assert seen()["env"].get("TMUX", tmux.socket).startswith(tmux.socket)
        tmux("send-keys", "-t", pane, "C-c")
        tmux.wait_for(pane, "interrupted", "client exited: 7")
