"""Which checkpoints a review spans, and whose changes each of them holds."""

import time
from collections.abc import Iterator
from typing import NamedTuple

from hud.base.errors import HudError
from hud.checkpoints import background, repair, turns
from hud.checkpoints.log import ALL_FILES, Log, Record
from hud.checkpoints.model import Occasion
from hud.checkpoints.review.model import Origin, Scope
from hud.checkpoints.review.trail import Stage
from hud.checkpoints.rules import SnapshotRules
from hud.checkpoints.snapshot import Snapshot


class Span(NamedTuple):
    old: Record
    new: Record | None  # None for the files now
    session: str = ""


def snapshot_now(log: Log) -> Snapshot:
    """Call with the lock held."""
    return repair.take_snapshot(log, SnapshotRules(log.project, lenient=True))


def span_of(log: Log, scope: Scope) -> Span:
    if not log.records:
        log.find(0)  # says why there is none
    if scope.old is not None:
        old = log.find(scope.old)
        if scope.new is None:
            return Span(old, None)
        old, new = sorted([old, log.find(scope.new)], key=lambda record: record.id)
        return Span(old, new)
    if scope.session and (sessions_like(log, scope.session) or not scope.or_latest):
        session = _find_session(log, scope.session)
    else:
        session = _latest_session(log)
    if not session:
        return Span(log.records[0], None)
    own = [record for record in timeline(log) if _belongs_to(log, record, session)]
    if not own:  # it has changed nothing so far
        return _span_of_idle_session(log, session)
    return Span(_start_of(log, own[0]), _end_of(log, own[-1], session), session)


def sessions_like(log: Log, start: str) -> set[str]:
    known = {*log.turns, *(record.checkpoint.session for record in log.records)}
    if start in known:
        return {start}
    return {session for session in known if session.startswith(start)}


def timeline(log: Log) -> list[Record]:
    """A tree that was tested in mid-turn would split its turn."""
    return [record for record in log.records if record.checkpoint.moment != "tested"]


def stages(log: Log, span: Span, now: Snapshot | None) -> list[Stage]:
    """Those after the span's start."""
    found = []
    previous = span.old
    for record in _records_after_start(log, span):
        found.append(_stage(log, record, previous))
        previous = record
    if now:
        found.append(Stage(now.tree, _origin_of_the_latest_changes(log), {}))
    return found


def _records_after_start(log: Log, span: Span) -> Iterator[Record]:
    for record in timeline(log):
        if record.id > span.old.id and (span.new is None or record.id < span.new.id):
            yield record
    if span.new and span.new.id != span.old.id:
        yield span.new


def _stage(log: Log, record: Record, previous: Record) -> Stage:
    checkpoint = record.checkpoint
    if checkpoint.parent is None or checkpoint.parent > previous.id:  # what lay between has been pruned
        return Stage(record.tree, Origin(record.id, "unknown"), {})
    if checkpoint.author != "agent":
        return Stage(record.tree, Origin(record.id, checkpoint.author), {})
    origin = Origin(record.id, "agent", checkpoint.prompt, checkpoint.session)
    by_path = {}
    for path, is_shared in log.delegated.get(record.id, {}).items():
        by_path[path] = origin._replace(author="agents" if is_shared else "subagent")
    return Stage(record.tree, by_path.pop(ALL_FILES, origin), by_path)


def _origin_of_the_latest_changes(log: Log) -> Origin:
    """A checkpoint would ask the transcripts. Without them, only a lone turn or none is clear."""
    at_work = {turns.credited_turn(log, session) for session in turns.running_sessions(log)}
    subagents = background.running_subagents(log, Occasion("manual", at=time.time()))
    if len(at_work) == 1 and all(work.turn in at_work for work in subagents):
        turn = at_work.pop()
        return Origin(None, "agent", turn.prompt, turn.session)
    if at_work or subagents or log.unfinished_restore():
        return Origin(None, "unknown")
    return Origin(None, "user")


def _find_session(log: Log, start: str) -> str:
    matches = sessions_like(log, start)
    if not matches:
        raise HudError(f"no checkpoint is of a session {start}; `hud sessions` lists the sessions")
    if len(matches) > 1:
        raise HudError(f"{len(matches)} sessions begin with {start}; give more of the id")
    return turns.root_of(log, matches.pop())


def _latest_session(log: Log) -> str:
    """The one at work, or else the last that changed anything."""
    running = turns.running_sessions(log)
    if running:
        return turns.root_of(log, max(running, key=lambda session: log.turns[session].at))
    sessions = [record.checkpoint.session for record in timeline(log) if _is_an_agents(record)]
    sessions = sessions or [record.checkpoint.session for record in log.records if record.checkpoint.session]
    return turns.root_of(log, sessions[-1]) if sessions else ""


def _is_an_agents(record: Record) -> bool:
    return record.checkpoint.author == "agent" and bool(record.checkpoint.session)


def _belongs_to(log: Log, record: Record, session: str) -> bool:
    return any(turns.root_of(log, each) == session for each in (record.checkpoint.session, *record.editors))


def _start_of(log: Log, first: Record) -> Record:
    """Where a session found the files unchanged, an earlier checkpoint stands for its start."""
    checkpoint = first.checkpoint
    if checkpoint.moment in ("start", "prompt") and checkpoint.session not in first.editors:
        return first
    earlier = [record for record in log.records if record.id == checkpoint.parent]
    return earlier[0] if earlier else first


def _end_of(log: Log, last: Record, session: str) -> Record | None:
    """A session goes on to the files now, until another has taken over."""
    running = {turns.root_of(log, each) for each in turns.running_sessions(log)}
    if session in running:
        return None
    if running or any(_is_an_agents(record) for record in timeline(log) if record.id > last.id):
        return last
    return None


def _span_of_idle_session(log: Log, session: str) -> Span:
    latest = log.latest() or log.records[-1]
    if session in turns.running_sessions(log):
        return Span(latest, None, session)
    return Span(latest, latest, session)
