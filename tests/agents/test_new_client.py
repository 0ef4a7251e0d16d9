"""A client that differs from Claude Code only in name and folders is one small folder."""

import re
import shutil
import subprocess
import sys
import sysconfig
import venv

import pytest

from tests.support import ROOT

FILES = {
    "__init__.py": "",
    "hook_io.py": """
from hud.agents.claude_style.hook_io import ClaudeStyleIO
from hud.agents.hook_protocol import HookIO

HOOK_IO: HookIO = ClaudeStyleIO(
    name="twin",
    settings_folder=".twin",
    home_variable="TWIN_CONFIG_DIR",
    project_variable="TWIN_PROJECT_DIR",
)
""",
    "client.py": """
from hud.agents.claude_style.client import ClaudeStyleClient
from hud.agents.claude_style.identity import Identity
from hud.agents.protocol import Client
from hud.agents.releases import Releases, Version
from hud.agents.twin.hook_io import HOOK_IO

_IDENTITY = Identity(
    hook_io=HOOK_IO,
    title="Twin",
    releases=Releases("twin-cli", oldest=Version(1, 0, 0), newer_events={}),
    managed_folder="/etc/twin",
)

CLIENT: Client = ClaudeStyleClient(_IDENTITY)
""",
}
MOST_LINES = 40


def python_with(checkout, folder):
    """An interpreter that has our libraries, and that checkout as its hud."""
    venv.create(folder, symlinks=True)
    [site] = folder.glob("lib/*/site-packages")
    (site / "paths.pth").write_text(f"{checkout}\n{sysconfig.get_path('purelib')}\n")
    return folder / "bin" / "python"


def passed(python, checkout, client):
    command = [python, "-m", "pytest", "-q", "tests/agents/test_conformance.py", "-k", client]
    done = subprocess.run(command, cwd=checkout, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    return int(re.search(r"(\d+) passed", done.stdout)[1])


@pytest.mark.slow
def test_it_passes_the_conformance_suite(tmp_path):
    checkout = tmp_path / "checkout"
    for folder in ("hud", "hooks", "tests"):
        shutil.copytree(ROOT / folder, checkout / folder, ignore=shutil.ignore_patterns("*recordings"))
    shutil.copy(ROOT / "pyproject.toml", checkout)
    twin = checkout / "hud" / "agents" / "twin"
    twin.mkdir()
    for name, text in FILES.items():
        (twin / name).write_text(text)
    assert sum(len(text.splitlines()) for text in FILES.values()) < MOST_LINES

    collect = [sys.executable, "-m", "pytest", "-q", "--collect-only", "tests/agents/test_conformance.py"]
    for_claude = subprocess.check_output(collect, cwd=ROOT, text=True).count("[claude")
    assert passed(python_with(checkout, tmp_path / "venv"), checkout, "twin") == for_claude
