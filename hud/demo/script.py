"""What the agent does in the main session. Run as `python -m hud.demo.script PACE`, in the project.

It stops in the middle of its last turn, with all of that turn's work under way, and stays so.
"""

import os
import sys
from concurrent.futures import ThreadPoolExecutor

from hud.demo import sample, stage
from hud.demo.client import Client
from hud.demo.tools import (
    bash,
    bash_in_background,
    bash_without_end,
    edit,
    grep,
    hear_of_end,
    plan,
    read,
    write,
)

TASKS = ("Add refresh", "Shorten the lifetime", "Mend the tests", "Soak-test refresh", "Write the changelog")

REFRESH = '''

def refresh(session, now=None):
    """A new session for the same user, while the old one holds."""
    if not is_valid(session, now):
        raise PermissionError("the session has expired")
    return start(session["user"], now)
'''
# Left behind by the second turn, for the Changes view to take back.
DEBUG = """printf '\\n\\ndef dump(session):\\n    print("DEBUG", session)\\n' >> auth/session.py"""
REFRESH_TEST = """\
import unittest

from auth import session


class RefreshTest(unittest.TestCase):
    def test_extends(self):
        renewed = session.refresh(session.start("guest", now=1), now=200)
        self.assertEqual(renewed["expires"], 200 + session.LIFETIME)
"""


def add_refresh(client: Client) -> None:
    client.prompt("Add refresh tokens", title="Refresh tokens")
    plan(client, TASKS, done=0)
    bash_in_background(client, "python serve.py", "Start the dev server")
    read(client, "auth/session.py")
    read(client, "auth/routes.py")
    edit(client, "auth/session.py", '["expires"]\n', f'["expires"]\n{REFRESH}')
    write(client, "tests/test_refresh.py", REFRESH_TEST)
    client.stop("I added `session.refresh`, with a test. The dev server is up.")


def shorten_lifetime(client: Client) -> None:
    client.prompt("Expire sessions after five minutes")
    plan(client, TASKS, done=1)
    read(client, ".env")
    edit(client, "auth/session.py", "LIFETIME = 900", "LIFETIME = 300")
    bash(client, DEBUG)
    bash(client, "python -m unittest")
    client.stop("Sessions last five minutes.", when_sent_back="One test still expects 15 minutes.")


def mend_test(client: Client) -> None:
    def explore(subagent: Client) -> None:
        grep(subagent, "900")
        read(subagent, "tests/test_session.py")

    users = os.path.join(client.project, "auth/users.py")  # the person's own edit, between two turns
    sample.write(users, sample.read(users).replace('== "guest"', 'in ("guest", None)'))
    client.prompt("Fix the failing test")
    client.delegate("Explore", "Find what assumes 15 minutes", explore, "Only test_expires does.")
    edit(client, "tests/test_session.py", "now=900", "now=300")
    bash(client, "python -m unittest -v", asks=True)
    examples = bash_in_background(client, "python -m doctest README.md", "Check the README's examples")
    client.stop("Both tests pass. I am checking the README's examples.")
    hear_of_end(client, examples)
    client.stop("Both tests pass, but the README's example is out of date.")


def harden(client: Client) -> None:
    def audit(subagent: Client) -> None:
        read(subagent, "auth/routes.py")
        grep(subagent, "is_valid")
        bash_without_end(subagent, "python soak.py guest", "Keep a guest signed in")

    def proofread(subagent: Client) -> None:
        read(subagent, "README.md")
        grep(subagent, "LIFETIME")

    client.prompt("Get refresh tokens ready to ship")
    with ThreadPoolExecutor() as threads:
        subagents = [
            client.launch("general-purpose", "Find what the README gets wrong", proofread, threads),
            client.launch("Explore", "Audit the routes", audit, threads),
        ]
        plan(client, TASKS, done=3)
        bash(client, "git diff")
        bash_without_end(client, "python soak.py admin", "Soak-test token refresh")
        for subagent in subagents:
            subagent.result()


def main(pace: str) -> None:
    client = Client(os.getcwd(), float(pace))
    client.start()
    for turn in (add_refresh, shorten_lifetime, mend_test, harden):
        turn(client)


if __name__ == "__main__":
    with stage.performing():
        main(*sys.argv[1:])
