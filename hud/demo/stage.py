"""Sets the demo up in a scratch HOME, and takes it all away again."""

import os
import shutil
import signal
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import chdir, contextmanager

from hud.agents.claude import setup
from hud.base import paths, trust
from hud.base.errors import HudError
from hud.demo import sample
from hud.install import apply, changes, ledger, targets

# Nothing else reaches the demo: no variable that names the user's files, their agent or their panes.
_KEPT_VARIABLES = ("TERM", "COLORTERM", "NO_COLOR", "LANG", "LC_", "TZ", "COLUMNS", "LINES")


@contextmanager
def staged(pace: float = 1) -> Iterator[Callable[[], bool]]:
    """Inside, this process lives in the demo's HOME and project, where the agent is at work.

    What it yields waits for the script, and tells whether it got to its end. A `pace` of 0 skips its pauses.
    """
    if shutil.which("git") is None:
        raise HudError("the demo needs git; install it first")
    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda number, _: sys.exit(128 + number))
    with (
        tempfile.TemporaryDirectory(prefix="hud-demo-", ignore_cleanup_errors=True) as scratch,
        _living_in(home := os.path.realpath(scratch)),
    ):
        project, neighbour = os.path.join(home, "shop-api"), os.path.join(home, "storefront")
        sample.make_project(project, sample.FILES)
        sample.make_project(neighbour, {"package.json": "{}\n"})
        _install(project)
        command = [sys.executable, "-I", "-m", "hud.demo.script", project, neighbour, str(pace)]
        pipe, quiet = subprocess.PIPE, subprocess.DEVNULL
        with (
            chdir(project),
            subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=quiet, start_new_session=True) as agent,
        ):
            yield lambda: bool(agent.stdout and agent.stdout.readline())


@contextmanager
def _living_in(home: str) -> Iterator[None]:
    before = dict(os.environ)
    programs = os.path.join(home, "bin")
    sample.write(python := os.path.join(programs, "python"), '#!/bin/sh\nexec "$DEMO_PYTHON" "$@"\n')
    os.chmod(python, 0o700)
    os.environ.clear()
    os.environ.update({name: value for name, value in before.items() if name.startswith(_KEPT_VARIABLES)})
    os.environ.update(
        HOME=home, PATH=f"{programs}:{before.get('PATH', os.defpath)}", DEMO_PYTHON=sys.executable
    )
    try:
        yield
    finally:
        os.environ.clear()
        os.environ.update(before)


def _install(project: str) -> None:
    sample.make_hooks(setup.user_file())
    trust.grant(os.path.join(project, paths.PROJECT_CONFIG), sample.FILES[paths.PROJECT_CONFIG].encode())
    with ledger.opened() as installs:
        target = targets.Target("claude", "user", setup.user_file())
        apply.install(changes.installing(target, ("guard", "lint-changed", "test-project"), None), installs)
