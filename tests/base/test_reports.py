"""What hooks report must decode as the events of hud/events.py, which they can't import."""

from types import UnionType
from typing import Literal, get_args, get_origin, get_type_hints

import pytest

from hud import events
from hud.base import reports

REPORTED = get_args(reports.Reported)


def alternatives(annotation):
    if isinstance(annotation, UnionType) or get_origin(annotation) is Literal:
        return set(get_args(annotation))
    return {annotation}


@pytest.mark.parametrize("reported", REPORTED)
def test_a_report_fits_the_event_of_its_name(reported):
    event = getattr(events, reported.__name__)
    fields = get_type_hints(reported)
    accepted = get_type_hints(event)
    assert event in get_args(events.AnyEvent)
    assert fields.pop("type") == Literal[event.__struct_config__.tag]
    assert fields.keys() <= accepted.keys()
    for name, annotation in fields.items():
        assert alternatives(annotation) <= alternatives(accepted[name]), name
