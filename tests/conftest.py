"""Every test runs in a scratch HOME with none of the caller's agent, terminal or git variables."""

import os
import shutil
import sys
from pathlib import Path

import pytest
from hypothesis import settings

from tests import disks
from tests.sessions import Claude
from tests.support import TOOLS, client_folder, git

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


def pytest_runtest_setup(item):
    for marker in item.iter_markers("needs"):
        for program in marker.args:
            if not _is_installed(program):
                pytest.skip(f"needs {program}; .ci/run installs it")


def _is_installed(program):
    if program == "first-release":
        return (TOOLS / program / "installed").exists()
    name = program.partition("-")[0]
    if name in ("claude", "gemini", "codex", "copilot", "qwen", "opencode", "pi"):
        return (client_folder(program) / "node_modules" / ".bin" / name).exists()
    return shutil.which(program)


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    for name in list(os.environ):
        if not name.startswith(("PYTEST_", "HUD_TEST_")):
            monkeypatch.delenv(name)
    home = tmp_path_factory.mktemp("home").resolve()
    (home / ".gitconfig").write_text("[user]\nname = Test\nemail = test@example.invalid\n")
    for name, value in {"HOME": home, "PATH": path, "LANG": "C.UTF-8", "TERM": "xterm-256color"}.items():
        monkeypatch.setenv(name, str(value))
    return home


@pytest.fixture
def project(tmp_path, monkeypatch):
    """A git repository with one commit, as the working directory."""
    root = tmp_path.resolve() / "project"
    root.mkdir()
    (root / "app.py").write_text("print('hello')\n")
    for args in (["init", "-qb", "main"], ["add", "."], ["commit", "-qm", "Start"]):
        git(root, *args)
    monkeypatch.chdir(root)
    return root


@pytest.fixture
def small_disk(tmp_path, monkeypatch):
    """A disk of 4 MB that holds the state folder."""
    with disks.small(tmp_path / "disk") as disk:
        monkeypatch.setenv("HUD_DIR", str(disk / "hud"))
        monkeypatch.setenv("TMPDIR", str(tmp_path))
        yield disk


@pytest.fixture
def claude(project):
    """A made-up Claude Code session in `project`."""
    return Claude(project)
