"""A real session that is imported before its hooks are read has the same turns, calls and requests."""

import pytest

from hud.feed.ingest import ingest_pending
from hud.history.store import History
from tests.feed.test_two_sources import all_lines, outline
from tests.past.logs import imported
from tests.timed import NAMES, Line, TimedRecording, story


@pytest.mark.slow
@pytest.mark.parametrize("name", NAMES)
def test_an_import_in_mid_session_doubles_nothing(name, tmp_path, monkeypatch):
    recording = TimedRecording(name, tmp_path)
    path = recording.hooks[0].payload["transcript_path"]
    monkeypatch.setenv("HOME", path.partition(f"/.{recording.agent}/")[0])
    expected = outline(recording.read([recording.hooks + all_lines(recording)]))
    lines = [piece for piece in recording.as_it_happened() if isinstance(piece, Line)]
    for cut in (len(lines) // 2, len(lines)):
        recording.forget()
        recording.deliver(lines[:cut])
        assert imported().read
        recording.deliver(lines[cut:] + recording.hooks)
        ingest_pending()
        imported()
        with History() as history:
            found = outline({row.id: story(history, row.id) for row in history.sessions()})
        for id, session in expected.items():
            for part, value in session.items():
                assert found[id][part] == value, (cut, part)
        assert found.keys() == expected.keys()
