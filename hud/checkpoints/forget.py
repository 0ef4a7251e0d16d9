"""What `hud purge` removes from the stores."""

import os

from hud.base import lineage
from hud.base.errors import HudError
from hud.checkpoints import prune
from hud.checkpoints.log import COPY, FILE, Log, Record
from hud.checkpoints.store import Store, remove
from hud.checkpoints.work import SessionNotes


def purge(project: str | None) -> None:
    """Remove one project's checkpoints, or those of all projects."""
    if project is None:
        lineage.forget_all()
    for store in Store.every():
        if project is None or store.key == Store.of(project).key:
            with store.locked():
                prune.remove_store(store)


def forget_session(session: str) -> None:
    """Remove a session's prompts and id from every store. The files stay: other sessions build on them."""
    lineage.forget(session)
    for store in Store.every():
        with store.locked():
            try:
                log = Log(store)
            except HudError:  # a newer hud's
                continue
            if log.is_lost:  # what is left of it may hold prompts
                os.truncate(store.path(FILE), 0)
                remove(store.path(COPY))
            elif log.from_copy or session in _sessions_named(log):  # so may the file that the copy stood for
                _remove_session(log, session)
                log.save()


def _sessions_named(log: Log) -> set[str]:
    sessions = {*log.turns, *log.repair_notified_at, *log.skip_notices.values()}
    for notes in log.sessions.values():
        sessions.update(_worked_for(notes))
    sessions.update(work.turn.session for work in log.work.values())
    for record in log.records:
        sessions.add(record.checkpoint.session)
        sessions.update(record.editors)
    return sessions


def _worked_for(notes: SessionNotes) -> list[str]:
    return [turn.session for turn in (notes.turn, notes.earlier) if turn]


def _remove_session(log: Log, session: str) -> None:
    log.turns.pop(session, None)
    log.sessions = {id: notes for id, notes in log.sessions.items() if session not in _worked_for(notes)}
    log.work = {key: work for key, work in log.work.items() if work.turn.session != session}
    log.repair_notified_at.pop(session, None)
    for path, notified in log.skip_notices.items():
        if notified == session:
            log.skip_notices[path] = ""
    log.records = [_without_session(record, session) for record in log.records]


def _without_session(record: Record, session: str) -> Record:
    checkpoint = record.checkpoint
    if checkpoint.session == session:
        checkpoint = checkpoint._replace(session="", prompt="")
    editors = [editor for editor in record.editors if editor != session]
    return record._replace(checkpoint=checkpoint, editors=editors)
