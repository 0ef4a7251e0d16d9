"""Reading many lines at once, and passing over rows that hold no usage, changes no result."""

import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hud.feed import records
from hud.services.usage import Usage
from tests.ledger.transcripts import Transcript, fresh_input


def result(log, parent="earlier"):
    """In the client's own order of fields, by which such a row is known."""
    return {"parentUuid": parent} | log.row("user", message={"role": "user", "content": "A result"})


def begun():
    log = Transcript()
    log.add(result(log, parent=None))
    return log


def test_a_last_row_without_usage_still_dates_its_session():
    log = begun()
    log.respond("m1", 10)
    log.add(result(log))
    with Usage() as usage:
        usage.refresh()
        assert usage.ledger.sessions()[0].active_at == log.now


@pytest.mark.parametrize("goes_on", [False, True], ids=["alone", "with a response after it"])
def test_a_torn_row_without_usage_is_counted(goes_on):
    log = begun()
    log.write(json.dumps(result(log), separators=(",", ":"))[:-5])
    if goes_on:
        log.respond("lost", 10)
    else:
        log.write("\n")
    log.respond("m1", 1)
    log.add(result(log))
    assert fresh_input() == {"s1": 1}
    with Usage() as usage:
        assert usage.ledger.unreadable_lines() == 1


def test_a_response_that_quotes_a_result_counts():
    log = begun()
    call = {"type": "tool_use", "id": "t1", "name": "Write", "input": result(log)}
    log.add({"parentUuid": "earlier"} | log.response_row("m1", 10, message={"content": [call] * 20}))
    log.add(result(log))
    assert fresh_input() == {"s1": 10}


@given(st.lists(st.sampled_from([b"\n", b"{}", b"x", b"long" * 4])).map(b"".join))
def test_batches_hold_the_lines_that_come_one_by_one(content):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(records, "_CHUNK", 5)
        patch.setattr(records, "MAX_EVENT", 12)
        single = list(records.finished(io.BytesIO(content), b"\n"))
        batches = list(records.in_batches(io.BytesIO(content)))
    assert [line for batch in batches for line in batch.lines] == [each.content for each in single]
    assert sum(batch.length for batch in batches) == sum(each.length for each in single)
