"""What the scripted agent does. Run as `python -m hud.demo.script PROJECT NEIGHBOUR PACE`.

It prints one line when it is through, and ends, with all that it started, once its stdin closes.
"""

import os
import signal
import sys
import threading

from hud.demo.client import Client
from hud.demo.tools import bash, edit, grep, plan, read, write

TASKS = ("Find where sessions are used", "Add refresh", "Test it", "Shorten the lifetime")

REFRESH = '''

def refresh(session, now=None):
    """A new session for the same user, while the old one holds."""
    if not is_valid(session, now):
        raise PermissionError("the session has expired")
    return start(session["user"], now)
'''
REFRESH_TEST = """\
import unittest

from auth import session


class RefreshTest(unittest.TestCase):
    def test_extends(self):
        renewed = session.refresh(session.start("guest", now=1), now=200)
        self.assertEqual(renewed["expires"], 200 + session.LIFETIME)
"""


def add_refresh(client: Client) -> None:
    client.prompt("Add refresh tokens")
    plan(client, TASKS, done=0)
    for name in ("session", "routes", "users"):
        read(client, f"auth/{name}.py")
    edit(client, "auth/session.py", '["expires"]\n', f'["expires"]\n{REFRESH}')
    write(client, "tests/test_refresh.py", REFRESH_TEST)
    plan(client, TASKS, done=3)
    client.stop()


def shorten_lifetime(client: Client) -> None:
    client.prompt("Expire sessions after five minutes")
    read(client, ".env")
    edit(client, "auth/session.py", "LIFETIME = 900", "LIFETIME = 300")
    bash(client, "python -m unittest")
    client.stop()


def mend_test(client: Client) -> None:
    def explore() -> None:
        grep(client, "session")
        read(client, "tests/test_session.py")

    client.prompt("Fix the failing test")
    client.delegate("Explore", "Find what assumes 15 minutes", explore)
    edit(client, "tests/test_session.py", "now=900", "now=300")
    bash(client, "python -m unittest -v", asks=True)
    bash(client, "git diff")
    client.stop()


def wait_for_the_user(client: Client) -> None:
    client.prompt("Upgrade the router")
    client.leave_waiting("Bash", {"command": "npm install"})


def _end_with_stdin() -> None:
    sys.stdin.read()
    os.killpg(os.getpid(), signal.SIGTERM)


def main(project: str, neighbour: str, pace: str) -> None:
    threading.Thread(target=_end_with_stdin).start()
    client = Client(project, os.getpid(), float(pace))
    client.start()
    for turn in (add_refresh, shorten_lifetime, mend_test):
        turn(client)
    wait_for_the_user(Client(neighbour, os.getppid(), float(pace)))
    print("through", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
