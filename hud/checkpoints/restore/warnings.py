"""What a restore's preview warns of."""

import math
import os
import time
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple, Protocol

from hud.base import git, repository
from hud.checkpoints import background, messages, projects, trees, turns
from hud.checkpoints.log import Log, Record
from hud.checkpoints.model import Occasion
from hud.checkpoints.restore.steps import RestoreWork

_SHORT_ID_CHARS = 8


class KnownSession(Protocol):
    """What history says of a session. It also knows of interruptions and exits, which the log doesn't."""

    @property
    def id(self) -> str: ...
    @property
    def agent(self) -> str: ...
    @property
    def project(self) -> str: ...
    @property
    def status(self) -> str: ...
    @property
    def turns(self) -> int: ...


class _Span(NamedTuple):
    """The time between two trees, and the sessions that were at work in it."""

    before: str
    after: str
    editors: list[str]


def warnings_about(log: Log, work: RestoreWork, sessions: Iterable[KnownSession]) -> list[str]:
    warnings = []
    if log.repair_message:
        warnings.append(log.repair_message.removesuffix("."))
    if work.steps:
        warnings += _about_agents_at_work(log, sessions)
        warnings += _about_other_sessions_edits(log, work)
        warnings += _about_earlier_turns_edits(log, work)
        warnings += _about_target(log, work.sides.target)
    if work.sides.lacks_notes:
        warnings.append("its notes are lost, so modes may differ and no file is removed")
    return warnings


def warnings_about_revert(
    log: Log, work: RestoreWork, reverted: Sequence[Record], sessions: Iterable[KnownSession]
) -> list[str]:
    """A revert keeps others' edits, so it has fewer."""
    warnings = []
    if log.repair_message:
        warnings.append(log.repair_message.removesuffix("."))
    if not work.steps:
        return warnings
    warnings += _about_agents_at_work(log, sessions)
    for record in reverted:
        warnings += _about_target(log, record)
        if any(other.checkpoint.late for other in log.records if other.id == record.checkpoint.parent):
            warnings.append("the checkpoint before it was late, so the first of its edits may stay")
    return list(dict.fromkeys(warnings))


def _about_agents_at_work(log: Log, sessions: Iterable[KnownSession]) -> list[str]:
    agents = {id: log.turns[id].agent for id in turns.running_sessions(log)}
    subagents = background.running_subagents(log, Occasion("safety", at=time.time()))
    agents |= {work.session: work.agent for work in subagents}
    for session in sessions:
        if session.status in ("working", "waiting") and _is_part_of(session.project, log.project):
            agents[session.id] = session.agent
        elif _has_stopped(session):
            agents.pop(session.id, None)
    return [
        f"{agent} {id[:_SHORT_ID_CHARS]} is still working in this tree, and may undo or clash with this"
        for id, agent in agents.items()
    ]


def _has_stopped(session: KnownSession) -> bool:
    """History's word on a session in which it has seen no turn counts only if that has ended."""
    if session.status == "ended":
        return True
    return session.turns > 0 and session.status in ("idle", "interrupted")


def _is_part_of(folder: str, project: str) -> bool:
    return (folder + "/").startswith(project + "/") and not repository.in_worktree_below(folder, project)


def _about_other_sessions_edits(log: Log, work: RestoreWork) -> list[str]:
    target = work.sides.target
    spans = _spans_since(log, target, work.sides.now.tree)
    active = {turns.root_of(log, session) for session in _active_sessions(log, target, spans)}
    if active <= {turns.root_of(log, target.checkpoint.session)}:
        return []
    affected = {step.path for step in work.steps}
    warnings = []
    for session, paths in _edits_by_session(log, spans, affected).items():
        who = session[:_SHORT_ID_CHARS]
        if session in log.turns:
            who = f"{log.turns[session].agent} {who}"
        warnings.append(f"edits by another session ({who}) would go: {messages.first_few(sorted(paths))}")
    return warnings


def _about_earlier_turns_edits(log: Log, work: RestoreWork) -> list[str]:
    """To undo a turn also takes back what an earlier turn's subagent has done since."""
    target = work.sides.target
    affected = {step.path for step in work.steps}
    later = [
        record for record in log.records if record.id > target.id and record.checkpoint.moment != "tested"
    ]
    if not later or later[0].id not in log.turn_of:
        return []
    undone = later[0]
    paths: set[str] = set()
    for before, record in pairwise(later):
        is_earlier = log.turn_of.get(record.id, math.inf) < log.turn_of[undone.id]
        if is_earlier and record.checkpoint.session == undone.checkpoint.session:
            paths |= _changed_among(log, _Span(before.tree, record.tree, []), affected)
    if not paths:
        return []
    return [
        f"edits that an earlier turn made in the background would go too: {messages.first_few(sorted(paths))}"
    ]


def _spans_since(log: Log, target: Record, working_tree: str) -> list[_Span]:
    spans = []
    before = target.tree
    for record in log.records:
        if record.id > target.id and record.checkpoint.moment != "tested":
            spans.append(_Span(before, record.tree, record.editors))
            before = record.tree
    spans.append(_Span(before, working_tree, turns.running_sessions(log)))
    return spans


def _active_sessions(log: Log, target: Record, spans: list[_Span]) -> set[str]:
    since = min(target.checkpoint.at, target.seen)  # `seen` is the earlier after the clock was set back
    active = {session for session, turn in log.turns.items() if turn.at >= since}
    for span in spans:
        active.update(span.editors)
    return active


def _edits_by_session(log: Log, spans: list[_Span], affected: set[str]) -> dict[str, set[str]]:
    edits: dict[str, set[str]] = {}
    for span in spans:
        if not span.editors:
            continue
        changed = _changed_among(log, span, affected)
        if changed:
            for editor in span.editors:
                edits.setdefault(turns.root_of(log, editor), set()).update(changed)
    return edits


def _changed_among(log: Log, span: _Span, paths: set[str]) -> set[str]:
    try:
        changed = trees.differing(log.store, span.before, span.after)
    except git.GitError:  # one of the two is damaged, so any of them may have changed
        return paths
    return paths.intersection(map(os.fsdecode, changed))


def _about_target(log: Log, target: Record) -> list[str]:
    warnings = []
    checkpoint = target.checkpoint
    branch = git.branch(log.project)
    if branch != checkpoint.branch:
        then = _describe_branch(checkpoint.branch)
        now = _describe_branch(branch)
        warnings.append(f"the branch has changed: it was taken on {then}, and you are on {now}")
    if checkpoint.late:
        warnings.append("it was finished late, so it may hold some of the edits that followed it")
    if projects.may_be_mistaken(log):
        warnings.append(f"{log.project} is no repository, and may hold other projects' files; name yours")
    return warnings


def _describe_branch(name: str | None) -> str:
    if name:
        return f"branch {name}"
    return "no branch"
