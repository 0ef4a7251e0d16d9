"""What follows the start and the end of a session, in a process that the agent does not wait for.

hooks/session-start.sh and hooks/cleanup.sh run `python -I -m hud.lifecycle start|end AGENT PID <payload`.
An open HUD runs it with `interrupt`, and `hud run` with `launch`.
"""

import json
import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Any

from hud import agents
from hud.agents import transcripts
from hud.agents.senders import sender_of
from hud.base import paths, spool
from hud.base.errors import ConfigError

if TYPE_CHECKING:
    from hud.pane.settings import Settings

LIMIT_SECONDS = 180


def main(moment: str, agent: str, pid: str) -> int:
    _detach()
    payload = _payload()
    if moment == "interrupt":
        _interrupt(agent, payload)
        return 0
    if moment == "launch":
        _launch(agent, int(pid))
        return 0
    sender = sender_of(payload, agent)
    if sender is None:
        return 0
    session = str(payload.get("session_id") or "")
    pane_owner = None
    if pid.isdecimal() and sender in agents.NAMES:
        pane_owner = int(pid)
    if moment == "start":
        if pane_owner and session and _is_child(sender, session, pane_owner, payload):
            pane_owner = None  # the window is its parent's
        _start(sender, pane_owner, session, _folder_of(payload))
    elif pane_owner and agents.hook_io(sender).outlasts_session(str(payload.get("reason"))):
        _end(None, session)  # the HUD leaves by itself once the process has gone
    else:
        _end(pane_owner, session)
    return 0


def _is_child(agent: str, session: str, pid: int, payload: dict[str, Any]) -> bool:
    """This comes first, while the processes that tell are alive."""
    with _step("looking for a parent session"):
        from hud.feed import nesting

        return nesting.note_start(agent, session, pid, resumed=payload.get("source") == "resume")
    return False


def _folder_of(payload: dict[str, Any]) -> str:
    cwd = payload.get("cwd")
    if isinstance(cwd, str) and os.path.isdir(cwd):
        return cwd
    return os.getcwd()


def _start(agent: str, pane_owner: int | None, session: str, cwd: str) -> None:
    project = paths.project_root(cwd)
    with _step("opening the pane"):
        from hud.pane import control

        settings = _pane_settings(project, agent, session)
        if pane_owner:
            control.open_pane(agent, pane_owner, session, cwd, settings)
    _ingest()
    if session:
        with _step("taking the first checkpoint"):
            from hud import checkpoints

            checkpoints.session_started(project, agent, session, transcripts)
    with _step("updating the hook scripts"):
        from hud.install.scripts import refresh_hooks

        refresh_hooks()


def _launch(agent: str, launched: int) -> None:
    with _step("opening the pane"):
        from hud.launch import early_pane
        from hud.pane import control, settings

        cwd = os.getcwd()
        if pid := early_pane.find_process(launched, agents.client(agent).traits.silent_program):
            control.open_pane(agent, pid, "", cwd, settings.load(paths.project_root(cwd)))


def _pane_settings(project: str, agent: str, session: str) -> "Settings":
    """Broken settings give the defaults, and a notice in the HUD."""
    from hud.pane import settings

    try:
        return settings.load(project)
    except ConfigError as error:
        from hud.base.redaction import redact

        spool.report(agent, session, {"type": "Noticed", "kind": "pane", "text": redact(str(error))})
        return settings.Settings()


def _end(pane_owner: int | None, session: str) -> None:
    if pane_owner:
        with _step("closing the pane"):
            from hud.pane import control

            control.close_pane(pane_owner, session)
    _ingest()
    with _step("tidying the history"):
        from hud.feed.ingest import tidy

        tidy()


def _interrupt(agent: str, payload: dict[str, Any]) -> None:
    with _step("ending an interrupted turn"):
        from hud import checkpoints

        checkpoints.turn_cut_short(payload["cwd"], agent, payload["session_id"], payload["at"], transcripts)


def _ingest() -> None:
    with _step("reading events"):
        from hud.feed.ingest import ingest_pending

        ingest_pending()


def _detach() -> None:
    """Let go of all that came from the agent, and set the time after which we and our children end."""
    # A shell can only close descriptors up to 9.
    highest = max(map(int, os.listdir("/dev/fd")))
    os.closerange(3, highest + 1)
    with suppress(PermissionError):  # we lead a group already
        os.setsid()
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    signal.signal(signal.SIGALRM, lambda *_: os.killpg(os.getpid(), signal.SIGTERM))
    signal.alarm(LIMIT_SECONDS)


def _payload() -> dict[str, Any]:
    try:
        if sys.stdin.isatty():
            return {}
        payload = json.load(sys.stdin.buffer)
    except (ValueError, RecursionError):
        return {}
    return payload if isinstance(payload, dict) else {}


@contextmanager
def _step(name: str) -> Iterator[None]:
    """One step's failure must not cost the others, and nobody sees our stderr."""
    try:
        yield
    except Exception as error:
        from hud.base import error_log

        error_log.record(name, error)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
