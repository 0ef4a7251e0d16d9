"""Runs one hook as its client would."""

import json
import os
import shutil
import sys
from typing import NamedTuple

from hud.agents import part
from hud.agents.replies import Reading
from hud.agents.scenes import Payload, Scene
from hud.base import own_hooks, paths, process
from hud.diagnose.inventory import Listed

BUNDLED_SCOPE = "bundled"  # one of ours that no settings file has

_MAX_OUTPUT = 16 << 20


class Run(NamedTuple):
    duration_ms: float
    exit_code: int | None
    characters: int  # of stdout and stderr
    reading: Reading
    held_open: bool = False

    @property
    def failed(self) -> bool:
        return self.reading.outcome not in ("ok", "blocked")


def time_limit_ms(listed: Listed) -> float:
    hook = listed.hook
    return float(part(hook.agent, "rules").time_limit_ms(hook.event, hook.timeout_ms))


def run(listed: Listed, payload: Payload, scene: Scene) -> Run:
    hook = _harmless(listed, scene.scratch).hook
    sample = part(hook.agent, "sample")
    arguments, environment = sample.launch(hook, scene)
    environment |= {"HUD_DIR": _scratch_state(scene.scratch), "PWD": scene.directory}
    text = json.dumps(payload, ensure_ascii=False, separators=(",", ":")) + sample.STDIN_END
    try:
        done = process.run(
            arguments,
            timeout=time_limit_ms(listed) / 1000,
            input=text.encode(errors="backslashreplace"),
            env=environment,
            cwd=scene.directory,
            max_output=_MAX_OUTPUT,
        )
    except (OSError, ValueError) as error:
        return Run(0, None, 0, Reading("cannot_start", error=str(error)))
    stdout, stderr = done.stdout.decode(errors="replace"), done.stderr.decode(errors="replace")
    exit_code = None if done.timed_out else done.exit_code
    reading = part(hook.agent, "rules").read_reply(hook.event, exit_code, stdout, stderr, done.timed_out)
    characters = len(stdout) + len(stderr) + done.dropped
    return Run(done.duration_ms, exit_code, characters, reading, done.held_open)


def _scratch_state(scratch: str) -> str:
    """Where hud's hooks write meanwhile, however they are called. It trusts what the user trusts."""
    state = os.path.join(scratch, "state")
    if not os.path.isdir(state):
        os.mkdir(state, 0o700)
        if os.path.isdir(paths.state("trusted")):
            shutil.copytree(paths.state("trusted"), os.path.join(state, "trusted"))
    return state


def _harmless(listed: Listed, scratch: str) -> Listed:
    """Our session hooks hand the pane to a process that no client waits for. Here that process is `true`."""
    if listed.own in own_hooks.SCRIPTS:
        python = shutil.which("true", path=os.defpath) or "/usr/bin/true"
    elif listed.hook.scope == BUNDLED_SCOPE:
        python = sys.executable
    else:
        return listed
    folder = os.path.join(scratch, f"hooks-{os.path.basename(python)}")
    if not os.path.isdir(folder):
        shutil.copytree(paths.packaged_hooks(), folder)
        os.chmod(folder, 0o700)
        with open(os.path.join(folder, "python"), "wb") as file:
            file.write(os.fsencode(python) + b"\n")
    return listed.with_handler({"command": own_hooks.command(folder, listed.hook.agent, listed.own or "")})
