"""Works out who made the changes since the last checkpoint, and for which turn."""

import math
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from hud.base import lineage
from hud.base.actions import Action, Transcripts
from hud.checkpoints import background, turns
from hud.checkpoints.log import Log, Record
from hud.checkpoints.model import Author, Change, Occasion
from hud.checkpoints.work import CreditedTurn, Work

if TYPE_CHECKING:
    from hud.checkpoints.evidence import ChangedFile, Evidence, Suspect

_UNWRITTEN_SECONDS = 0.3  # a client takes up to this long to write a call into its transcript


class Credit(NamedTuple):
    author: Author
    turn: CreditedTurn | None = None


class Share(NamedTuple):
    credit: Credit
    changes: list[Change]


class Sources(NamedTuple):
    """What a hook's process knows beyond the log."""

    transcripts: Transcripts | None = None
    before_reading: Callable[[], None] = lambda: None  # the agent must not wait while they are read


NO_SOURCES = Sources()
YOURS = Credit("user")
UNKNOWN = Credit("unknown")


def by_default(log: Log, parent: Record | None, occasion: Occasion, editors: list[str]) -> Credit:
    """For the changes that no work in the background accounts for."""
    if occasion.moment == "restored":
        return Credit("restore")
    if occasion.moment == "stop":
        return Credit("agent", turns.credited_turn(log, occasion.session, occasion.agent))
    if occasion.moment == "tested" and (editors or background.running_subagents(log, occasion)):
        return Credit("agent")
    interrupted = log.unfinished_restore()
    if parent and interrupted and interrupted.safety == parent.id:
        return Credit("restore")
    if editors:
        return _credit_among_relatives(log, occasion, editors)
    if _tells_of_finished_command(log, occasion):
        return UNKNOWN
    return YOURS


def _credit_among_relatives(log: Log, occasion: Occasion, editors: list[str]) -> Credit:
    """A parent's turn runs on while its child takes checkpoints, and the other way round."""
    root = turns.root_of(log, occasion.session)
    for editor in editors:
        if editor == occasion.session or turns.root_of(log, editor) != root or lineage.has_died(editor):
            return UNKNOWN
    running = [turns.credited_turn(log, editor) for editor in editors]
    return Credit("agent", max(running, key=lambda turn: turn.began))


def _tells_of_finished_command(log: Log, occasion: Occasion) -> bool:
    """A server runs until it is stopped. A command that ends by itself may well have written files."""
    for id in occasion.facts.finished:
        work = log.work.get(Work.key_of(occasion.session, id))
        if work is None or work.kind == "command":
            return True
    return False


def share_out(
    log: Log, parent: Record, changes: list[Change], occasion: Occasion, default: Credit, sources: Sources
) -> list[Share]:
    """In the order in which their checkpoints should stand."""
    whole = [Share(default, changes)]
    if not changes or default.author == "restore" or occasion.moment == "tested":
        return whole
    workers = _workers_since(log, parent.seen, occasion)
    if all(work.turn == default.turn for work in workers):
        return whole
    if sources.transcripts:
        sources.before_reading()
        with suppress(OSError, ValueError):  # a transcript's odd path must not cost the checkpoint
            inquiry = Inquiry(log, occasion, default, parent.seen)
            return inquiry.share_out(changes, workers, sources.transcripts)
    return [undivided(changes, default)]


def undivided(changes: list[Change], default: Credit) -> Share:
    """For changes that may have several authors, and can't be told apart."""
    if default.author == "agent":
        return Share(default, changes)
    return Share(UNKNOWN, changes)


def _workers_since(log: Log, since: float, occasion: Occasion) -> list[Work]:
    """The subagents that were at work, and the main agents of the occasion's session and its relatives."""
    subagents = [work for work in log.work.values() if work.kind == "subagent"]
    workers = [work for work in subagents if work.running or work.at >= since]
    root = turns.root_of(log, occasion.session)
    for session, notes in log.sessions.items():
        turn = log.turns.get(session)
        is_interrupted = session == occasion.session and occasion.moment != "stop"
        if turn and turn.running and notes.turn.session == root and not is_interrupted:
            main = Work("", "subagent", session, turn.agent, notes.turn, notes.transcript, True, at=turn.at)
            workers.append(main)
    return workers


class Inquiry:
    def __init__(self, log: Log, occasion: Occasion, default: Credit, since: float) -> None:
        self._log = log
        self._occasion = occasion
        self._default = default
        self._since = since

    def share_out(self, changes: list[Change], workers: list[Work], transcripts: Transcripts) -> list[Share]:
        from hud.checkpoints.evidence import ChangedFile, Evidence  # most checkpoints need none

        files = [ChangedFile(change.path, self._changed_at(change.path)) for change in changes]
        suspects = [suspect for work in workers for suspect in self._suspects(work, transcripts)]
        evidence = Evidence(self._log.project, suspects)
        by_credit: dict[Credit, list[Change]] = {}
        last_change: dict[Credit, float] = {}
        for change, file in zip(changes, files, strict=True):
            credit = self._credit(file, evidence)
            by_credit.setdefault(credit, []).append(change)
            last_change[credit] = max(last_change.get(credit, 0), file.at or 0)
        if self._default.author == "agent":  # last, so that undoing this turn keeps the others' work
            last_change[self._default] = math.inf
        return [Share(credit, by_credit[credit]) for credit in sorted(by_credit, key=last_change.__getitem__)]

    def written_by(self, workers: Sequence[Work], paths: list[str], transcripts: Transcripts) -> list[str]:
        """Those of the files that their transcripts tie them to."""
        from hud.checkpoints.evidence import ChangedFile, Evidence, Proof

        suspects = [suspect for work in workers for suspect in self._suspects(work, transcripts)]
        evidence = Evidence(self._log.project, suspects)
        written = []
        for path in paths:
            findings = evidence.about(ChangedFile(path, self._changed_at(path)))
            was_edited = any(evidence.was_edited_by(work.turn, path) for work in workers)
            if was_edited or any(finding.proof >= Proof.TIMED for finding in findings):
                written.append(path)
        return written

    def _changed_at(self, path: str) -> float | None:
        with suppress(OSError):
            at = os.lstat(os.path.join(self._log.project, path)).st_ctime
            if at > self._since - 1:  # some file systems keep whole seconds
                return at
        return None

    def _suspects(self, work: Work, transcripts: Transcripts) -> Iterator["Suspect"]:
        from hud.checkpoints.evidence import Proof, Suspect

        is_in_doubt = work.running and background.is_in_doubt(work, self._occasion)
        until = math.inf if work.running else work.at
        anything = Action(self._since, None, cwd="")
        actions = transcripts.actions(work.agent, work.transcript)
        if actions is None:
            yield Suspect(work.turn, anything, until, Proof.POSSIBLE if is_in_doubt else Proof.PRESUMED)
            return
        for action in actions:
            if action.ended_at is None and until >= self._since:
                yield Suspect(work.turn, action, until, Proof.POSSIBLE if is_in_doubt else Proof.NAMED)
            elif action.ended_at is not None and action.ended_at >= self._since:
                yield Suspect(work.turn, action, action.ended_at)

    def _credit(self, file: "ChangedFile", evidence: "Evidence") -> Credit:
        from hud.checkpoints.evidence import Proof

        default = self._default
        if default.turn and evidence.was_edited_by(default.turn, file.path):
            return default
        findings = evidence.about(file)
        if not findings:
            return self._credit_without_findings(file)
        proof = max(finding.proof for finding in findings)
        likeliest = {finding.turn for finding in findings if finding.proof == proof}
        if default.turn and (proof < Proof.TIMED or default.turn in likeliest):
            return default
        if proof == Proof.POSSIBLE or (proof == Proof.PRESUMED and self._is_anyone_else_at_work()):
            return UNKNOWN
        if len(likeliest) == 1:
            return Credit("agent", likeliest.pop())
        reported = turns.reported_turn(self._log, self._occasion)
        return Credit("agent", reported if reported in likeliest else None)

    def _credit_without_findings(self, file: "ChangedFile") -> Credit:
        occasion = self._occasion
        is_too_fresh = file.at is not None and file.at > occasion.at - _UNWRITTEN_SECONDS
        if self._default != YOURS or not is_too_fresh:
            return self._default
        running = background.running_subagents(self._log, occasion)
        if all(work.id in occasion.facts.ended for work in running):
            return YOURS
        return UNKNOWN

    def _is_anyone_else_at_work(self) -> bool:
        return bool(turns.running_sessions(self._log))
