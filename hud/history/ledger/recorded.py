"""Copies recorded sessions' requests to the ledger, which so has them even where no log is read."""

from collections.abc import Iterator
from contextlib import closing, suppress
from typing import NamedTuple

from hud.base.errors import HudError
from hud.costs.model import Request
from hud.history.database import Database
from hud.history.ledger import schema, writing

_WITH_REQUESTS = """
    SELECT key, id, agent, project, revision FROM sessions
    WHERE EXISTS (SELECT 1 FROM responses WHERE session = sessions.key)
"""


class _Session(NamedTuple):
    key: int
    id: str
    agent: str
    project: str
    revision: int


def copy_before_expiry(history: Database, id: str) -> None:
    """A ledger that can't be written must not keep text past its time."""
    for session in map(_Session._make, history.rows(f"{_WITH_REQUESTS} AND id = ?", [id])):
        with suppress(HudError, OSError), closing(schema.LedgerDatabase(schema.path())) as ledger:
            _copy(session, history, ledger)


def copy_changed(history: Database, ledger: Database) -> None:
    copied = writing.revisions(ledger)
    for session in map(_Session._make, history.rows(_WITH_REQUESTS)):
        if copied.get(session.id) != session.revision:
            _copy(session, history, ledger)


def _copy(session: _Session, history: Database, ledger: Database) -> None:
    place = writing.Place(session.agent, session.project, "")
    with ledger.transaction():
        after = writing.logged_until(ledger, session.id)
        if requests := list(_requests(history, session.key, after)):
            writing.add_recorded(ledger, place, session.id, requests)
        writing.set_revision(ledger, session.id, session.revision)


def _requests(history: Database, session: int, after: float) -> Iterator[Request]:
    """The first release didn't keep the kinds of tokens, so its requests count only from the logs."""
    query = "SELECT data FROM responses WHERE session = ? AND at > ? ORDER BY at"
    rows = history.rows(query, [session, after])
    if not rows:
        return
    from hud.history import projection  # most runs copy nothing
    from hud.state.changes import DamagedRow

    after_compaction = False
    for (data,) in rows:
        try:
            response = projection.decode(projection.RESPONSES, data)
        except DamagedRow:  # the session's revision changes when it is repaired
            continue
        if response.compaction:
            after_compaction = True
        elif response.kinds and response.input:
            kinds = response.kinds
            is_main = not response.subagent
            yield Request(
                key=response.key,
                at=response.at,
                model=response.model or "",
                fresh=kinds.fresh,
                cache_write_5m=kinds.cache_write_5m,
                cache_write_1h=kinds.cache_write_1h,
                cache_read=kinds.cache_read,
                output=kinds.output,
                context=response.context if is_main else response.input,
                subagent=response.subagent,
                partial=response.partial,
                after_compaction=after_compaction and is_main,
            )
            after_compaction = after_compaction and not is_main
