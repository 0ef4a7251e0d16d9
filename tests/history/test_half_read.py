"""Sessions that hud 0.2.0 has read in part, and whose rest is read today.

That release wrote the dumps in state-2/, from a timed recording up to the prompt that CUTS names. They have
the recording's own times and folder, and lack the rows that are made again from the events.
"""

import os
import re
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from hud.base import files, paths
from hud.feed.ingest import ingest_pending
from hud.history.store import History
from hud.state import actors
from tests.timed import Hook, Line, TimedRecording, story

CUTS = {
    "claude/day": "pick a colour",
    "codex/day": "deploy it",
    "codex-0.144.0/interactive": "Make another",
    "gemini/day": "break the request",
}
_TIME = re.compile(r"\b1[78]\d{8}\.\d+")


def halves(recording, name):
    """The second stops short of the session's end, which would end all that runs."""
    pieces = recording.as_it_happened()
    cut = next(at for at, piece in enumerate(pieces) if CUTS[name] in str(piece))
    ends = [at for at, piece in enumerate(pieces) if isinstance(piece, Hook) and is_end(piece)]
    return pieces[:cut], pieces[cut : ends[-1] if ends else None]


def is_end(hook):
    return hook.payload["hook_event_name"] == "SessionEnd"


def leave_as_the_release_did(recording, name, first_half):
    recording.forget()
    recording.deliver(piece for piece in first_half if isinstance(piece, Line))
    dump = (Path(__file__).parent / "state-2" / f"{name.replace('/', '-')}.sql").read_text()
    dump = _TIME.sub(lambda at: repr(float(at[0]) + recording.shift), dump)
    dump = dump.replace("/srv/demo", str(recording.folder)).replace("{{pid}}", str(os.getpid()))
    files.private_dir(paths.state())
    with closing(sqlite3.connect(paths.state("history.db"), isolation_level=None)) as connection:
        connection.executescript(dump)
        for (path,) in connection.execute("SELECT path FROM tails WHERE offset > 0").fetchall():
            size = Path(path).stat().st_size  # it had read all, and the folder's name is part of that
            connection.execute("UPDATE tails SET offset = ?, reads = reads + 1 WHERE path = ?", [size, path])


def outline():
    ingest_pending()
    with History() as history:
        return {row.id: outline_of(history, row.id) for row in history.sessions()}


def outline_of(history, id):
    told = story(history, id)
    return {
        "status": told["status"],
        "title": told["title"],
        "tokens": (told["input_tokens"], told["output_tokens"], len(told["requests"])),
        "prompts": [turn["prompt"] for turn in told["turns"]],
        "calls": sorted((call["turn"], call["name"]) for call in told["tools"]),
        "subagents": [actor.id for actor in actors.running_of_kind(history.session(id), "subagent")],
    }


def launches():
    with History() as history:
        [session] = history.sessions()
        return {call.summary: call.status for call in history.every_call(session.id) if call.kind == "agent"}


@pytest.mark.slow
@pytest.mark.parametrize("name", CUTS)
def test_it_is_the_same_session_as_one_that_is_read_afresh(name, tmp_path):
    recording = TimedRecording(name, tmp_path)
    first_half, rest = halves(recording, name)
    recording.deliver(first_half)
    at_the_cut = outline()
    recording.deliver(rest)
    at_the_end = outline()
    assert all(session["status"] in ("idle", "interrupted") for session in at_the_cut.values())

    leave_as_the_release_did(recording, name, first_half)
    assert outline() == at_the_cut
    recording.deliver(rest)
    assert outline() == at_the_end


@pytest.mark.parametrize(
    ("name", "failed"), [("claude/day", "general-purpose: Doomed"), ("codex/day", "agent: tester")]
)
def test_a_failure_that_the_release_read_past_ends_the_right_subagent(name, failed, tmp_path):
    recording = TimedRecording(name, tmp_path)
    leave_as_the_release_did(recording, name, halves(recording, name)[0])
    ingest_pending()
    outcomes = launches()
    assert outcomes.pop(failed) == "failed"
    assert set(outcomes.values()) == {"ok"}


def test_a_running_total_that_codex_repeats_after_the_upgrade_is_not_counted_again(tmp_path):
    name = "codex-0.144.0/interactive"
    recording = TimedRecording(name, tmp_path)
    first_half, _ = halves(recording, name)
    leave_as_the_release_did(recording, name, first_half)
    [before] = outline().values()
    totals = [piece for piece in first_half if isinstance(piece, Line) and "total_token_usage" in piece.text]
    recording.deliver(totals[-1:])
    [after] = outline().values()
    assert before["tokens"][0] > 0
    assert after["tokens"] == before["tokens"]
