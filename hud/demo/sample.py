"""The demo's project, and the hooks of its own that the HUD is there to explain."""

import json
import os
import subprocess
import sys
from typing import NamedTuple

NAME = "shop-api"

_SESSION = '''\
"""Signed-in sessions."""

import time

LIFETIME = 900


def start(user, now=None):
    return {"user": user, "expires": (now or time.time()) + LIFETIME}


def is_valid(session, now=None):
    return (now or time.time()) < session["expires"]
'''
_TESTS = """\
import unittest

from auth import session


class SessionTest(unittest.TestCase):
    def test_expires(self):
        started = session.start("guest", now=1)
        self.assertTrue(session.is_valid(started, now=900))
        self.assertFalse(session.is_valid(started, now=901))
"""
_ROUTES = "".join(
    f"def {verb}_{noun}(request):\n    return request.store.{verb}('{noun}', request.session)\n\n\n"
    for noun in "account address cart coupon invoice order payment product refund review".split()
    for verb in "create read update delete search".split()
)
_SERVER = """\
from http.server import SimpleHTTPRequestHandler
from socketserver import UnixStreamServer

UnixStreamServer("dev.sock", SimpleHTTPRequestHandler).serve_forever(poll_interval=60)
"""
_SOAK = """\
import sys
import time

from auth import session

current = session.start(sys.argv[1])
while True:
    time.sleep(5)
    current = session.refresh(current)
"""
_README = """\
A session lasts 15 minutes:

    >>> from auth import session
    >>> session.LIFETIME
    900
"""
_CHECKS = f"""\
[[checks.commands]]
run = [{json.dumps(sys.executable)}, "-m", "py_compile", "{{files}}"]
patterns = ["*.py"]

[[checks.commands]]
check = "tests"
run = [{json.dumps(sys.executable)}, "-m", "unittest", "-q"]
"""

FILES = {
    "auth/__init__.py": "",
    "auth/session.py": _SESSION,
    "auth/routes.py": _ROUTES.rstrip() + "\n",
    "auth/users.py": 'def is_guest(user):\n    return user == "guest"\n',
    "tests/__init__.py": "",
    "tests/test_session.py": _TESTS,
    "serve.py": _SERVER,
    "soak.py": _SOAK,
    "README.md": _README,
    "RULES.md": "".join(
        f"- Rule {n}: a handler checks the session before it reads the store.\n" for n in range(190)
    ),
    ".env": "DATABASE=demo\n",
    ".gitignore": "__pycache__/\n.env\ndev.sock\n",
    ".hud.toml": _CHECKS,
}


class Hook(NamedTuple):
    event: str
    matcher: str
    name: str
    script: str | None  # None: the file is missing


# One is noisy, one is silent and slow, and one was never there.
HOOKS = (
    Hook("SessionStart", "", "rules.sh", "cat RULES.md"),
    Hook("PostToolUse", "Edit|Write", "format.sh", "sleep 1.2"),
    Hook("PreToolUse", "Bash", "secret-scan.sh", None),
)


def make_project(project: str, files: dict[str, str], branch: str) -> None:
    for name, content in files.items():
        write(os.path.join(project, name), content)
    git(project, "init", "--quiet")
    git(project, "checkout", "--quiet", "-b", branch)
    git(project, "add", ".")
    git(project, "commit", "--quiet", "--message", "Start")


def git(project: str, *arguments: str) -> None:
    identity = ["-c", "user.name=demo", "-c", "user.email=demo@example.invalid"]
    subprocess.run(["git", *identity, *arguments], cwd=project, check=True, capture_output=True)


def make_hooks(settings_file: str) -> None:
    groups: dict[str, list[object]] = {}
    for hook in HOOKS:
        command = f"~/hooks/{hook.name}"
        if hook.script:
            write_script(os.path.expanduser(command), hook.script)
        group = {"matcher": hook.matcher, "hooks": [{"type": "command", "command": command}]}
        groups.setdefault(hook.event, []).append(group)
    write(settings_file, json.dumps({"hooks": groups}))


def write_script(path: str, line: str) -> None:
    write(path, f"#!/bin/sh\n{line}\n")
    os.chmod(path, 0o700)


def read(path: str) -> str:
    with open(path, encoding="utf-8") as file:
        return file.read()


def write(path: str, content: str) -> None:
    os.makedirs(os.path.dirname(path), exist_ok=True)
    with open(path, "w", encoding="utf-8") as file:
        file.write(content)
