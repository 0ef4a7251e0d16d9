"""Fixtures for tests that run in a terminal. Import those you need."""

import os
import shutil
import tempfile
from pathlib import Path

import pytest

from tests.driver.tmux import Tmux


@pytest.fixture
def short_path():
    """A folder whose name leaves room for a socket's."""
    path = Path(tempfile.mkdtemp(prefix="hud", dir="/tmp")).resolve()
    yield path
    shutil.rmtree(path, ignore_errors=True)


@pytest.fixture
def tmux(short_path):
    server = Tmux(short_path / "socket", dict(os.environ))
    yield server
    server.close()
