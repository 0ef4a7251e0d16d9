"""Reads the clients' logs for an open HUD, whose threads would be slowed if it did so itself.

It runs `python -I -m hud.services.past_worker PID [SESSION]`. Each line of output is a `Word` in JSON.
"""

import os
import sys
import time

import msgspec

from hud.base import error_log, text
from hud.feed.usage_scan import ScanProgress
from hud.history.store import History
from hud.services import past

_NICENESS = 10
_TELL_EVERY = 0.4  # seconds; work that is over by then shows nothing


class Word(msgspec.Struct, omit_defaults=True):
    progress: str = ""
    problem: str = ""


class _Teller:
    def __init__(self) -> None:
        self._due_at = time.monotonic() + _TELL_EVERY

    def scanned(self, progress: ScanProgress) -> None:
        self._tell(f"Reading logs: {text.size(progress.done)} of {text.size(progress.total)}")

    def read(self, share: float) -> None:
        self._tell(f"Reading the session: {share:.0%}")

    def _tell(self, words: str) -> None:
        if time.monotonic() >= self._due_at:
            self._due_at = time.monotonic() + _TELL_EVERY
            _say(Word(progress=words))


def main(hud_pid: str, session: str = "") -> None:
    try:
        with History() as history:
            if session:  # at normal priority, as the live view waits for the lock that this takes
                past.read_whole(history, session, _Teller().read, holder=int(hud_pid))
            else:
                _scan(history)
    except BrokenPipeError:  # the HUD has gone
        pass
    except Exception as error:
        _say(Word(problem=error_log.explain("reading the clients' logs", error)))


def _scan(history: History) -> None:
    past.tidy(history.database)  # which takes that lock too
    os.nice(_NICENESS)
    if unopened := past.refresh(history, _Teller().scanned):
        _say(Word(problem=f"{text.plural(len(unopened), 'log')} could not be opened, such as {unopened[0]}"))


def _say(word: Word) -> None:
    os.write(sys.stdout.fileno(), msgspec.json.encode(word) + b"\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
