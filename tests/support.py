"""Helpers that tests of every part share."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

from hud.base import own_hooks, paths

ROOT = Path(__file__).resolve().parent.parent
TOOLS = Path(os.environ.get("HUD_TEST_TOOLS") or Path.home() / ".cache" / "hud-ci")
CLIENTS = TOOLS / "clients"


def client_folder(name):
    """Where a client is installed: today's by its name, and others as in "claude-2.1.92"."""
    return TOOLS / "other-clients" / name if "-" in name else CLIENTS


def hud(*args, input="", **options):
    """Run the `hud` command as a user would."""
    command = [sys.executable, "-m", "hud", *map(str, args)]
    return subprocess.run(command, input=input, capture_output=True, encoding="utf-8", check=False, **options)


def hud_json(*args, **options):
    done = hud(*args, "--json", **options)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def git(repo, *args):
    return subprocess.run(["git", *args], cwd=repo, check=True, capture_output=True, text=True).stdout


def capture(payload, agent="claude", origin=""):
    """Hand one payload (a dict, or bytes as they are) to the real capture hook."""
    data = payload if isinstance(payload, bytes) else json.dumps(payload).encode()
    command = own_hooks.command(paths.packaged_hooks(), agent, "capture-event", origin)
    subprocess.run(["sh", "-c", command], input=data, check=True)


def write_config(text):
    path = Path(paths.config_file())
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return path


def wait_until(condition, timeout=30):
    """Return the condition's value once it is true."""
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.05)
    return value
