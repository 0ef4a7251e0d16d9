"""Doctor's checks of hud's own install."""

import filecmp
import json
import os
import uuid
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress

from hud.agents import discovery, part
from hud.agents.documents import Dialect, read_json
from hud.agents.scenes import Scene
from hud.base import own_hooks, paths, process
from hud.base.errors import HudError
from hud.diagnose.findings import Finding
from hud.diagnose.inventory import Listed
from hud.feed.fifo import Fifo
from hud.feed.ingest import ingest_pending
from hud.install.plan import hooks_table

_REINSTALL = "run: hud install"
_ATTEMPTS = 3  # an agent at work may have the FIFO just then


def registered(hooks: Sequence[Listed]) -> dict[str, list[Listed]]:
    """Our hooks, by the client that has them."""
    found: dict[str, list[Listed]] = {}
    for listed in hooks:
        if listed.own:
            found.setdefault(listed.hook.agent, []).append(listed)
    return found


def check_registration(agent: str, ours: Sequence[Listed]) -> Iterator[Finding]:
    title, source = part(agent, "rules").TITLE, ours[0].hook.source
    running = {(listed.hook.event, listed.own) for listed in ours if not listed.hook.disabled}
    wanted = [(event, group["hooks"][0]) for event, groups in hooks_table(agent).items() for group in groups]
    names = [(event, own_hooks.name_of(handler["command"])) for event, handler in wanted]
    if not running:
        what = f"{title} runs none of hud's hooks: {ours[0].hook.disabled}"
        yield Finding("error", "not_running", what, "put that right, as the other findings say", agent)
    elif missing := [f"{name} on {event}" for event, name in names if (event, name) not in running]:
        what = f"hud's hooks for {title} are incomplete, without {', '.join(missing)}"
        yield Finding(
            "warning", "install_incomplete", what, f"{_REINSTALL} --agent {agent}", agent, file=source
        )
    if strays := [listed for listed in ours if not _is_genuine(listed)]:
        what = f"hud's hooks here were edited, or don't use this user's scripts in {paths.installed_hooks()}"
        fix = f"{_REINSTALL} --agent {agent} --scope {strays[0].hook.scope}"
        yield Finding("error", "install_foreign", what, fix, agent, file=strays[0].hook.source)


def check_scripts() -> Iterator[Finding]:
    folder, packaged = paths.installed_hooks(), paths.packaged_hooks()
    for name in (f"{script}.sh" for script in (*own_hooks.SCRIPTS, "run-hook")):
        path = os.path.join(folder, name)
        if not (os.path.isfile(path) and os.access(path, os.R_OK)):
            what = f"hud's script {name} is missing or unreadable, so its hook does nothing"
            yield Finding("error", "script_missing", what, _REINSTALL, file=path)
        elif not filecmp.cmp(path, os.path.join(packaged, name), shallow=False):
            yield Finding("warning", "script_outdated", f"{name} is not this hud's", _REINSTALL, file=path)
    if not _python_has_hud(os.path.join(folder, "python")):
        what = "the Python that hud's hooks start is gone or has no hud: the guard and the others can't run"
        yield Finding("error", "python_missing", what, _REINSTALL, file=os.path.join(folder, "python"))


def capture_hook(ours: Sequence[Listed]) -> Listed | None:
    """The one hook that doctor starts. It must be ours to the letter: a project could plant another."""
    capturing = [h for h in ours if h.own == "capture-event" and not h.hook.disabled and _is_genuine(h)]
    return min(capturing, key=lambda listed: bool(listed.hook.plugin), default=None)


def probe(capture: Listed) -> Finding | None:
    """Send one event through the installed command and the FIFO. It leaves nothing in the history."""
    agent, way = capture.hook.agent, ""
    try:
        for _ in range(_ATTEMPTS):
            if (way := _send(capture)) != "spool":
                break
    except (HudError, OSError) as error:
        fix = f"make sure that {paths.state()} is a folder of your own, on a disk with room"
        return Finding("error", "transport", f"a test event could not be delivered: {error}", fix, agent)
    if way == "spool":
        what = "a test event arrived, but not through the FIFO, so the HUD will lag"
        return Finding("warning", "transport", what, "set HUD_DIR to a folder on a local disk", agent)
    if way != "fifo":
        fix = f"{_REINSTALL}; and check that {paths.state('spool')} is yours and writable"
        return Finding(
            "error", "transport", "a test event sent to hud's capture hook never arrived", fix, agent
        )
    return None


def trust_notes(
    hooks: Sequence[Listed], installed: Collection[str], seen: Collection[str]
) -> Iterator[Finding]:
    for agent in dict.fromkeys(listed.hook.agent for listed in hooks):
        title, step = part(agent, "rules").TITLE, part(agent, "settings").TRUST_STEP
        waiting = [
            h.name for h in hooks if h.hook.agent == agent and h.hook.untrusted and not h.hook.disabled
        ]
        if agent in installed and agent not in seen:
            what = (
                f"hud is installed, but no event has been seen yet: {title} skips hooks until you trust them"
            )
            yield Finding("note", "no_events", what, f"{step}; hud never grants trust for you", agent)
        elif waiting:
            what = f"{title} skips these hooks until you trust them: {', '.join(dict.fromkeys(waiting))}"
            yield Finding("note", "untrusted", what, step, agent)


def _is_genuine(listed: Listed) -> bool:
    hook = listed.hook
    if not hook.plugin.startswith("hud@"):
        return discovery.is_ours(hook.command)
    shipped = read_json(os.path.join(paths.packaged_hooks(), "plugin-hooks.json"), Dialect()).content
    return json.dumps(hook.command) in json.dumps(shipped)


def _python_has_hud(note: str) -> bool:
    try:
        with open(note, "rb") as file:
            python = os.fsdecode(file.readline().rstrip(b"\n"))
        return process.run([python, "-I", "-c", "import hud.runner.hook"], timeout=30).exit_code == 0
    except (OSError, ValueError):
        return False


def _send(capture: Listed) -> str:
    """The way it came: "fifo", "spool", or "" if it didn't."""
    nonce = uuid.uuid4().hex
    arguments, environment = part(capture.hook.agent, "sample").launch(capture.hook, Scene(capture.directory))
    event = json.dumps({"hook_event_name": "HudProbe", "session_id": nonce}).encode()
    # A project's settings may set variables, and PATH among them would choose what the script runs.
    environment |= {
        name: os.environ.get(name, "") for name in capture.hook.variables if "PLUGIN_" not in name
    }
    answer = paths.state("probes", nonce)
    try:
        with Fifo() as fifo:
            process.run(arguments, timeout=10, input=event, env=environment, cwd="/")
            ingest_pending(fifo)
        with suppress(FileNotFoundError), open(answer, encoding="ascii") as file:
            return file.read()
        return ""
    finally:
        with suppress(OSError):
            os.unlink(answer)
