"""On which of a client's events each of hud's hooks runs."""

from collections.abc import Iterator
from typing import NamedTuple

from hud.agents.protocol import Client

_CHECKS_AFTER_AN_EDIT = ("lint-changed", "typecheck-changed", "test-changed")


class Registration(NamedTuple):
    hook: str
    event: str
    matcher: str = ""  # empty: every tool


def registrations(client: Client) -> Iterator[Registration]:
    """Every hook that hud has for this client, in the order in which they are written."""
    events = client.hook_io.events
    yield Registration("session-start", events.session_start)
    for event in client.setup.captured_events:
        yield Registration("capture-event", event, client.setup.capture_matchers.get(event, ""))
    for event in (events.prompt, *events.turn_ends):
        yield Registration("create-checkpoint", event)
    yield Registration("guard", events.before_tool)
    for check in _CHECKS_AFTER_AN_EDIT:
        yield Registration(check, events.after_tool, client.setup.edit_matcher)
    yield Registration("test-project", events.stop)
    yield Registration("cleanup", events.session_end)
