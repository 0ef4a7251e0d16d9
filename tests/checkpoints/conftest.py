import os
import shutil
import tempfile
from pathlib import Path

import pytest

NOBODY = 65534


@pytest.fixture
def unprivileged(monkeypatch):
    """A plain folder, and a user for whom permissions count."""
    base = Path(tempfile.mkdtemp(dir="/tmp")).resolve()
    as_root = os.geteuid() == 0
    monkeypatch.setenv("HOME", str(base / "home"))
    monkeypatch.chdir(base)
    if as_root:
        os.chown(base, NOBODY, -1)
        os.setresuid(NOBODY, NOBODY, 0)
    try:
        (base / "project").mkdir()
        yield base / "project"
    finally:
        if as_root:
            os.setresuid(0, 0, 0)
        for folder, folders, _ in os.walk(base):
            for name in folders:
                os.chmod(os.path.join(folder, name), 0o700)
        shutil.rmtree(base)
