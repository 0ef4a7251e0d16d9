"""What the session's knowledge of a call leaves out of the record: secret results, and repeats."""

from collections.abc import Iterable, Iterator

from hud.events import FROM_SECRET_FILE, WITHHELD, Event, HookRan, ToolDelivered, ToolEvent, ToolFinished
from hud.state import calls
from hud.state.changes import RowChanges


def without_what_is_not_kept(batch: Iterable[Event], changes: RowChanges) -> Iterator[Event]:
    """Apply each event before taking the next.

    What was true when a call began holds for its result, though a file or the folder may have changed since.
    """
    for event in batch:
        if isinstance(event, HookRan):
            event.output = ""
        if isinstance(event, ToolEvent) and event.key and _is_repeat(event, changes):
            continue
        if isinstance(event, ToolFinished) and event.call and (call := changes.find_call(event.call)):
            if not calls.adds_text(call, event):
                event.preview = ""
                event.diff = ""
            elif call.secret:
                _withhold(event)
        yield event


def _is_repeat(event: ToolEvent, changes: RowChanges) -> bool:
    """A transcript may write a message again, with all its calls, each time that it adds to it."""
    known = changes.find_call(event.key)
    if known is None:
        return False
    return not isinstance(event, ToolDelivered) or known.timing.recorded_at is not None


def _withhold(event: ToolFinished) -> None:
    if (event.preview or event.diff) and event.preview not in WITHHELD:
        event.preview = FROM_SECRET_FILE
    event.diff = ""
