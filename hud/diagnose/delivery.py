"""Doctor's test event, sent through the installed command and the FIFO. It leaves nothing in history."""

import json
import os
import uuid
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from hud.base import paths, process
from hud.base.errors import HudError
from hud.diagnose.findings import Finding
from hud.diagnose.inventory import ListedHook
from hud.diagnose.own_install import REINSTALL, Installed, is_genuine
from hud.feed.fifo import Fifo
from hud.feed.ingest import ingest_pending
from hud.hookconfig.sampling import Launch, SampleContext

_ATTEMPTS = 3  # an agent at work may have the FIFO just then
_HOOK_SECONDS = 10


class Probes(NamedTuple):
    delivered: list[str]  # the clients whose event came through the FIFO
    failures: list[Finding]


def probe_clients(installed: Installed) -> Probes:
    probes = Probes([], [])
    for agent, ours in installed.items():
        capture = _capture_hook(ours)
        if capture is None:
            continue
        if failure := _probe(capture):
            probes.failures.append(failure)
        else:
            probes.delivered.append(agent)
    return probes


def _capture_hook(ours: Sequence[ListedHook]) -> ListedHook | None:
    """The one hook that doctor starts. It must be ours to the letter: a project could plant another."""
    usable = [
        listed
        for listed in ours
        if listed.own_name == "capture-event" and not listed.hook.disabled and is_genuine(listed.hook)
    ]
    from_settings = [listed for listed in usable if not listed.hook.plugin]
    return next(iter(from_settings or usable), None)


def _probe(capture: ListedHook) -> Finding | None:
    agent = capture.hook.agent
    try:
        route = _best_route(capture)
    except (HudError, OSError) as error:
        fix = f"make sure that {paths.state()} is a folder of your own, on a disk with room"
        return Finding("error", "transport", f"a test event could not be delivered: {error}", fix, agent)
    if route == "fifo":
        return None
    if route == "spool":
        what = "a test event arrived, but not through the FIFO, so the HUD will lag"
        return Finding("warning", "transport", what, "set HUD_DIR to a folder on a local disk", agent)
    what = "a test event sent to hud's capture hook never arrived"
    fix = f"{REINSTALL}; and check that {paths.state('spool')} is yours and writable"
    return Finding("error", "transport", what, fix, agent)


def _best_route(capture: ListedHook) -> str:
    for _ in range(_ATTEMPTS):
        route = _send(capture)
        if route != "spool":
            return route
    return "spool"


def _send(capture: ListedHook) -> str:
    """The way it came: "fifo", "spool", or "" if it didn't."""
    nonce = uuid.uuid4().hex
    event = json.dumps({"hook_event_name": "HudProbe", "session_id": nonce}).encode()
    launch = _launch_without_project_variables(capture)
    receipt = paths.state("probes", nonce)
    try:
        with Fifo() as fifo:
            process.run(launch.arguments, timeout=_HOOK_SECONDS, input=event, env=launch.environment, cwd="/")
            ingest_pending(fifo)
        with suppress(FileNotFoundError), open(receipt, encoding="ascii") as file:
            return file.read()
        return ""
    finally:
        with suppress(OSError):
            os.unlink(receipt)


def _launch_without_project_variables(capture: ListedHook) -> Launch:
    """A project's settings may set variables, and PATH among them would choose what the script runs."""
    launch = capture.sampler.launch(capture.hook, SampleContext(capture.directory))
    users_own = {name: os.environ.get(name, "") for name in capture.hook.variables if "PLUGIN_" not in name}
    return launch._replace(environment=launch.environment | users_own)
