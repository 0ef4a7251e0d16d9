"""A user's Python environment, which holds the first release and is then upgraded in place."""

import json
import shutil
import sqlite3
import subprocess
import sysconfig
import venv
from contextlib import closing, suppress
from pathlib import Path

import psutil

from tests.support import ROOT, TOOLS, wait_until

FIRST_RELEASE = TOOLS / "first-release" / "packages"
_COMMAND = "#!{python}\nimport sys\nfrom hud.cli import main\nsys.exit(main())\n"


class Installation:
    """As with `pipx install --force`, the interpreter's path stays and the package's files are replaced."""

    def __init__(self, root):
        self.state = root / "state"
        self.python = root / "venv" / "bin" / "python"
        self.command = self.python.with_name("hud")
        self.env = {"HOME": str(root), "HUD_DIR": str(self.state), "LANG": "C.UTF-8", "PATH": _path_of_git()}
        venv.create(root / "venv", symlinks=True)
        [self._packages] = root.glob("venv/lib/python*/site-packages")
        self.command.write_text(_COMMAND.format(python=self.python))
        self.command.chmod(0o755)
        self.install_first_release()

    def install_first_release(self):
        self._replace(FIRST_RELEASE / "hud", dependencies=FIRST_RELEASE)
        assert self.hud("--version").split() == ["hud", "0.1.0"]

    def upgrade(self):
        self._replace(ROOT / "hud", dependencies=sysconfig.get_path("purelib"))
        shutil.copytree(ROOT / "hooks", self._packages / "hud" / "hooks")  # where the wheel has them
        assert self.hud("--version").split() != ["hud", "0.1.0"]

    def _replace(self, package, dependencies):
        shutil.rmtree(self._packages / "hud", ignore_errors=True)
        shutil.copytree(package, self._packages / "hud")
        (self._packages / "dependencies.pth").write_text(f"{dependencies}\n")

    def run(self, *words, env=None, cwd=None):
        return subprocess.run(
            list(map(str, words)),
            env=env or self.env,
            cwd=cwd or self.env["HOME"],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            check=False,
        )

    def hud(self, *args, **where):
        done = self.run(self.command, *args, **where)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def json(self, *args, **where):
        return json.loads(self.hud(*args, "--json", **where))

    def pending(self):
        return sorted(self.state.glob("spool/*"))

    def wait_for_detached_work(self):
        """Hooks and the status line leave work to processes that outlive them."""
        wait_until(lambda: not self._has_detached_work(), timeout=90)

    def _has_detached_work(self):
        for process in psutil.process_iter():
            with suppress(psutil.Error):
                words = process.cmdline()
                is_open_hud = "--pid" in words
                if words[:1] == [str(self.python)] and not is_open_hud:
                    return True
        return False

    def assert_undamaged(self):
        with closing(sqlite3.connect(self.state / "history.db")) as database:
            assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        assert list(self.state.glob("history.db.damaged*")) == []


def _path_of_git():
    return f"{Path(shutil.which('git')).parent}:/usr/bin:/bin"


def copy(source, target):
    """Replace `target`. Times are kept, since a spool file's time dates its event."""
    shutil.rmtree(target, ignore_errors=True)
    subprocess.run(["cp", "-pPR", source, target], check=True)
