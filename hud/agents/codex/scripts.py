"""What the result of a script tells of the calls that it made. It doesn't name them."""

import re
from collections.abc import Iterator

from hud import events
from hud.agents.codex import threads
from hud.agents.decoding import Follow, Source

ABORTED = r"(?:Wall time: .*\n)?aborted by user"

_HEAD = 400  # characters of an error that tell its kind
_SPAWNED = re.compile(rf'"agent_id": ?"({threads.ID})"')
_ERRORS: dict[str, events.CallStatus] = {
    r"(?:Command|Tool call) blocked by PreToolUse hook|.*[Rr]ejected": "denied",
    r"\w*Error\b": "ok",  # the script's own
}


def returned(result: str, at: float, source: Source) -> Iterator[events.Event | Follow]:
    if outcome := _outcome(result):
        yield events.CommandsLeftRunning(at=at, subagent=source.subagent, outcome=outcome)
        for subagent in _SPAWNED.findall(result):
            yield from threads.rollouts_of(subagent, at, source)


def _outcome(result: str) -> events.CallStatus | None:
    """Esc leaves a command running, whether or not a script began it."""
    if result.startswith("Script completed\n"):
        return "ok"
    if result.startswith("Script terminated\n") or re.match(ABORTED, result):
        return "interrupted"
    if not result.startswith("Script failed\n"):
        return None
    error = result.rpartition("\nScript error:\n")[2][:_HEAD]
    return next((status for words, status in _ERRORS.items() if re.match(words, error)), "failed")
