"""Follows each session's latest turn in the log, so that changes can be put down to those at work."""

import time

from hud.base import lineage
from hud.checkpoints import clock
from hud.checkpoints.log import Log, Turn
from hud.checkpoints.model import Occasion
from hud.checkpoints.work import CreditedTurn, SessionNotes, Work

TURN_SECONDS = 2 * 3600  # a turn whose end was never reported counts as running for this long
_START_LAG_SECONDS = 60  # nobody waits for a start, so it may be dated after the first prompt


def running_sessions(log: Log) -> list[str]:
    now = time.time()
    recent = {session: turn for session, turn in log.turns.items() if abs(now - turn.at) < TURN_SECONDS}
    return [session for session, turn in recent.items() if turn.running]


def credited_turn(log: Log, session: str, agent: str = "") -> CreditedTurn:
    """The turn that a session works for, or last did."""
    if notes := log.sessions.get(session):
        return notes.turn
    if turn := log.turns.get(session):  # an earlier release noted it
        return CreditedTurn(session, turn.agent, turn.prompt, turn.at)
    return CreditedTurn(session, agent, prompt="", began=0)


def root_of(log: Log, session: str) -> str:
    """The session that a person runs: this one, or the one whose agent started it."""
    return credited_turn(log, session).session


def note_session(log: Log, occasion: Occasion) -> None:
    """Keep where its transcript is. An agent that another has started works for that one's turn."""
    session = occasion.session
    notes = log.sessions.get(session) or SessionNotes(credited_turn(log, session, occasion.agent))
    is_settled = occasion.moment == "stop" and notes.turn.session != session
    if not is_settled and (parents_turn := _turn_of_parent(log, session)):
        notes = notes._replace(turn=parents_turn)
    log.sessions[session] = notes._replace(transcript=occasion.facts.transcript or notes.transcript)
    if notes.earlier and _answers_earlier_prompt(occasion, notes.turn, notes.earlier):
        _go_back_to(log, session, notes.earlier)


def _answers_earlier_prompt(occasion: Occasion, turn: CreditedTurn, earlier: CreditedTurn) -> bool:
    """A client may pass off a hook's reason to go on as a prompt, and name the real one only at the end."""
    if occasion.moment != "stop" or not occasion.prompt or turn.session != occasion.session:
        return False
    return occasion.prompt == earlier.prompt and occasion.prompt != turn.prompt


def _go_back_to(log: Log, session: str, turn: CreditedTurn) -> None:
    mistaken = log.sessions[session].turn
    log.sessions[session] = log.sessions[session]._replace(turn=turn, earlier=None)
    if session in log.turns:
        log.turns[session] = log.turns[session]._replace(prompt=turn.prompt)
    latest = log.latest()
    if latest and (latest.checkpoint.moment, latest.checkpoint.prompt) == ("prompt", mistaken.prompt):
        # The hook changed these files, as a formatter does.
        checkpoint = latest.checkpoint._replace(moment="stop", author="agent", prompt=turn.prompt)
        log.put(latest._replace(checkpoint=checkpoint))
        log.turn_of[latest.id] = turn.began


def is_within_turn(log: Log, occasion: Occasion) -> bool:
    """Whether it is a prompt that the client hands to a turn which is under way."""
    if not occasion.facts.by_machine or occasion.session not in running_sessions(log):
        return False
    notes = log.sessions.get(occasion.session)
    return notes is None or notes.key == occasion.facts.key


def update(log: Log, occasion: Occasion, tree: str) -> None:
    """`tree` is what a turn that begins is compared with; empty if unknown."""
    session = occasion.session
    turn = log.turns.get(session)
    if turn is None:
        turn = Turn(occasion.agent, prompt="", at=0, running=False, first_tree="")
    if clock.in_order(occasion.at, turn.at):  # two waiting snapshots got the lock out of order
        return
    if occasion.moment == "prompt":
        notes = log.sessions.get(session) or SessionNotes(credited_turn(log, session))
        credited = _turn_taken_up(log, occasion)
        log.sessions[session] = notes._replace(turn=credited, key=occasion.facts.key, earlier=notes.turn)
        prompt = credited.prompt if credited.session == session else ""
        log.turns[session] = Turn(occasion.agent, prompt, occasion.at, running=True, first_tree=tree)
    elif occasion.moment == "stop":
        log.turns[session] = turn._replace(at=occasion.at, running=False)
    elif occasion.moment == "start":
        log.turns.setdefault(session, turn._replace(at=occasion.at - _START_LAG_SECONDS))


def end_those_of_dead_children(log: Log) -> None:
    """Esc in the parent kills a child, which then runs no hook."""
    for session in running_sessions(log):
        if root_of(log, session) != session and lineage.has_died(session):
            log.turns[session] = log.turns[session]._replace(running=False)


def reported_turn(log: Log, occasion: Occasion) -> CreditedTurn | None:
    """The turn whose work a prompt tells of."""
    for id in occasion.facts.reports:
        if work := log.work.get(Work.key_of(occasion.session, id)):
            return work.turn
    return None


def _turn_taken_up(log: Log, occasion: Occasion) -> CreditedTurn:
    session = occasion.session
    if occasion.facts.by_machine:
        return reported_turn(log, occasion) or credited_turn(log, session, occasion.agent)
    own = CreditedTurn(session, occasion.agent, occasion.prompt, occasion.at)
    return _turn_of_parent(log, session) or own


def _turn_of_parent(log: Log, session: str) -> CreditedTurn | None:
    """None unless a session above it works on this project too."""
    turn = None
    for ancestor in lineage.ancestors_of(session):
        if ancestor in log.turns:
            turn = credited_turn(log, ancestor)
            if turn.session != ancestor:  # or it is the root, or began before its own parent was known
                break
    return turn
