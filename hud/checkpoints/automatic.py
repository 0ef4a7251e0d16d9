"""Checkpoints that hooks ask for. They run in a process of their own, and the hook waits only briefly."""

import os
import select
import signal
import time
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING

from hud.base import detached, privacy, spool
from hud.base.actions import Transcripts
from hud.base.errors import ConfigError, HudError
from hud.base.text import one_line, plural
from hud.checkpoints import background, messages, projects, prune, repair, turns
from hud.checkpoints.credit import Sources
from hud.checkpoints.log import Log, Record
from hud.checkpoints.model import MAX_LISTED_SKIPS, CheckpointResult, Occasion
from hud.checkpoints.rules import SnapshotRules
from hud.checkpoints.settings import Refused
from hud.checkpoints.store import Store

if TYPE_CHECKING:
    from hud.base.reports import CheckpointTaken, Reported

WAIT_SECONDS = 0.75  # of the promised second; the rest is for the shell, the reply and a busy machine
WORK_SECONDS = 120
REPAIR_NOTICE_SECONDS = 600  # long enough to be seen, also where nothing was lost
_STOPPING_SECONDS = 5  # after which the process is killed, should stopping hang too
_MAX_ANSWER_BYTES = 100
_MAX_CAUSE_CHARS = 500
_OVER_QUOTA = "Named and needed checkpoints alone pass the quota; prune some, or raise quota_mb"


def session_started(project: str, agent: str, session: str, transcripts: Transcripts | None = None) -> None:
    """Take the first snapshot and tell the HUD. For a detached process: blocks, and never raises."""
    take_and_prune(project, Occasion("start", agent, session, at=time.time()), transcripts=transcripts)


def turn_cut_short(
    project: str, agent: str, session: str, at: float, transcripts: Transcripts | None = None
) -> None:
    """End a turn that was interrupted at that time, unless a hook has. For a detached process too."""
    log = Log.of(projects.project_of_session(session, project))
    turn = log.turns.get(session)
    if turn and turn.running and turn.at < at:
        take_and_prune(project, Occasion("stop", agent, session, at=at), transcripts=transcripts)


def take_for_turn(project: str, occasion: Occasion, transcripts: Transcripts) -> str:
    """Start a checkpoint, wait a moment for it, and say in a word how it went."""
    now = time.time()
    process_started = now - time.process_time()  # this process has done little but compute so far
    deadline = process_started + WAIT_SECONDS
    occasion = occasion._replace(at=now, deadline=deadline)
    pipe = detached.start(lambda: take_and_prune(project, occasion, detached.answer, transcripts))
    try:
        readable, _, _ = select.select([pipe], [], [], max(0, deadline - time.time()))
        if not readable:
            return "late"
        return os.read(pipe, _MAX_ANSWER_BYTES).decode().partition("\n")[0] or "error"
    finally:
        os.close(pipe)


class _OutOfTime(Exception):
    """Not a HudError, so that nothing which carries on after one can outlast the limit."""


def _out_of_time(*_: object) -> None:
    signal.signal(signal.SIGALRM, signal.SIG_DFL)
    signal.alarm(_STOPPING_SECONDS)
    raise _OutOfTime(f"it took more than {WORK_SECONDS} s; list big folders in .gitignore")


def take_and_prune(
    project: str,
    occasion: Occasion,
    answer: Callable[[str], None] = lambda result: None,
    transcripts: Transcripts | None = None,
) -> None:
    """Take the checkpoint, `answer` as soon as it is saved, then prune. Ends within WORK_SECONDS.

    Where transcripts must be read to credit its changes, a first line of answer comes before that.
    """
    previous_handler = signal.signal(signal.SIGALRM, _out_of_time)
    signal.alarm(WORK_SECONDS)
    step = "Checkpoint"
    try:
        project = projects.project_of_session(occasion.session, project)
        rules = SnapshotRules(project)
        store = Store.of(project)
        if not rules.settings.enabled:
            answer("off")
            return
        with store.locked():
            log = Log(store, project)
            if _would_split_turn(log, occasion):
                answer("skipped")
                return
            if turns.is_within_turn(log, occasion):
                answer("skipped")
                background.discover(log, occasion, transcripts)
                background.note_ends(log, occasion)
                log.save()
                return
            previous = log.latest()
            result = _take(log, rules, occasion, Sources(transcripts, lambda: answer("taken\n")))
            answer(_in_a_word(result))
            if previous and transcripts and result.new and log.work:
                _note_subagents_files(log, previous, occasion, transcripts)
            step = "Pruning checkpoints"
            prune.keep_within_limits(log, rules.settings)
        prune.sweep()
    except Refused as refusal:
        _report(occasion, _cause(refusal))
        answer("refused")
    except Exception as error:  # nobody reads this process's stderr, so the HUD must hear of everything
        _report(occasion, f"{step} failed: {_cause(error)}")
        answer("error")
    finally:
        signal.alarm(0)
        signal.signal(signal.SIGALRM, previous_handler)


def _would_split_turn(log: Log, occasion: Occasion) -> bool:
    """Nobody waits for a start, so the first prompt may overtake it. A compaction fires one too."""
    return occasion.moment == "start" and occasion.session in turns.running_sessions(log)


def _take(log: Log, rules: SnapshotRules, occasion: Occasion, sources: Sources) -> CheckpointResult:
    """Take the checkpoint, save the log, and tell the HUD."""
    occasion = occasion._replace(prompt=_storable_prompt(occasion.prompt))
    result = repair.take_checkpoint(log, rules, occasion, automatic=True, sources=sources)
    _report_repair(log, occasion)
    notice = _skipped_files_notice(log, result, occasion.session)
    if log.irreducible_bytes > rules.settings.quota_bytes:
        notice = _OVER_QUOTA
    log.save()
    _report(occasion, notice, result)
    return result


def _note_subagents_files(log: Log, previous: Record, occasion: Occasion, transcripts: Transcripts) -> None:
    from hud.checkpoints import delegation  # most turns have no subagent

    with suppress(HudError, OSError, ValueError):  # the checkpoint stands, with those files as the agent's
        if delegation.note(log, previous, occasion, transcripts):
            log.save()


def _in_a_word(result: CheckpointResult) -> str:
    if result.late:
        return "late"
    if result.new:
        return "taken"
    return "unchanged"


def _cause(error: Exception) -> str:
    from hud.base.redaction import redact

    text = str(error)
    if not isinstance(error, HudError | OSError | _OutOfTime):
        text = f"{type(error).__name__}: {text}"
    return one_line(redact(text))[:_MAX_CAUSE_CHARS]


def _storable_prompt(prompt: str) -> str:
    try:
        if privacy.settings().prompts:
            return messages.label(prompt)
    except ConfigError:  # the user may have forbidden it; the files are worth saving all the same
        return ""
    return ""


def _report_repair(log: Log, occasion: Occasion) -> None:
    """Pin the account of a repair in the HUD, until the damaged checkpoints are gone."""
    session = occasion.session
    if session and log.repair_message:
        from hud.base.redaction import redact

        text = redact(log.repair_message)
        log.repair_message = ""
        log.repair_notified_at[session] = time.time()
    elif _repair_notice_has_expired(log, session):
        text = ""
        del log.repair_notified_at[session]
    else:
        return
    spool.report(occasion.agent, session, {"type": "Noticed", "kind": "checkpoint_repair", "text": text})


def _repair_notice_has_expired(log: Log, session: str) -> bool:
    if session not in log.repair_notified_at or log.damaged:
        return False
    return abs(time.time() - log.repair_notified_at[session]) > REPAIR_NOTICE_SECONDS


def _report(occasion: Occasion, notice: str, result: CheckpointResult | None = None) -> None:
    events: list[Reported] = [{"type": "Noticed", "kind": "checkpoint", "text": notice}]
    if result:
        taken: CheckpointTaken = {
            "type": "CheckpointTaken",
            "id": result.checkpoint.id,
            "moment": occasion.moment,
            "new": result.new,
            "late": result.late,
        }
        events.append(taken)
    spool.report(occasion.agent, occasion.session, *events)


def _skipped_files_notice(log: Log, result: CheckpointResult, session: str) -> str:
    """Only the first session to meet a file is told: a big asset should not raise an alert for ever."""
    reasons = {path: reason for path, reason in result.skipped if reason != "secret"}
    listed = list(reasons)[:MAX_LISTED_SKIPS]
    log.skip_notices = {path: log.skip_notices.get(path, session) for path in listed}
    for_this_session = [path for path in listed if log.skip_notices[path] == session]
    if not for_this_session:
        return ""
    path = for_this_session[0]
    notice = f"Checkpoints skip {path} ({reasons[path]})"
    if len(reasons) > 1:
        notice += f" and {plural(len(reasons) - 1, 'other file')}"
    return messages.label(notice)
