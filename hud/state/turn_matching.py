"""Which turn a prompt belongs to, when the other source may have told of it first."""

from hud.events import PromptSubmitted
from hud.state.changes import RowChanges
from hud.state.model import Session, Turn

# Seconds between a prompt's hook and its record.
SAME_MOMENT = 2  # enough by itself: the client may have expanded a command or a file's name in the text
SLOW_HOOKS = 120  # enough if the text is the same: some clients record it only after its hooks


def find(session: Session, changes: RowChanges, event: PromptSubmitted) -> Turn | None:
    candidates = _told_by_the_other(session, changes, event)
    for turn in candidates:
        if event.key and turn.key == event.key:
            return turn
    keyless = [turn for turn in candidates if not (turn.key and event.key)]
    same_text = [turn for turn in keyless if turn.prompt == event.text]
    found = _nearest(same_text, event.at, SLOW_HOOKS) or _nearest(keyless, event.at, SAME_MOMENT)
    if found is None and same_text and session.sources.heard_from_start and not event.from_transcript:
        return same_text[0]  # the two sources go by different clocks
    return found


def _told_by_the_other(session: Session, changes: RowChanges, event: PromptSubmitted) -> list[Turn]:
    """The turns since the last one that this event's source told of."""
    sources = session.sources
    last_told = sources.recorded_turn if event.from_transcript else sources.heard_turn
    return changes.turns_between(session, last_told + 1, session.turns)


def _nearest(turns: list[Turn], at: float, within: float) -> Turn | None:
    def distance(turn: Turn) -> float:
        return abs(turn.started_at - at)

    return min((turn for turn in turns if distance(turn) <= within), key=distance, default=None)
