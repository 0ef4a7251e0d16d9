"""How full the main agent's context is, against the limit at which the client compacts."""

from hud.state.model import Session


def limit(session: Session) -> int | None:
    return session.limit or None
