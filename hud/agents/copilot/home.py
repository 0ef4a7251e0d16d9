"""Where Copilot CLI keeps its settings and its sessions. It runs inside hooks: keep it light."""

import os
from collections.abc import Iterator
from contextlib import suppress

FOLDER = ".copilot"
VARIABLE = "COPILOT_HOME"
_TRANSCRIPT = "events.jsonl"


def home() -> str:
    return os.environ.get(VARIABLE) or os.path.join(os.path.expanduser("~"), FOLDER)


def transcript_of(session: str) -> str:
    """Few payloads name it. Empty for an id that is no folder's name."""
    if not session.replace("-", "").isalnum():
        return ""
    return os.path.join(_sessions_folder(), session, _TRANSCRIPT)


def transcripts() -> Iterator[str]:
    with suppress(OSError):
        for session in sorted(os.listdir(_sessions_folder())):
            if os.path.isfile(path := transcript_of(session)):
                yield path


def session_of(transcript: str) -> str:
    return os.path.basename(os.path.dirname(transcript))


def _sessions_folder() -> str:
    return os.path.join(home(), "session-state")
