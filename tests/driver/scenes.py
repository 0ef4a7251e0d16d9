"""One turn of a real client, with a call that works and one that fails, and what the HUD makes of it."""

import re
import sys

from tests.driver.clients import READY
from tests.driver.every import EVERY
from tests.support import ROOT, client_folder, hud, hud_json, wait_until

PANELS = ("Tools", "Hook timings", "Output sizes", "Checkpoints")


def shell_call(name, command):
    return EVERY[name].shell(command)


def commands(name):
    return f"touch by-{name}", f"ls no-{name}"


def client(release, folder, install=True, script=None, **options):
    """`release` is a client's name, with "-VERSION" for another than today's."""
    name = release.partition("-")[0]
    script = script or {
        "first job": [*(shell_call(name, command) for command in commands(name)), "First one done."],
        "second job": [shell_call(name, "echo afresh"), "Second one done."],
    }
    agent = EVERY[name](client_folder(release), folder / name, script, capture=False, **options)
    agent.ready = READY.get(release, agent.ready)
    agent.env["PATH"] += f":{agent.binary.parent}"
    if install:
        done = hud("install", "--agent", name, env=agent.env, cwd=agent.project)
        assert done.returncode == 0, done.stderr
    return agent


def add_plugin(agent, source=ROOT):
    verb = "install" if agent.name == "claude" else "add"
    for args in (("marketplace", "add", str(source)), (verb, "hud@hookhud")):
        done = agent.cli("plugin", *args)
        assert done.returncode == 0, done.stdout + done.stderr


def hud_run(agent):
    return [sys.executable, "-m", "hud", "run", agent.name]


def ask(agent, prompt, answer):
    agent.wait_for(agent.ready)
    agent.submit(prompt)
    agent.wait_for(answer)


def first_job(agent):
    ask(agent, "first job", "First one done.")


def hud_pane(agent):
    [pane] = wait_until(lambda: agent.terminal.beside(agent.pane), timeout=90)
    return pane


def panel(screen, title):
    """The rows under that title in a side pane, or the one beside it."""
    _, *pieces = re.split(rf"(?m)^ *(Now|{'|'.join(PANELS)}) (?:.*─.*$| )", screen)
    return dict(zip(pieces[::2], pieces[1::2], strict=True)).get(title, "")


def wait_for_panel(agent, pane, title, *texts):
    agent.terminal.wait_until(pane, lambda screen: all(text in panel(screen, title) for text in texts))


def report(agent):
    return hud_json("report", env=agent.env, cwd=agent.project)


def calls(agent):
    return [(call["summary"], call["status"]) for call in report(agent)["tools"]]


def assert_shows_first_job(agent, pane):
    """Return the screen once all four panels have that turn's data, each call once and rightly marked."""
    good, bad = commands(agent.name)

    def marks(screen, command):
        rows = panel(screen, "Tools").splitlines()
        return [mark for row in rows if command in row for mark in "✓✗▶?" if mark in row]

    agent.terminal.wait_until(
        pane, lambda screen: (marks(screen, good), marks(screen, bad)) == (["✓"], ["✗"])
    )
    own_hooks = re.compile(r"create-checkpoint|hud's \d+ hooks")  # several share a line
    agent.terminal.wait_until(pane, lambda screen: own_hooks.search(panel(screen, "Hook timings")))
    wait_for_panel(agent, pane, "Output sizes", bad)
    wait_for_panel(agent, pane, "Checkpoints", "first job")
    assert calls(agent) == [(good, "ok"), (bad, "failed")]
    return agent.terminal.wait_for(pane, "IDLE", agent.name)
