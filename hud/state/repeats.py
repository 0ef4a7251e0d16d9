"""Signs that an agent is going round in circles."""

import zlib

from hud import agents
from hud.state.model import Call, Repeats, Session

LONGEST_LOOP = 4  # calls


def count(session: Session, call: Call) -> None:
    """Call when a call gets its outcome."""
    if call.status not in ("ok", "failed"):
        return
    _count_failure(session, call)
    is_at_work = not call.subagent or call.subagent in session.running
    if is_at_work and call.name not in agents.client(session.agent).traits.polling_tools:
        _count_repeat(session.repeats.setdefault(call.subagent, Repeats()), call)


def forget(session: Session) -> None:
    """The user has spoken, which is a new start for the main agent."""
    session.failing_call = ""
    session.failing_times = 0
    session.repeats.pop("", None)


def _count_failure(session: Session, call: Call) -> None:
    what = _in_words(call)
    is_same = what == session.failing_call
    if call.status == "failed" and is_same:
        session.failing_times += 1
    elif call.status == "failed":
        session.failing_call = what
        session.failing_times = 1
    elif is_same:
        session.failing_call = ""
        session.failing_times = 0


def _count_repeat(repeats: Repeats, call: Call) -> None:
    """Progress is a call or a result that isn't among the last few."""
    digest = _digest(call)
    if digest not in repeats.counts:
        kept = list(repeats.counts)[-(LONGEST_LOOP - 1) :]
        repeats.counts = dict.fromkeys(kept, 1)
    repeats.times = repeats.counts.pop(digest, 0) + 1
    repeats.counts[digest] = repeats.times
    repeats.call = _in_words(call)


def _digest(call: Call) -> str:
    parts = (call.name, call.summary, call.detail, call.status, call.preview, call.diff, call.output_chars)
    return f"{zlib.crc32(ascii(parts).encode()):x}"


def _in_words(call: Call) -> str:
    return f"{call.label} {call.summary}"
