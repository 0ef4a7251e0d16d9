"""What the status line foresees is what the reducer then finds."""

import os
import random
from collections import Counter

import pytest

from hud.base import paths
from hud.feed import look_ahead
from hud.feed.ingest import ingest_pending
from hud.history import summary
from tests.timed import NAMES, TimedRecording

# A turn begins at its hook or at its record, whichever is first.
SAME_MOMENT = 2


def foresee(session):
    pending = look_ahead.read_spool(os.listdir(paths.state("spool")))
    foreseen = summary.read(session, "")
    look_ahead.advance(foreseen, [event for event in pending if event.payload["session_id"] == session])
    return foreseen


@pytest.mark.parametrize("name", [name for name in NAMES if name.startswith("claude")])
def test_it_agrees_with_the_reducer_or_gives_up(name, tmp_path):
    recording = TimedRecording(name, tmp_path)
    session = recording.hooks[0].payload["session_id"]
    outcomes = Counter()
    for most in (1, 3, 10):
        chance = random.Random(most)
        recording.forget()
        left = recording.as_it_happened()
        while left:
            taken = chance.randint(1, most)
            ingest_pending()
            recording.deliver(left[:taken])
            del left[:taken]
            try:
                foreseen = foresee(session)
            except look_ahead.NotRoutine:
                outcomes["gave up"] += 1
                continue
            outcomes["foresaw"] += 1
            ingest_pending()
            stored = summary.read(session, "")
            assert (foreseen.status, foreseen.context) == (stored.status, stored.context)
            assert foreseen.since == pytest.approx(stored.since, abs=SAME_MOMENT)
    assert outcomes["foresaw"]
    assert outcomes["gave up"]
