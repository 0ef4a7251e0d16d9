"""The sessions beside the main one, which fill the inbox. Run as `python -m hud.demo.neighbours PACE`.

That sets them up, and starts itself once for each, with the session's name as a second argument.
"""

import os
import signal
import subprocess
import sys
import time

from hud.demo import sample, stage, tools
from hud.demo.client import Client
from hud.demo.other_clients import Codex, Gemini

_HEAD_START = 2  # seconds in which the HUD and the main session have the machine to themselves

_STOREFRONT = {
    "package.json": '{"name": "storefront", "version": "2.4.0", "private": true}\n',
    "src/cart.js": "export const total = (items) => items.reduce((sum, item) => sum + item.price, 0);\n",
}
_HANDBOOK = {
    "RULES.md": "- Write short sentences.\n",
    "sessions.md": "# Sessions\n\nA session lasts 15 minutes.\n",
}


def _folder(name: str) -> str:
    return os.path.expanduser(f"~/{name}")


def permission(pace: float) -> None:
    codex = Codex(_folder("storefront"), pace)
    codex.start("Release version 2.4.0")
    codex.ask_to_run("npm publish", "It needs the network.")


def question(pace: float) -> None:
    claude = Client(_folder("shop-api-search"), pace)
    claude.start()
    claude.prompt("Let customers search the products", title="Product search")
    tools.read(claude, "auth/routes.py")
    choices = {"SQLite": "Nothing more to run", "Postgres": "Better ranking"}
    tools.ask(claude, "Index", "Which database should hold the index?", choices)


def done(pace: float) -> None:
    claude = Client(_folder("handbook"), pace)
    claude.start()
    claude.prompt("Sessions last five minutes: update the handbook", title="Session lifetime in the handbook")
    tools.edit(claude, "sessions.md", "15 minutes", "five minutes")
    claude.stop("The handbook says five minutes. Shall I open a PR?")


def working(pace: float) -> None:
    gemini = Gemini(_folder("storefront"), pace)
    gemini.start("Find why the cart's total is off by a cent")
    gemini.read("package.json")
    gemini.read("src/cart.js")


def ended(pace: float) -> None:
    codex = Codex(_folder("handbook"), pace)
    codex.start("Suggest a name for the page on refunds")
    codex.stop("Call it refunds.md, beside sessions.md.")
    codex.end()


SESSIONS = {play.__name__: play for play in (permission, done, question, working, ended)}


def _set_up() -> None:
    sample.make_project(_folder("storefront"), _STOREFRONT, "main")
    sample.make_project(_folder("handbook"), _HANDBOOK, "docs/sessions")
    sample.git(_folder(sample.NAME), "worktree", "add", "-b", "feat/search", _folder("shop-api-search"))
    for client in (Codex, Gemini):
        stage.install(client.agent)


def play_all(pace: str) -> None:
    time.sleep(_HEAD_START * float(pace))
    _set_up()
    for name in SESSIONS:
        command = [sys.executable, "-I", "-m", "hud.demo.neighbours", pace, name]
        if not stage.gets_through(subprocess.Popen(command, stdout=subprocess.PIPE)):
            raise RuntimeError(f"the session {name!r} stopped early")


def play_one(pace: str, name: str) -> None:
    SESSIONS[name](float(pace))
    print(stage.THROUGH, flush=True)
    if SESSIONS[name] is not ended:
        signal.pause()  # a session ends with its process


if __name__ == "__main__":
    if sys.argv[2:]:
        play_one(*sys.argv[1:])
    else:
        with stage.performing():
            play_all(sys.argv[1])
