"""A session's mark, state and work, the same in the Sessions tab and the pinned lines."""

from hud.history.store import SessionRow
from hud.services import inbox
from hud.services.inbox import Urgency
from hud.state import words
from hud.ui import figures
from hud.ui.lines import Line, Span

MARKS: dict[Urgency, Span] = {
    Urgency.NEEDS_YOU: ("●", "warn"),
    Urgency.API_ERROR: ("◆", "bad"),
    Urgency.UNSEEN: ("◆", "good"),
    Urgency.WORKING: ("▶", "accent"),
    Urgency.AT_REST: ("○", "muted"),
    Urgency.ENDED: ("·", "muted"),
}


def mark(row: SessionRow) -> Span:
    return MARKS[inbox.urgency(row)]


def title(row: SessionRow) -> str:
    return inbox.title(row) or f"session {row.id[:8]}"


def state(row: SessionRow) -> Span:
    if row.status == "waiting":
        return words.status(row.status, row.phase), "warn bold"
    if row.phase == "unseen" and not inbox.is_unseen(row):
        return row.status, "muted"
    return words.status(row.status, row.phase), mark(row)[1]


def age(row: SessionRow, now: float) -> str:
    """How long it has been in its state."""
    since = row.active_at if row.status == "ended" else row.since
    return figures.minutes(since, now)


def beside(row: SessionRow) -> Line:
    """How many subagents and background commands run."""
    counts = (("▶", row.subagents), ("▷", row.background))
    return [(f" {glyph}{count}", "accent") for glyph, count in counts if count]


def work(row: SessionRow, now: float) -> str:
    """The same in words, and a long silence."""
    parts = words.running(row.subagents, row.background)
    if words.silence(row.status, row.heard_at, now):
        parts.append(f"silent {figures.ago(row.heard_at, now)}")
    return ", ".join(parts)
