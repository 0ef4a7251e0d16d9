"""Copies recorded sessions' requests to the ledger, which so has them even where no log is read."""

from collections.abc import Iterator
from typing import NamedTuple

from hud.costs.model import Request
from hud.history.database import Database
from hud.history.ledger import writing

_HAS_REQUESTS = "EXISTS (SELECT 1 FROM responses WHERE session = sessions.key)"


class _Session(NamedTuple):
    key: int
    id: str
    agent: str
    project: str
    revision: int


def copy_changed(history: Database, ledger: Database) -> None:
    copied = writing.revisions(ledger)
    query = f"SELECT key, id, agent, project, revision FROM sessions WHERE {_HAS_REQUESTS}"
    for session in map(_Session._make, history.rows(query)):
        if copied.get(session.id) == session.revision:
            continue
        if requests := list(_requests(history, session.key)):
            place = writing.Place(session.agent, session.project, "")
            with ledger.transaction():
                writing.add_recorded(ledger, place, session.id, session.revision, requests)


def _requests(history: Database, session: int) -> Iterator[Request]:
    """The first release didn't keep the kinds of tokens, so its requests count only from the logs."""
    from hud.history import projection  # most runs copy nothing
    from hud.state.changes import DamagedRow

    after_compaction = False
    for (data,) in history.rows("SELECT data FROM responses WHERE session = ? ORDER BY at", [session]):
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
