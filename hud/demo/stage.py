"""Sets the demo up in a scratch HOME, and takes it all away again."""

import os
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import chdir, contextmanager

from hud import agents
from hud.agents.claude.client import CLIENT as CLAUDE
from hud.base import paths, trust
from hud.base.errors import HudError
from hud.demo import sample, stand_in
from hud.install import apply, changes, targets
from hud.install.record import open_record

# Nothing else reaches the demo: no variable that names the user's files, their agent or their panes.
_KEPT_VARIABLES = ("TERM", "COLORTERM", "NO_COLOR", "LANG", "LC_", "TZ", "COLUMNS", "LINES")
_EXTRA_HOOKS = ("guard", "lint-changed", "test-project")
_LONGEST_WAIT = 10  # seconds, for detached work to end

THROUGH = "through"  # what a script prints when it has got to its end


@contextmanager
def played_through() -> Iterator[None]:
    """As `staged`, but the scripts are through by the time the block begins."""
    with staged(pace=0) as wait:
        if not wait():
            raise HudError(
                "the scripted agent stopped early; is the temporary folder full, or mounted noexec?"
            )
        yield


@contextmanager
def staged(pace: float = 1) -> Iterator[Callable[[], bool]]:
    """Inside, this process lives in the demo's HOME and project, where the agent is at work.

    What it yields waits for the scripts, and tells whether they got to their end. From then on, every session
    stays as it is. A `pace` of 0 skips the pauses.
    """
    if shutil.which("git") is None:
        raise HudError("the demo needs git; install it first")
    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, _exit_cleaning_up)
    with (
        tempfile.TemporaryDirectory(prefix="hud-demo-", ignore_cleanup_errors=True) as scratch,
        _living_in(os.path.realpath(scratch)) as home,
    ):
        project = os.path.join(home, sample.NAME)
        _set_up(project)
        with chdir(project), _start("script", pace) as main, _start("neighbours", pace) as neighbours:
            yield lambda: gets_through(main) and gets_through(neighbours)


@contextmanager
def performing() -> Iterator[None]:
    """Around a script, in its own process. That ends, with all that it started, once its stdin closes."""
    threading.Thread(target=_end_with_stdin).start()
    try:
        yield
        print(THROUGH, flush=True)
    except Exception:
        print("failed", flush=True)
        raise


def gets_through(script: subprocess.Popen[bytes]) -> bool:
    return script.stdout is not None and script.stdout.readline().decode().strip() == THROUGH


def install(agent: str, extras: Collection[str] = ()) -> None:
    target = targets.Target(agent, "user", agents.client(agent).setup.user_file())
    with open_record() as installs:
        apply.install(changes.installing(target, extras, earlier=None), installs)


def _end_with_stdin() -> None:
    sys.stdin.read()
    os.killpg(os.getpid(), signal.SIGTERM)


def _exit_cleaning_up(number: int, _frame: object) -> None:
    """With the code that a shell reports for that signal."""
    sys.exit(128 + number)


def _start(script: str, pace: float) -> subprocess.Popen[bytes]:
    return subprocess.Popen(
        [sys.executable, "-I", "-m", f"hud.demo.{script}", str(pace)],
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
        _wait_until_vacant(home)


def _wait_until_vacant(home: str) -> None:
    """What hud detaches at a session's start or end outlives the scripts, and would make its files again."""
    import psutil  # the first paint need not wait for it

    def is_at_work(process: psutil.Process) -> bool:
        folder = process.info["cwd"] or ""
        return folder.startswith(home) and not process.info["terminal"]

    deadline = time.monotonic() + _LONGEST_WAIT
    while time.monotonic() < deadline and any(map(is_at_work, psutil.process_iter(["cwd", "terminal"]))):
        time.sleep(0.05)


def _set_up(project: str) -> None:
    sample.make_project(project, sample.FILES, "feat/login")
    sample.write(paths.config_file(), stand_in.PRICES)
    sample.make_hooks(CLAUDE.setup.user_file())
    trust.grant(os.path.join(project, paths.PROJECT_CONFIG), sample.FILES[paths.PROJECT_CONFIG].encode())
    install(CLAUDE.name, _EXTRA_HOOKS)
