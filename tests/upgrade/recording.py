"""Sessions of the real clients, recorded by the first release."""

import json
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress

import psutil

from tests.checkpoints.support import picture, write
from tests.driver.clients import AGENTS, command_hook
from tests.driver.scenes import shell_call
from tests.secrets.samples import make
from tests.support import CLIENTS, wait_until

# The first release stores this password, so the upgrade has to rewrite the history and the files beside it.
MISSED = make("url with /")
PASSWORD = "/".join(MISSED.secrets)
REFUSED = "echo unwanted"  # by a hook of the user's own
OUTPUT_TOKENS = 42  # of each of the mock model's replies
PAUSE = "echo pause"  # a hook of the user's own holds it back, since Codex doesn't wait for a long command

_GATE = f"""case $(cat) in
*'{REFUSED}'*) echo 'not today' >&2; exit 2 ;;
*'{PAUSE}'*) touch @WORK@/waiting; until [ -e @WORK@/go ]; do sleep 0.1; done ;;
esac"""
_GATE_TIMEOUT = {"claude": 300, "gemini": 300_000, "codex": 300}  # Gemini CLI counts milliseconds
_SETTINGS = {
    "claude": ".claude/settings.json",
    "gemini": ".gemini/settings.json",
    "codex": ".codex/hooks.json",
}
_BEFORE_A_CALL = {"claude": "PreToolUse", "gemini": "BeforeTool", "codex": "PreToolUse"}
_AFTER_A_CALL = {"claude": "PostToolUse", "gemini": "AfterTool", "codex": "PostToolUse"}
_SUBTASK = "Inspect the readme"


def _subagent(name):
    """The replies that hand a task to a subagent and wait for it."""
    if name == "claude":
        task = {"description": "Read", "prompt": _SUBTASK, "subagent_type": "general-purpose"}
        return [[{"name": "Agent", "input": {**task, "run_in_background": False}}]]
    if name == "gemini":
        return [[{"name": "invoke_agent", "input": {"agent_name": "generalist", "prompt": _SUBTASK}}]]
    task = {"task_name": "reader", "message": _SUBTASK, "fork_turns": "none"}
    return [
        [{"namespace": "collaboration", "name": "spawn_agent", "input": task}],
        [{"namespace": "collaboration", "name": "wait_agent", "input": {"timeout_ms": 30000}}],
    ]


def _subagents_answer(name):
    if name == "gemini":
        return [{"name": "complete_task", "input": {"result": {"response": "It greets."}}}]
    return "It greets."


def _script(name):
    def shell(command):
        return shell_call(name, command)

    return {
        "whole job": [
            shell("rm app.py && cp run.sh README.md && chmod 644 run.sh && touch junk"),
            shell("ls no-such-file"),
            shell(REFUSED),
            shell(f"echo {MISSED.text}"),
            *_subagent(name),
            "Whole job done.",
        ],
        _SUBTASK: [shell("wc -l README.md"), _subagents_answer(name)],
        "cut job": [
            shell(PAUSE),
            shell("echo pending"),
            shell(REFUSED),
            shell("touch hanging; sleep 300"),
        ],
        "long job": [shell("touch before"), shell(PAUSE), shell("ls no-such-file"), "Long job done."],
        "new job": [shell(REFUSED), shell("touch carried-on"), "Done."],
        "next job": [shell(REFUSED), shell("touch carried-on"), "Done."],  # the mock plays each job once
    }


def client(name, folder, installation, script=None):
    """A client with two hooks of the user's own, and those of `hud install --with guard`."""
    gate = command_hook(_GATE, timeout=_GATE_TIMEOUT[name])
    failing = command_hook("echo ran >> @WORK@/own-hook.log; echo 'the linter is gone' >&2; exit 1")
    agent = AGENTS[name](
        CLIENTS,
        folder / name,
        script or _script(name),
        hooks={_BEFORE_A_CALL[name]: [gate], _AFTER_A_CALL[name]: [failing]},
        env={"HUD_DIR": str(installation.state)},
        capture=False,
    )
    agent.env["PATH"] += f":{agent.binary.parent}"
    write(agent.project, ".env", "FLAVOUR=plum\n")
    write(agent.project, "run.sh", "#!/bin/sh\n", 0o755)
    write(agent.project, "notes/never committed.bin", b"one\r\ntwo\n\xff\x00")
    installation.hud("install", "--agent", name, "--with", "guard", env=agent.env, cwd=agent.project)
    return agent


@contextmanager
def every_client(folder, installation):
    with ExitStack() as stack:
        yield [stack.enter_context(client(name, folder, installation)) for name in AGENTS]


def hook_settings(agent):
    return json.loads((agent.home / _SETTINGS[agent.name]).read_text())["hooks"]


def ask_guard(agent, command):
    """Hand the installed hook a command as text. No client gets it, so nothing can run it."""
    event = _BEFORE_A_CALL[agent.name]
    commands = [hook["command"] for group in hook_settings(agent)[event] for hook in group["hooks"]]
    [guard] = [each for each in commands if f"{agent.name} guard" in each]
    payload = {
        "hook_event_name": event,
        "cwd": str(agent.project),
        "tool_name": "run_shell_command" if agent.name == "gemini" else "Bash",
        "tool_input": {"command": command},
    }
    options = {"env": agent.env, "cwd": agent.project, "capture_output": True, "text": True}
    return subprocess.run(["sh", "-c", guard], input=json.dumps(payload), check=True, **options).stdout


def run_together(agents, prompt):
    with ThreadPoolExecutor() as pool:
        for done in pool.map(lambda agent: agent.run(prompt), agents):
            assert done.returncode == 0, done.stdout + done.stderr


def record(agents, installation):
    """Give each client a whole session and one that is cut off. Returns their files as they were before."""
    before = {agent.name: picture(agent.project) for agent in agents}
    run_together(agents, f"whole job on {MISSED.text}")
    for agent in agents:
        ask_guard(agent, "cat .env")
    installation.wait_for_detached_work()
    _record_cut_sessions(agents, installation)
    return before


def _record_cut_sessions(agents, installation):
    """With no HUD open and no end of the session, nothing reads the spool after the session's start."""
    with paused(agents, "cut job", installation) as processes:
        for agent, process in zip(agents, processes, strict=True):
            go_on(agent)
            _wait_for_file(agent.project / "hanging")
            _kill_with_children(process)
    installation.wait_for_detached_work()


@contextmanager
def paused(agents, prompt, installation):
    """Yields the clients' processes once each waits in PAUSE, and kills those that are left afterwards."""
    processes = [_start(agent, prompt) for agent in agents]
    try:
        for agent in agents:
            _wait_for_file(agent.work / "waiting")
        installation.wait_for_detached_work()
        yield processes
    finally:
        for process in processes:
            _kill_with_children(process)


def go_on(agent):
    (agent.work / "go").touch()


def _start(agent, prompt):
    command = [agent.binary, *agent.headless_args(prompt, ())]
    nothing = subprocess.DEVNULL
    return psutil.Popen(
        command, cwd=agent.project, env=agent.env, stdin=nothing, stdout=nothing, stderr=nothing
    )


def _wait_for_file(path):
    wait_until(path.exists, timeout=120)


def _kill_with_children(process):
    if process.poll() is not None:
        return
    for each in [process, *process.children(recursive=True)]:
        with suppress(psutil.NoSuchProcess):
            each.kill()
    process.wait()
