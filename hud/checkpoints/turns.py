"""Follows each session's latest turn in the log, so that changes can be put down to those at work."""

import time

from hud.checkpoints import clock
from hud.checkpoints.log import Log, Turn
from hud.checkpoints.model import Occasion

TURN_SECONDS = 2 * 3600  # a turn whose end was never reported counts as running for this long


def running_sessions(log: Log) -> list[str]:
    now = time.time()
    recent = {session: turn for session, turn in log.turns.items() if abs(now - turn.at) < TURN_SECONDS}
    return [session for session, turn in recent.items() if turn.running]


def update(log: Log, occasion: Occasion, tree: str) -> None:
    """`tree` is the working tree at the occasion; empty if unknown."""
    session = occasion.session
    turn = log.turns.get(session)
    if turn is None:
        turn = Turn(occasion.agent, prompt="", at=0, running=False, first_tree="")
    if clock.in_order(occasion.at, turn.at):  # two waiting snapshots got the lock out of order
        return
    if occasion.moment == "prompt":
        log.turns[session] = Turn(occasion.agent, occasion.prompt, occasion.at, running=True, first_tree=tree)
    elif occasion.moment == "stop":
        log.turns[session] = turn._replace(at=occasion.at, running=False)
    elif occasion.moment == "start":
        log.turns.setdefault(session, turn._replace(at=occasion.at))
