"""Logs of sessions that no hook told of, and what hud makes of them."""

import itertools
import time

from hud.history.store import History
from hud.services import past, sessions
from tests.ledger.transcripts import Transcript
from tests.sessions import report_of

DAY = 86_400
_numbers = itertools.count()


class Log(Transcript):
    def __init__(self, cwd, session="s1", age=3600, name=None):
        super().__init__(session, name, cwd, time.time() - age)

    def request(self, command, **fields):
        call = f"call-{next(_numbers)}"
        block = {"type": "tool_use", "id": call, "name": "Bash", "input": {"command": command}}
        self.respond(f"for-{call}", message={"content": [block], "stop_reason": "tool_use"}, **fields)
        return call

    def result(self, call, output):
        block = {"type": "tool_result", "tool_use_id": call, "content": output}
        self.add(self.row("user", message={"content": [block]}))

    def reply(self, text):
        self.respond(f"reply-{next(_numbers)}", message={"content": [{"type": "text", "text": text}]})

    def turn(self, prompt, command="true", output=""):
        self.prompt(prompt)
        self.result(self.request(command), output)
        self.reply("Done.")


def listed():
    with sessions.open_history() as history:
        past.refresh(history)
        return {row.id: row for row in sessions.search(history, "", None, None, lambda: None).matches}


def imported():
    with History() as history:
        past.refresh(history)
        return past.read_all(history, 0, lambda *_: None)


def opened(session):
    try:
        with sessions.open_history() as history:
            past.refresh(history)
            past.read_whole(history, session)
        return report_of(session)
    finally:
        past.let_go()
