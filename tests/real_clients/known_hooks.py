"""Hooks of known behaviour, which note how long they really took, under a real client."""

import json
import shlex
import subprocess

from hud.agents import hook_io
from tests.driver import scenes
from tests.driver.clients import command_hook

DONE = "All over now."
EDIT_MATCHER = {"claude": "Write", "gemini": "write_file", "codex": "apply_patch"}
SHELL_MATCHER = {"claude": "Bash", "gemini": "run_shell_command", "codex": "Bash"}

_TIMED = """now() {{ perl -MTime::HiRes=time -e 'print time'; }}
began=$(now)
{body}
status=$?
echo "$began $(now)" >>"$0.times"
exit $status
"""


def shell_call(name, command):
    if name == "codex":  # its default models call tools from a script
        return [{"name": "exec", "input": f"await tools.exec_command({json.dumps({'cmd': command})})"}]
    return scenes.shell_call(name, command)


def edit_call(name, file):
    if name == "codex":
        patch = f"*** Begin Patch\n*** Add File: {file}\n+x = 1\n*** End Patch\n"
        return [{"name": "exec", "input": f"await tools.apply_patch({json.dumps(patch)})"}]
    return [{"name": EDIT_MATCHER[name], "input": {"file_path": f"@PROJECT@/{file}", "content": "x = 1\n"}}]


def printing(reply):
    return f"echo {shlex.quote(json.dumps(reply))}"


def refusal(name):
    if name == "gemini":
        return {"decision": "deny", "reason": "Not here"}
    fields = {"permissionDecision": "deny", "permissionDecisionReason": "Not here"}
    return {"hookSpecificOutput": {"hookEventName": "PreToolUse", **fields}}


def addition(name, text):
    return {
        "hookSpecificOutput": {"hookEventName": hook_io(name).events.after_tool, "additionalContext": text}
    }


class KnownHooks:
    """Every command starts with `sh`, so only the script tells one from another."""

    def __init__(self, name, folder):
        self.name, self.folder, self.table = name, folder, {}

    def add(self, moment, script, body, matcher=None, timeout=None):
        """With no body, the script is missing."""
        path = self.folder / script
        if body:
            path.write_text(_TIMED.format(body=body))
        options = {"timeout": timeout * (1000 if self.name == "gemini" else 1)} if timeout else {}
        event = getattr(hook_io(self.name).events, moment)
        self.table.setdefault(event, []).append(command_hook(f"sh {path}", matcher, **options))

    def true_ms(self, script):
        spans = (line.split() for line in (self.folder / f"{script}.times").read_text().splitlines())
        return max(float(end) - float(start) for start, end in spans) * 1000

    def client(self, calls, config="", **options):
        """Installed as a user would, with the prompt "go" scripted to make these calls."""
        agent = scenes.client(
            self.name, self.folder, script={"go": [*calls, DONE]}, hooks=self.table, **options
        )
        path = agent.home / ".config" / "hud" / "config.toml"
        path.parent.mkdir(parents=True)
        path.write_text(config)
        return agent


def play(agent, way):
    """Run the prompt: "installed" and "hud run" without a terminal, "interactive" in one."""
    if way == "interactive":
        agent.start_terminal()
        scenes.ask(agent, "go", DONE)
        agent.leave()
    else:
        start = scenes.hud_run(agent) if way == "hud run" else [agent.binary]
        command = [*start, *agent.headless_args("go", ())]
        done = subprocess.run(
            command, cwd=agent.project, env=agent.env, input="", capture_output=True, text=True, check=False
        )
        assert DONE in done.stdout, done.stderr
    return scenes.report(agent)
