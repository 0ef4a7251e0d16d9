"""Sets the demo up in a scratch HOME, and takes it all away again."""

import os
import shutil
import signal
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import chdir, contextmanager

from hud.agents.claude.client import CLIENT as CLAUDE
from hud.base import paths, trust
from hud.base.errors import HudError
from hud.demo import sample
from hud.install import apply, changes, targets
from hud.install.record import open_record

# Nothing else reaches the demo: no variable that names the user's files, their agent or their panes.
_KEPT_VARIABLES = ("TERM", "COLORTERM", "NO_COLOR", "LANG", "LC_", "TZ", "COLUMNS", "LINES")
_EXTRA_HOOKS = ("guard", "lint-changed", "test-project")


@contextmanager
def played_through() -> Iterator[None]:
    """As `staged`, but the agent has done all its work by the time the block begins."""
    with staged(pace=0) as wait:
        if not wait():
            raise HudError(
                "the scripted agent stopped early; is the temporary folder full, or mounted noexec?"
            )
        yield


@contextmanager
def staged(pace: float = 1) -> Iterator[Callable[[], bool]]:
    """Inside, this process lives in the demo's HOME and project, where the agent is at work.

    What it yields waits for the script, and tells whether it got to its end. A `pace` of 0 skips its pauses.
    """
    if shutil.which("git") is None:
        raise HudError("the demo needs git; install it first")
    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, _exit_cleaning_up)
    with (
        tempfile.TemporaryDirectory(prefix="hud-demo-", ignore_cleanup_errors=True) as scratch,
        _living_in(os.path.realpath(scratch)) as home,
    ):
        project = os.path.join(home, "shop-api")
        neighbour = os.path.join(home, "storefront")
        sample.make_project(project, sample.FILES)
        sample.make_project(neighbour, {"package.json": "{}\n"})
        _install(project)
        with chdir(project), _start_agent(project, neighbour, pace) as agent:
            yield lambda: bool(agent.stdout and agent.stdout.readline())


def _exit_cleaning_up(number: int, _frame: object) -> None:
    """With the code that a shell reports for that signal."""
    sys.exit(128 + number)


def _start_agent(project: str, neighbour: str, pace: float) -> subprocess.Popen[bytes]:
    return subprocess.Popen(
        [sys.executable, "-I", "-m", "hud.demo.script", project, neighbour, str(pace)],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )


@contextmanager
def _living_in(home: str) -> Iterator[str]:
    before = dict(os.environ)
    programs = os.path.join(home, "bin")
    sample.write_script(os.path.join(programs, "python"), 'exec "$DEMO_PYTHON" "$@"')
    kept = {name: value for name, value in before.items() if name.startswith(_KEPT_VARIABLES)}
    path = f"{programs}:{before.get('PATH', os.defpath)}"
    os.environ.clear()
    os.environ.update(kept, HOME=home, PATH=path, DEMO_PYTHON=sys.executable)
    try:
        yield home
    finally:
        os.environ.clear()
        os.environ.update(before)


def _install(project: str) -> None:
    target = targets.Target(CLAUDE.name, "user", CLAUDE.setup.user_file())
    sample.make_hooks(target.path)
    trust.grant(os.path.join(project, paths.PROJECT_CONFIG), sample.FILES[paths.PROJECT_CONFIG].encode())
    with open_record() as installs:
        change = changes.installing(target, _EXTRA_HOOKS, earlier=None)
        apply.install(change, installs)
