"""How full the main agent's context is, against the limit at which the client compacts."""

TYPE_CHECKING = False  # the status line can't afford to load the model
if TYPE_CHECKING:
    from hud.state.model import Session

# Percent of the size at which the client compacts. The rest is a few tool results' worth of warning.
ABOUT_TO_COMPACT = 95
# Percent of the window. Clients keep room for a reply and a summary, so none gets much further than this.
WINDOW_NEARLY_FULL = 80


def limit(session: "Session") -> int | None:
    """The one in force. A change to a model with a smaller window lowers it."""
    return within(session.limit, session.window)


def within(told_limit: int | None, window: int | None) -> int | None:
    if not told_limit:
        return None
    return min(told_limit, window or told_limit)


def percent(session: "Session") -> int | None:
    """Of the limit, and never of the window: a client may compact at a third of that."""
    in_force = limit(session)
    if session.context is None or in_force is None:
        return None
    return share(session.context, in_force)


def share(tokens: int, whole: int) -> int:
    """In percent, rounded as the clients do."""
    return int(tokens * 100 / whole + 0.5)


def warning(session: "Session", level_percent: int) -> str:
    """The alert's title, or nothing."""
    tokens = session.context
    threshold = warns_at(session, level_percent)
    if tokens is None or threshold is None or tokens < threshold:
        return ""
    full = percent(session)
    if full is not None and full >= level_percent:
        return f"context is {full}% full"
    if full is not None:
        return f"context is {full}% full, and may be compacted soon"
    if session.window and tokens <= session.window:  # else that is not the model's window
        return f"context fills {share(tokens, session.window)}% of the window"
    return ""


def warns_at(session: "Session", level_percent: int) -> float | None:
    """The size from which there is a warning. A level over 100 turns it off."""
    in_force = limit(session)
    if level_percent > 100:
        return None
    if in_force and session.compacts_at:
        return min(_size_of(level_percent, in_force), session.compacts_at * ABOUT_TO_COMPACT / 100)
    if in_force:
        return _size_of(level_percent, in_force)
    if session.window:
        return _size_of(min(level_percent, WINDOW_NEARLY_FULL), session.window)
    return None


def _size_of(shown_percent: int, whole: int) -> float:
    """The least that is shown as that share."""
    return whole * (shown_percent - 0.5) / 100
