"""Follows work that may outlive its turn: subagents, background commands and agents that an agent starts."""

from hud.base import lineage
from hud.base.actions import SubagentFile, Transcripts
from hud.checkpoints import turns
from hud.checkpoints.log import Log
from hud.checkpoints.model import Occasion
from hud.checkpoints.work import CreditedTurn, Work, WorkKind

_KEPT_ENDED = 50  # a subagent may be resumed, and a prompt may report on work that is over


def discover(log: Log, occasion: Occasion, transcripts: Transcripts | None) -> None:
    """Note the work that has begun, before the occasion changes its session's turn."""
    if occasion.session:
        turns.note_session(log, occasion)
    if transcripts:
        for session in _sessions_to_look_at(log, occasion):
            _find_subagents(log, session, transcripts)
    for id in occasion.facts.subagents or ():
        _note_listed(log, occasion, id, "subagent")
    for id in occasion.facts.commands:
        _note_listed(log, occasion, id, "command")


def note_ends(log: Log, occasion: Occasion) -> None:
    """Once the changes up to the occasion have been credited."""
    for work in list(log.work.values()):
        if work.running and (_is_told_over(work, occasion) or is_in_doubt(work, occasion)):
            log.work[work.key] = work._replace(running=False, at=occasion.at)
    ended = sorted((work for work in log.work.values() if not work.running), key=lambda work: work.at)
    for work in ended[:-_KEPT_ENDED]:
        del log.work[work.key]
    turns.end_those_of_dead_children(log)


def is_in_doubt(work: Work, occasion: Occasion) -> bool:
    """Whether work that was running may have ended unheard of, as it does with its client."""
    if abs(occasion.at - work.at) > turns.TURN_SECONDS:
        return True
    host = lineage.host_of(work.session)
    if host and host.since > work.at:  # resumed in another process
        return True
    return work.session != occasion.session and lineage.has_died(work.session)


def running_subagents(log: Log, occasion: Occasion) -> list[Work]:
    running = [work for work in log.work.values() if work.running and work.kind == "subagent"]
    return [work for work in running if not is_in_doubt(work, occasion)]


def _is_told_over(work: Work, occasion: Occasion) -> bool:
    facts = occasion.facts
    if work.session != occasion.session:
        return False
    if work.id in facts.ended:
        return True
    return facts.subagents is not None and work.id not in (*facts.subagents, *facts.commands)


def _sessions_to_look_at(log: Log, occasion: Occasion) -> set[str]:
    sessions = {occasion.session, *turns.running_sessions(log)}
    sessions.update(work.session for work in log.work.values() if work.running)
    return sessions & log.sessions.keys()


def _find_subagents(log: Log, session: str, transcripts: Transcripts) -> None:
    notes = log.sessions[session]
    latest = log.latest()
    turn = log.turns.get(session)
    if latest is None or turn is None:
        return
    since = min(latest.seen, turn.at)
    found = {file.id: file for file in transcripts.subagents(turn.agent, session, notes.transcript, since)}
    for file in found.values():
        work = log.work.get(Work.key_of(session, file.id))
        if work is None:
            work = Work(file.id, "subagent", session, turn.agent, _launching_turn(log, session, file, found))
        running = file.running or (work.listed and work.running)
        at = max(work.at, file.written_at)
        log.work[work.key] = work._replace(transcript=file.path, running=running, at=at)


def _launching_turn(
    log: Log, session: str, file: SubagentFile, found: dict[str, SubagentFile]
) -> CreditedTurn:
    """That of the nearest subagent above it that is known, or else the session's."""
    for _ in found:  # bounded, should the files name each other
        if launcher := log.work.get(Work.key_of(session, file.parent)):
            return launcher.turn
        file = found.get(file.parent, file)
    return turns.credited_turn(log, session)


def _note_listed(log: Log, occasion: Occasion, id: str, kind: WorkKind) -> None:
    work = log.work.get(Work.key_of(occasion.session, id))
    if work is None:
        work = Work(id, kind, occasion.session, occasion.agent, turns.credited_turn(log, occasion.session))
    log.work[work.key] = work._replace(running=True, listed=True, at=occasion.at)
