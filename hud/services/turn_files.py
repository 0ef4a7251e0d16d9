"""The files that a turn changed: by its checkpoints, and by its edits where no checkpoint has them."""

import os
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from hud import checkpoints
from hud.base import text
from hud.base.errors import HudError
from hud.checkpoints import Change, Checkpoint
from hud.history.store import PAGE, History
from hud.state.model import Session, Turn

MOST_EDITS = 200
SAME_START = 60  # characters: a checkpoint and a turn each keep a prompt cut to their own length


class Saved(NamedTuple):
    checkpoint: Checkpoint
    changes: list[Change]


class TurnFiles(NamedTuple):
    saved: list[Saved]  # oldest first
    edits: list[Change]  # a call doesn't tell whether it made the file, so each counts as modified


def of_turn(history: History, session: Session, turn: Turn, listed: Sequence[Checkpoint]) -> TurnFiles:
    saved = []
    for checkpoint in _its_checkpoints(history, session, turn, listed):
        assert checkpoint.parent is not None
        try:
            changes = _changes(session.project, checkpoint.parent, checkpoint.id)
        except HudError:  # pruned or damaged since it was listed; the edits stand in for it
            continue
        saved.append(Saved(checkpoint, changes))
    known = {change.path for each in saved for change in each.changes}
    edits = _edits(history, session, turn)
    return TurnFiles(saved, [edit for edit in edits if edit.path not in known])


def _its_checkpoints(
    history: History, session: Session, turn: Turn, listed: Sequence[Checkpoint]
) -> list[Checkpoint]:
    """A checkpoint names its turn by the prompt, so it belongs to the last such turn before it."""
    alike = [
        each
        for each in reversed(listed)
        if each.session == session.id
        and each.moment in ("stop", "tested")
        and each.files
        and each.parent is not None
        and each.at >= turn.started_at
        and (not each.prompt or not turn.prompt or _start(each.prompt) == _start(turn.prompt))
    ]
    return [each for each in alike if not _is_a_later_turns(history, session, turn, each)]


def _is_a_later_turns(history: History, session: Session, turn: Turn, checkpoint: Checkpoint) -> bool:
    first = turn.number + 1
    while page := history.turns(session.id, first, limit=PAGE):
        for later in page:
            if later.started_at > checkpoint.at:
                return False
            if not checkpoint.prompt or _start(later.prompt) == _start(turn.prompt):
                return True
        first = page[-1].number + 1
    return False


def _start(prompt: str) -> str:
    return text.one_line(prompt)[:SAME_START]


@lru_cache(32)
def _changes(project: str, parent: int, id: int) -> list[Change]:
    """A page asks again each second while the agent works, and this runs git."""
    return checkpoints.changes(project, parent, id)


def _edits(history: History, session: Session, turn: Turn) -> list[Change]:
    edits: dict[str, Change] = {}
    for edited in history.edits(session.id, turn.number, MOST_EDITS):
        for path in edited.paths:
            name = path.removeprefix(os.path.join(session.project, "")) if session.project else path
            if len(edited.paths) == 1 and name not in edits:
                edits[name] = Change(name, "modified", edited.added, edited.removed)
            else:  # a patch of several files tells only their sum
                edits[name] = Change(name, "modified", None, None)
    return list(edits.values())
