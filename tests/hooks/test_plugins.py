"""hud's plugin in a real Node, with the real shell hooks: whatever is wrong with hud, the client goes on."""

import json
import shutil
import subprocess
from pathlib import Path
from typing import NamedTuple

import psutil
import pytest

from hud.agents.plugin_style import loader
from hud.base import paths
from hud.feed.spool import Spool
from hud.install import plan, scripts
from tests.support import wait_until

pytestmark = pytest.mark.needs("node")

HOST = Path(__file__).with_name("plugin_host.mjs")
START = 'await emit("session_start", {reason: "startup"});'
QUIET_START = f"ctx.mode = 'rpc'; {START}"  # with no word about a pane
QUIT = 'await emit("session_shutdown", {reason: "quit"});'
READ_SECRET = 'await emit("tool_call", {toolName: "read", toolCallId: "a", input: {path: ".env"}})'
ASKED_ABOUT = 'await emit("tool_call", {toolName: "bash", input: {command: "git reset --hard"}})'  # never run
HANG = 'echo $$ >>"$HOME/hung"; exec sleep 1000\n'


class Run(NamedTuple):
    result: object
    told: list
    pid: int


def started(id, args="{}"):
    return f'await emit("tool_execution_start", {{toolName: "bash", toolCallId: {id}, args: {args}}});'


@pytest.fixture
def hooks(project):
    return Path(scripts.copy_hooks())


@pytest.fixture
def no_python(hooks):
    """Nothing then reads the spool."""
    (hooks / "python").write_text(f"{shutil.which('true')}\n")


@pytest.fixture
def play(hooks, tmp_path):
    def run(story, extras=("guard",), seconds=None, loaders=None):
        files = []
        for number, wanted in enumerate(loaders or [extras]):
            table = {name: seconds or limit for name, limit in plan.plugin_hooks("pi", wanted).items()}
            files.append(tmp_path / f"hud{number}.mjs")
            files[-1].write_text(loader.text("pi", table))
        done = subprocess.run(
            ["node", HOST, story, *files], capture_output=True, text=True, timeout=120, check=False
        )
        assert (done.returncode, done.stderr) == (0, "")
        return Run(**{"result": None, **json.loads(done.stdout)})

    return run


def spooled():
    spool = Spool()
    try:
        return [event for lot in spool.lots(spool.scan(), {}) for event in lot.events]
    finally:
        spool.close()


def payloads():
    return [json.loads(event.payload) for event in spooled() if event.agent == "pi"]


def names():
    return [payload["hook_event_name"] for payload in payloads()]


def have_ended(home):
    def has_ended(pid):
        try:
            return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    return all(has_ended(int(pid)) for pid in (home / "hung").read_text().split())


def test_events_arrive_whole_in_order_and_from_the_client(play, no_python):
    text = "a\n.\n'\"$(x)\\ 世界\0"
    each = started("String(n)", f"{{command: {json.dumps(text)}.repeat(n * n * 10)}}")
    run = play(f"{START} for (let n = 0; n < 25; n++) {each} {QUIT}")
    assert names() == ["SessionStart", *["PreToolUse"] * 25, "SessionEnd"]
    assert [each["tool_input"]["command"] for each in payloads()[1:-1]] == [
        text * n * n * 10 for n in range(25)
    ]
    assert {event.pid for event in spooled()} == {run.pid}


def test_an_event_that_json_cannot_hold_costs_only_itself(play, no_python):
    play(
        "const twice = {n: 1n}; const loop = {one: twice, two: twice}; loop.self = loop;"
        + started(1, "loop")
        + started(2, "{get broken() { throw new Error('no'); }}")
        + started(3, "{command: 'x'.repeat(20 << 20), path: 'kept'}")
        + QUIT
    )
    looped, huge, _ = payloads()
    assert looped["tool_input"] == {"one": {"n": 1}, "two": {"n": 1}}
    assert huge["tool_input"] == {"command": "x" * (64 << 10), "path": "kept"}


def test_no_handler_throws_whatever_it_is_given(play, hooks):
    events = subprocess.check_output(["grep", "-oE", '"[a-z]+_[a-z_]+"', hooks / "pi.js"], text=True).split()
    assert '"tool_call"' in events
    each = f"for (const type of [{', '.join(events)}]) answers.push(await emit(type));"
    run = play(f"const answers = []; ctx.sessionManager = null; {each} return answers;")
    assert run.result == [None] * len(events)


def test_the_guard_refuses_and_asks_only_where_someone_can_answer(play):
    run = play(f"""
        const denied = {READ_SECRET};
        const declined = {ASKED_ABOUT};
        ctx.ui.confirm = async () => true;
        const allowed = {ASKED_ABOUT};
        ctx.ui.confirm = () => {{ throw new Error("no dialog"); }};
        const broken = {ASKED_ABOUT};
        ctx.hasUI = false;
        return [denied, declined, allowed, broken, {ASKED_ABOUT}];
    """)
    denied, declined, allowed, broken, unattended = run.result
    assert denied["block"] and denied["reason"].startswith("hud guard [secret-read]")
    assert declined["reason"].startswith("The user declined this call. hud guard [")
    assert (allowed, broken) == (None, declined)
    assert unattended["block"] and unattended["reason"].startswith("hud guard [")


def test_a_hook_that_is_not_installed_is_not_run(play):
    assert play(f"return {READ_SECRET};", extras=()).result is None
    assert not spooled()


def test_two_loaders_record_once_and_each_adds_its_hooks_after_a_reload_too(play, hooks, no_python):
    (hooks / "run-hook.sh").write_text('echo "$2" >>"$HOME/ran"')
    turn = f"{started(1)} {READ_SECRET};"
    reload = 'await emit("session_shutdown", {reason: "reload"}); await load();'
    play(f"{START} {turn} {reload} {turn} {QUIT}", loaders=[(), ("guard",), ("guard",)])
    assert names() == ["SessionStart", "PreToolUse", "PreToolUse", "SessionEnd"]
    assert Path.home().joinpath("ran").read_text().split() == ["guard", "guard"]


@pytest.mark.parametrize("content", [None, "(( }", ""], ids=["missing", "corrupt", "empty"])
@pytest.mark.parametrize("name", ["pi.js", "common.js", "relay.sh", "capture-event.sh", "run-hook.sh"])
def test_a_damaged_file_costs_the_client_nothing(play, hooks, no_python, name, content):
    (hooks / name).unlink()
    if content is not None:
        (hooks / name).write_text(content)
    big = started(1, "{command: 'x'.repeat(1 << 20)}")
    run = play(f"{START} {big} {started(2)} const answer = {READ_SECRET}; {QUIT} return answer;")
    assert run.result is None
    assert any("guard could not run" in text for text in run.told) == (
        name == "run-hook.sh" and bool(content)
    )


def test_with_hud_gone_nothing_is_done_or_said(play, hooks):
    shutil.rmtree(hooks)
    run = play(f"{START} {started(1)} const answer = {READ_SECRET}; {QUIT} return answer;")
    assert (run.result, run.told) == (None, [])
    assert not Path(paths.state()).exists()


def test_a_guard_whose_python_is_broken_says_so(play, hooks):
    (hooks / "python").write_text(f"{shutil.which('false')}\n")
    run = play(f"{QUIET_START} return {READ_SECRET};")
    assert run.result is None
    assert ["NOT being checked" in text for text in run.told] == [True]


def test_a_hook_that_hangs_is_killed_in_time_or_at_esc(play, hooks, home, no_python):
    (hooks / "run-hook.sh").write_text(HANG)
    assert "no answer in 1 s" in play(f"{QUIET_START} return {READ_SECRET};", seconds=1).told[0]
    run = play(f"{QUIET_START} ctx.signal = AbortSignal.timeout(200); return {READ_SECRET};", seconds=1000)
    assert (run.result, run.told) == (None, [])
    wait_until(lambda: have_ended(home))


@pytest.mark.slow
def test_capture_that_hangs_holds_up_no_call_fills_no_memory_and_is_killed_at_exit(play, hooks, home):
    (hooks / "capture-event.sh").write_text("exec sh -c '" + HANG + "'")
    flood = started("String(n)", "{command}") + 'await emit("tool_execution_end", {toolCallId: String(n)});'
    story = f"const command = 'x'.repeat(1 << 20); for (let n = 0; n < 150; n++) {{ {flood} }}"
    run = play(f"{story} const used = process.memoryUsage().arrayBuffers; {QUIT} return used;", seconds=1000)
    assert run.result < 150 << 20  # of the 300 MB that it was given
    wait_until(lambda: have_ended(home))


def test_a_client_that_never_says_goodbye_still_exits_and_so_does_the_relay(play, hooks, no_python):
    play(START)
    wait_until(lambda: names() == ["SessionStart"])
    relay = str(hooks / "relay.sh")
    wait_until(
        lambda: not any(relay in (each.info["cmdline"] or ()) for each in psutil.process_iter(["cmdline"]))
    )


@pytest.mark.slow
def test_a_plugin_that_never_loads_is_given_up(play, hooks):
    (hooks / "pi.js").write_text("await new Promise(() => {});")
    assert play(f"return {READ_SECRET};").result is None


def test_only_a_client_with_a_screen_is_told_that_no_pane_can_open(play, no_python):
    assert not play(QUIET_START + QUIT).told
    assert "can't open a pane" in play(START + QUIT).told[0]
