"""Turns snapshots into checkpoints, and works out whose changes each one holds."""

import os
import time
from typing import NamedTuple

from hud.base import git
from hud.base.text import one_line
from hud.checkpoints import trees
from hud.checkpoints.compare import Comparison, Side
from hud.checkpoints.log import Log, Record, Turn
from hud.checkpoints.model import Author, Checkpoint, Moment, Taken
from hud.checkpoints.snapshot import Snapshot

LABEL_CHARS = 200
LISTED_SKIPS = 100
TURN_SECONDS = 2 * 3600  # a turn whose end was never reported counts as running for this long


class Occasion(NamedTuple):
    """Why a checkpoint is taken."""

    moment: Moment
    agent: str = ""
    session: str = ""
    prompt: str = ""
    name: str = ""
    at: float = 0
    deadline: float = float("inf")  # when the agent stops waiting


def label(text: str) -> str:
    """A prompt or a name as it may be stored."""
    if not text:
        return ""
    from hud.base.redaction import redact  # the end of a turn has no text, and saves loading it

    # Redacted before it is cut to size, because half of a secret is not recognised.
    line = one_line(redact(text[:20_000]))
    return line if len(line) <= LABEL_CHARS else line[: LABEL_CHARS - 1] + "…"


def running_sessions(log: Log) -> list[str]:
    now = time.time()
    return [session for session, turn in log.turns.items() if turn.running and now - turn.at < TURN_SECONDS]


def side(log: Log, record: Record) -> Side:
    return Side(record.checkpoint.tree, trees.left_out(log.store, record.left_out))


def add(log: Log, taken: Snapshot, occasion: Occasion) -> Taken:
    """Enter a snapshot in the log, which the caller then saves."""
    latest = log.latest()
    late = taken.at > occasion.deadline
    wanted_anyway = occasion.name or occasion.moment in ("safety", "tested")
    new = bool(wanted_anyway) or latest is None or latest.checkpoint.tree != taken.tree
    if latest and latest.checkpoint.at > occasion.deadline:  # it, too, was reading when the agent went on
        latest = latest._replace(checkpoint=latest.checkpoint._replace(late=True))
        log.put(latest)
    if latest and not new:
        late = latest.checkpoint.at > occasion.deadline
        record = _reuse(log, latest, taken)
    else:
        record = _describe(log, latest, taken, occasion, late)
    log.put(record)
    log.mount = _mount_point(log.project)
    _follow_turn(log, occasion, "" if late else taken.tree)
    return Taken(log.shown(record), new, late, taken.left_out.skipped_files())


def _reuse(log: Log, record: Record, taken: Snapshot) -> Record:
    """It now stands for this moment too, so a restore must spare what is left out now as well."""
    before = trees.left_out(log.store, record.left_out)
    both = trees.LeftOut(
        before.skipped | taken.left_out.skipped, sorted({*before.ignored, *taken.left_out.ignored})
    )
    skipped = both.skipped_files()
    checkpoint = record.checkpoint._replace(skipped=skipped[:LISTED_SKIPS], skipped_count=len(skipped))
    return Record(checkpoint, log.store.write_note(both), record.editors, taken.at)


def _describe(log: Log, latest: Record | None, taken: Snapshot, occasion: Occasion, late: bool) -> Record:
    files = added = removed = None
    if latest:
        changes = Comparison(log.store, side(log, latest), Side(taken.tree, taken.left_out)).changes
        files = len(changes)
        added = sum(change.added or 0 for change in changes)
        removed = sum(change.removed or 0 for change in changes)
    editors = running_sessions(log)
    if occasion.session not in editors and (
        occasion.moment == "stop" or (late and occasion.moment == "prompt")
    ):
        editors.append(occasion.session)
    turn = log.turns.get(occasion.session)
    skipped = taken.left_out.skipped_files()
    checkpoint = Checkpoint(
        id=_number(log, taken, occasion),
        at=taken.at,
        moment=occasion.moment,
        tree=taken.tree,
        parent=latest.checkpoint.id if latest else None,
        author=_author(log, occasion, editors) if latest else "unknown",
        files=files,
        added=added,
        removed=removed,
        total_files=taken.total_files,
        prompt=turn.prompt if turn and occasion.moment == "stop" else occasion.prompt,
        name=occasion.name,
        agent=occasion.agent,
        session=occasion.session,
        branch=git.branch(log.project),
        late=late,
        skipped=skipped[:LISTED_SKIPS],
        skipped_count=len(skipped),
        checks={},
    )
    editors = [] if checkpoint.author == "restore" else editors
    return Record(checkpoint, log.store.write_note(taken.left_out), editors, taken.at)


def _number(log: Log, taken: Snapshot, occasion: Occasion) -> int:
    """A turn that ends on the tree it last tested takes over that checkpoint."""
    if log.records and occasion.moment == "stop":
        last = log.records[-1].checkpoint
        if last.moment == "tested" and last.tree == taken.tree:
            return last.id
    return log.next_id


def _author(log: Log, occasion: Occasion, editors: list[str]) -> Author:
    if occasion.moment == "restored":
        return "restore"
    if occasion.moment == "stop" or (occasion.moment == "tested" and editors):
        return "agent"
    latest = log.latest()
    if latest and log.restore and not log.restore.finished and log.restore.safety == latest.checkpoint.id:
        return "restore"
    return "unknown" if editors else "user"


def _follow_turn(log: Log, occasion: Occasion, tree: str) -> None:
    turn = log.turns.get(occasion.session) or Turn(occasion.agent, "", 0, False, "")
    if occasion.at < turn.at:  # two waiting snapshots got the lock out of order
        return
    if occasion.moment == "prompt":
        log.turns[occasion.session] = Turn(occasion.agent, occasion.prompt, occasion.at, True, tree)
    elif occasion.moment == "stop":
        log.turns[occasion.session] = turn._replace(at=occasion.at, running=False)
    elif occasion.moment == "start":
        log.turns.setdefault(occasion.session, turn._replace(at=occasion.at))


def _mount_point(path: str) -> str:
    while not os.path.ismount(path):
        path = os.path.dirname(path)
    return path
