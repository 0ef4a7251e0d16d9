"""How full the main agent's context is, against the limit at which the client compacts."""

from hud.state.model import Session

# Percent of the size at which the client compacts. The rest is a few tool results' worth of warning.
ABOUT_TO_COMPACT = 95
# Percent of the window. Clients keep room for a reply and a summary, so none gets much further than this.
WINDOW_NEARLY_FULL = 80


def limit(session: Session) -> int | None:
    """The one in force. A change to a model with a smaller window lowers it."""
    if not session.limit:
        return None
    return min(session.limit, session.window or session.limit)


def percent(session: Session) -> int | None:
    """Of the limit, and never of the window: a client may compact at a third of that."""
    in_force = limit(session)
    if session.context is None or in_force is None:
        return None
    return _share(session.context, in_force)


def warning(session: Session, level_percent: int) -> str:
    """The alert's title, or nothing. A level over 100 turns it off."""
    if session.context is None or level_percent > 100:
        return ""
    full = percent(session)
    if full is None:
        return _window_warning(session.context, session.window, level_percent)
    if full >= level_percent:
        return f"context is {full}% full"
    if session.compacts_at and session.context * 100 >= session.compacts_at * ABOUT_TO_COMPACT:
        return f"context is {full}% full, and about to be compacted"
    return ""


def _window_warning(tokens: int, window: int | None, level_percent: int) -> str:
    if not window or tokens > window:  # then that is not the model's window
        return ""
    full = _share(tokens, window)
    if full < min(level_percent, WINDOW_NEARLY_FULL):
        return ""
    return f"context fills {full}% of the window"


def _share(tokens: int, whole: int) -> int:
    return int(tokens * 100 / whole + 0.5)
