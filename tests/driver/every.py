"""The driver of every real client that hud supports, by the client's name."""

from tests.driver.clients import Claude, Codex, Gemini
from tests.driver.copilot import Copilot
from tests.driver.opencode import OpenCode
from tests.driver.pi import Pi
from tests.driver.qwen import Qwen
from tests.support import CLIENTS, hud

EVERY = {
    "claude": Claude,
    "codex": Codex,
    "copilot": Copilot,
    "gemini": Gemini,
    "opencode": OpenCode,
    "pi": Pi,
    "qwen": Qwen,
}


def installed(name, folder, script, *options):
    """That client in a new HOME under `folder`, after `hud install` with these options."""
    agent = EVERY[name](CLIENTS, folder / name, script, capture=False)
    agent.env["PATH"] += f":{agent.binary.parent}"
    done = hud("install", "--agent", name, *options, env=agent.env, cwd=agent.project)
    assert done.returncode == 0, done.stderr
    return agent
