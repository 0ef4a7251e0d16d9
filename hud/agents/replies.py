"""What a client makes of a hook's reply, and the parts of reading one that all clients share."""

import json
import re
from typing import Any, Literal, NamedTuple

from hud.events import HookOutcome

Decision = Literal["", "allow", "ask", "deny", "halt"]

_REPLY_KEY = re.compile(
    r'"(?:hookSpecificOutput|decision|continue|systemMessage|suppressOutput|stopReason)"\s*:'
)
# How shells and interpreters say that the script itself is missing or unreadable. Several exit 2 for it.
_START_FAILURE = re.compile(
    r"^(?:\S*/)?(?:(?:ba|da|z)?sh: (?:(?:line )?\d+: )?(?:\.: )?(?:cannot open|[Cc]an't open)"
    r"|(?:ba|da|z)?sh: (?:-c: )?(?:line )?\d+: [Ss]yntax error"
    r"|[Pp]ython[\d.]*: (?:can't open file|No module named)"
    r"|Error: Cannot find module|error: Failed to spawn|Can't open perl script|ruby: No such file)",
    re.MULTILINE,
)
_JAVASCRIPT_SPACE = " \t\r\n\v\f\xa0\ufeff"


class Reading(NamedTuple):
    outcome: HookOutcome  # "blocked" is on purpose; a crash that the client takes for a refusal is not
    injected: str = ""  # text meant for the model
    cut: bool = False  # the model gets only a part of it
    voided: bool = False  # other text on stdout made the client ignore the JSON
    suppressed: bool = False  # the hook asked for its output to be hidden
    decision: Decision = ""  # what the client does, meant or not
    error: str = ""  # why the run failed


TIMED_OUT = Reading("timed_out", error="timed out")


def trim(text: str) -> str:
    """As JavaScript trims: a byte order mark goes too."""
    return text.strip(_JAVASCRIPT_SPACE)


def json_object(text: str) -> dict[str, Any] | None:
    try:
        value = json.loads(text)
    except (ValueError, RecursionError):
        return None
    return value if isinstance(value, dict) else None


def buries_json(stdout: str) -> bool:
    """Whether output that is not one JSON value holds a reply to the client among other text."""
    if stdout.rstrip().endswith("\n{}"):
        return True
    decoder = json.JSONDecoder()
    key = _REPLY_KEY.search(stdout)
    start = key.start() if key else 0
    if stdout.count("```", 0, start) % 2:  # an example in a document
        return False
    for _ in range(20):  # the reply's own brace is among the last few before its first known key
        start = stdout.rfind("{", 0, start)
        if start < 0:
            return False
        try:
            value, _ = decoder.raw_decode(stdout, start)
        except (ValueError, RecursionError):
            continue
        if any(_REPLY_KEY.match(f'"{name}":') for name in value):
            return True
    return False


def asks_to_hide(stdout: str) -> bool:
    """By pattern, so that the wish is honoured in a reply that the client rejects too."""
    return bool(re.search(r'"suppressOutput"\s*:\s*true', stdout))


def cannot_start(exit_code: int | None, stderr: str) -> bool:
    return exit_code in (126, 127) or (exit_code != 0 and bool(_START_FAILURE.search(stderr[:2000])))


def failure(exit_code: int | None, stderr: str, decision: Decision = "") -> Reading:
    """A run that ended badly. `decision` is "deny" where the client then refuses the action."""
    outcome: HookOutcome = "cannot_start" if cannot_start(exit_code, stderr) else "failed"
    ending = "ended by a signal" if exit_code is None or exit_code < 0 else f"exit {exit_code}"
    return Reading(outcome, decision=decision, error=stderr.strip() or ending)


def text_at(reply: object, *keys: str) -> str:
    """The text under a path of keys, or "" where there is none."""
    for key in keys:
        reply = reply.get(key) if isinstance(reply, dict) else None
    return reply if isinstance(reply, str) else ""


def joined(*texts: str) -> str:
    return "\n".join(filter(None, texts))
