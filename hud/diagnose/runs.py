"""Runs one hook as its client would."""

import json
import os
import shutil
import sys
from typing import NamedTuple

from hud.agents.decoding import HOOK_OUTPUT, redact_keeping_ends
from hud.base import own_hooks, paths, process
from hud.diagnose.inventory import ListedHook
from hud.hookconfig import replies
from hud.hookconfig.hook_tables import Hook
from hud.hookconfig.replies import HookVerdict
from hud.hookconfig.sampling import Payload, SampleContext

BUNDLED_SCOPE = "bundled"  # one of ours that no settings file has

_MAX_OUTPUT_BYTES = 16 << 20  # what a hook writes beyond this is counted, but not kept


class Run(NamedTuple):
    duration_ms: float
    exit_code: int | None
    characters: int  # of stdout and stderr
    verdict: HookVerdict
    held_open: bool = False
    stdout: str = ""  # the ends of a long one, redacted
    stderr: str = ""

    @property
    def failed(self) -> bool:
        return self.verdict.outcome not in ("ok", "blocked")


def time_limit_ms(listed: ListedHook) -> float:
    hook = listed.hook
    return hook.rules.time_limit_ms(hook.event, hook.timeout_ms)


def run_once(listed: ListedHook, payload: Payload, context: SampleContext, cwd: str = "") -> Run:
    """`cwd` is where the agent has moved to, if the client starts its hooks there."""
    cwd = cwd or context.directory
    hook = _harmless(listed, context.scratch).hook
    launch = listed.sampler.launch(hook, context)
    overrides = {"HUD_DIR": _scratch_state(context.scratch), "PWD": cwd}
    sent = listed.sampler.as_sent_to(hook, payload)
    stdin = json.dumps(sent, ensure_ascii=False, separators=(",", ":")) + listed.sampler.stdin_end
    try:
        finished = process.run(
            launch.arguments,
            timeout=time_limit_ms(listed) / 1000,
            input=stdin.encode(errors="backslashreplace"),
            env=launch.environment | overrides,
            cwd=cwd,
            max_output=_MAX_OUTPUT_BYTES,
        )
    except (OSError, ValueError) as error:
        verdict = HookVerdict("cannot_start", error=str(error))
        return Run(duration_ms=0, exit_code=None, characters=0, verdict=verdict)
    return _as_the_client_reads_it(hook, finished)


def _as_the_client_reads_it(hook: Hook, finished: process.Finished) -> Run:
    stdout = finished.stdout.decode(errors="replace")
    stderr = finished.stderr.decode(errors="replace")
    exit_code = None if finished.timed_out else finished.exit_code
    verdict = hook.rules.read_reply(hook.event, exit_code, stdout, stderr, finished.timed_out)
    if hook.background:
        verdict = replies.unawaited(verdict, wakes_model=hook.flag("asyncRewake"))
    characters = len(stdout) + len(stderr) + finished.dropped
    run = Run(finished.duration_ms, exit_code, characters, verdict, finished.held_open)
    return run._replace(
        stdout=redact_keeping_ends(stdout, HOOK_OUTPUT), stderr=redact_keeping_ends(stderr, HOOK_OUTPUT)
    )


def _scratch_state(scratch: str) -> str:
    """Where hud's hooks write meanwhile, however they are called. It trusts what the user trusts."""
    state = os.path.join(scratch, "state")
    if not os.path.isdir(state):
        os.mkdir(state, 0o700)
        if os.path.isdir(paths.state("trusted")):
            shutil.copytree(paths.state("trusted"), os.path.join(state, "trusted"))
    return state


def _harmless(listed: ListedHook, scratch: str) -> ListedHook:
    """Our session hooks hand the pane to a process that no client waits for. Here that process is `true`."""
    if listed.own_name in own_hooks.SCRIPTS:
        python = shutil.which("true", path=os.defpath) or "/usr/bin/true"
    elif listed.hook.scope == BUNDLED_SCOPE:
        python = sys.executable
    else:
        return listed
    folder = _scratch_scripts(scratch, python)
    command = own_hooks.command(folder, listed.hook.agent, listed.own_name or "")
    return listed.with_handler({"command": command})


def _scratch_scripts(scratch: str, python: str) -> str:
    """A copy of our scripts that starts `python`."""
    folder = os.path.join(scratch, f"hooks-{os.path.basename(python)}")
    if not os.path.isdir(folder):
        shutil.copytree(paths.packaged_hooks(), folder)
        os.chmod(folder, 0o700)
        with open(os.path.join(folder, "python"), "wb") as file:
            file.write(os.fsencode(python) + b"\n")
    return folder
