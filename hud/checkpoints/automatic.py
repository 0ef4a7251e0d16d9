"""Checkpoints that hooks ask for. They run in a process of their own, and the hook waits only briefly."""

import os
import select
import signal
import time
from collections.abc import Callable
from contextlib import suppress

from hud.base import privacy, spool
from hud.base.errors import HudError
from hud.base.text import one_line, plural
from hud.checkpoints import prune, snapshot, timeline, trees
from hud.checkpoints.log import Log
from hud.checkpoints.model import Moment, Taken
from hud.checkpoints.rules import Rules
from hud.checkpoints.settings import MB, Refused
from hud.checkpoints.store import Store
from hud.checkpoints.timeline import Occasion

WAIT_SECONDS = 0.75  # of the promised second; the rest is for the shell, the reply and a busy machine
WORK_SECONDS = 120


def session_started(project: str, agent: str, session: str) -> None:
    """Take the first snapshot and tell the HUD. For a detached process: blocks, and never raises."""
    work(project, Occasion("start", agent, session, at=time.time()))


def take_for_turn(project: str, moment: Moment, agent: str, session: str, prompt: str) -> str:
    """Start a checkpoint, wait a moment for it, and say in a few words how it went."""
    now = time.time()
    deadline = now - time.process_time() + WAIT_SECONDS  # this process has done little but compute so far
    occasion = Occasion(moment, agent, session, prompt, at=now, deadline=deadline)
    reader, writer = os.pipe()
    if os.fork() == 0:
        try:
            _detach(writer)
            work(project, occasion, _answer)
        finally:
            os._exit(0)
    os.close(writer)
    try:
        if not select.select([reader], [], [], max(0, deadline - time.time()))[0]:
            return "late"
        return os.read(reader, 100).decode() or "error"
    finally:
        os.close(reader)


def _detach(answer: int) -> None:
    """Leave the agent's session, folder and descriptors. The pipe to the waiting hook becomes number 3."""
    os.setsid()
    os.chdir("/")
    os.dup2(answer, 3)
    null = os.open(os.devnull, os.O_RDWR)
    for standard in range(3):
        os.dup2(null, standard)
    os.closerange(4, max(map(int, os.listdir("/dev/fd"))) + 1)


def _answer(result: str) -> None:
    with suppress(OSError):  # the hook may have stopped waiting
        os.write(3, result.encode())


class _OutOfTime(Exception):
    """Not a HudError, so that nothing which carries on after one can outlast the limit."""


def _out_of_time(*_: object) -> None:
    signal.signal(signal.SIGALRM, signal.SIG_DFL)
    signal.alarm(5)  # ends the process, should stopping hang too
    raise _OutOfTime(f"it took more than {WORK_SECONDS} s; list big folders in .gitignore")


def work(project: str, occasion: Occasion, answer: Callable[[str], None] = lambda result: None) -> None:
    """Take the checkpoint, `answer` as soon as it stands, then prune. Ends within WORK_SECONDS."""
    previous = signal.signal(signal.SIGALRM, _out_of_time)
    signal.alarm(WORK_SECONDS)
    step = "Checkpoint"
    try:
        project = _home_of(occasion.session, project)
        rules, store = Rules(project), Store.of(project)
        if not rules.settings.enabled:
            answer("off")
            return
        with store.locked():
            log = Log(store, project)
            taken = snapshot.take(store, rules, automatic=True)
            prompt = timeline.label(occasion.prompt) if privacy.settings().prompts else ""
            result = timeline.add(log, taken, occasion._replace(prompt=prompt))
            notice = _unsaved_notice(log, result, occasion.session)
            if log.floor > rules.settings.quota_mb * MB:
                notice = "Named and needed checkpoints alone pass the quota; prune some, or raise quota_mb"
            log.save()
            _report(occasion, notice, result)
            answer("late" if result.late else "taken" if result.new else "unchanged")
            step = "Pruning checkpoints"
            prune.keep_within_limits(log, rules.settings)
        prune.sweep()
    except Exception as error:  # nobody reads this process's stderr, so the HUD must hear of everything
        from hud.base.redaction import redact

        expected = isinstance(error, HudError | OSError | _OutOfTime)
        cause = one_line(redact(str(error) if expected else f"{type(error).__name__}: {error}"))[:500]
        refused = isinstance(error, Refused)
        _report(occasion, cause if refused else f"{step} failed: {cause}")
        answer("refused" if refused else "error")
    finally:
        signal.alarm(0)
        signal.signal(signal.SIGALRM, previous)


def _home_of(session: str, project: str) -> str:
    """An agent that has gone down into a subfolder or a submodule still works on the tree it began in."""
    if os.path.isfile(pointer := os.path.join(project, ".git")):
        with open(pointer, "rb") as file:
            if b"/worktrees/" in file.read(4096):  # a linked worktree is a project of its own
                return project
    above = project
    while session and above != "/":
        above = os.path.dirname(above)
        with suppress(HudError):
            log = Log.of(above)
            if session in log.turns and (latest := log.latest()):
                name = os.fsencode(os.path.relpath(project, above) + "/")
                if not trees.reason_for(name, timeline.side(log, latest).left_out.reasons()):
                    return above
    return project


def _report(occasion: Occasion, notice: str, result: Taken | None = None) -> None:
    events: list[dict[str, object]] = [{"type": "Noticed", "kind": "checkpoint", "text": notice}]
    if result:
        fields = {
            "id": result.checkpoint.id,
            "moment": occasion.moment,
            "new": result.new,
            "late": result.late,
        }
        events.append({"type": "CheckpointTaken", **fields})
    spool.report(occasion.agent, occasion.session, *events)


def _unsaved_notice(log: Log, result: Taken, session: str) -> str:
    """Only the first session to meet a file is told: a big asset should not raise an alert for ever."""
    unsaved = {path: reason for path, reason in result.skipped if reason != "secret"}
    log.noticed = {path: log.noticed.get(path, session) for path in list(unsaved)[: timeline.LISTED_SKIPS]}
    news = [path for path, told in log.noticed.items() if told == session]
    if not news:
        return ""
    more = f" and {plural(len(unsaved) - 1, 'other file')}" if len(unsaved) > 1 else ""
    return timeline.label(f"Checkpoints skip {news[0]} ({unsaved[news[0]]}){more}")
