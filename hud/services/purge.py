"""Removes what hud has recorded of a session, a project or everything. It works on a full disk."""

import glob
import os
import shutil
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from typing import NamedTuple

from hud import checkpoints
from hud.base import audit, change_signal, error_log, files, paths, privacy
from hud.base.errors import HudError
from hud.base.text import storable
from hud.checks import memory
from hud.feed import ingest, pending, tails, usage_scan
from hud.history import payload_ring, replay, tombstones
from hud.history import purge as history_purge
from hud.history.ledger import Ledger
from hud.history.ledger import schema as ledger_schema
from hud.history.purge import Recorded
from hud.history.relocation import NoRoom
from hud.history.store import whole_id
from hud.launch import logs

_Step = Callable[[], object]


class Scope(NamedTuple):
    """One session, one project, or with neither everything."""

    session: str | None = None
    project: str | None = None

    @property
    def is_everything(self) -> bool:
        return self.session is None and self.project is None

    @property
    def tombstone(self) -> str | None:
        """What covers the sessions in this scope that hud doesn't know of yet."""
        if self.session:
            return None
        if self.project:
            return tombstones.of_project(self.project)
        return tombstones.EVERYTHING

    def select(self, sessions: Iterable[Recorded]) -> list[Recorded]:
        if self.session is not None:
            return [session for session in sessions if session.id == self.session]
        if self.project is not None:
            return [session for session in sessions if session.project == storable(self.project)]
        return list(sessions)


class Plan(NamedTuple):
    scope: Scope
    sessions: list[Recorded]

    @property
    def calls(self) -> int:
        return sum(session.calls for session in self.sessions)

    @property
    def has_live_session(self) -> bool:
        return any(session.is_live for session in self.sessions)


def plan(asked: Scope, on_progress: usage_scan.OnProgress = lambda _: None) -> Plan:
    """What would go. `asked` may hold the start of a session's id, or any folder of a project."""
    if asked.project == "":
        raise HudError("the project's folder is empty; name one, or use . for this one")
    with suppress(HudError, OSError):  # what can't be stored is removed from the spool instead
        ingest.ingest_pending(hurried=True)
    with suppress(HudError, OSError):
        _look_through_logs(on_progress)
    with ingest.history_locked():
        known = _known_sessions(asked, pending.waiting())
    scope = _resolve(asked, known)
    return Plan(scope, scope.select(known))


def carry_out(agreed: Plan) -> None:
    """History goes last: while it knows a session, a purge that was cut short can be run again."""
    steps = list(_steps_outside_history(agreed))
    steps.append(partial(_remove_history, agreed.scope))
    failures = _attempt(steps)
    # The other steps may have made room by now.
    failures = _attempt([failure.step for failure in failures])
    if failures:
        raise failures[0].error


def damaged_copies() -> list[str]:
    """Databases that were set aside. Only a purge of everything removes them."""
    return sorted(glob.glob(glob.escape(paths.state()) + "/*.db.damaged-*"))


def _look_through_logs(on_progress: usage_scan.OnProgress) -> None:
    """So that the plan counts, and can name, the sessions that no list has shown yet."""
    if privacy.settings().import_logs:
        with Ledger() as ledger:
            usage_scan.scan(ledger.database, on_progress)


@contextmanager
def _ledger_locked() -> Iterator[None]:
    files.private_dir(paths.state())
    with ExitStack() as stack:
        try:
            stack.enter_context(files.locked(ledger_schema.lock(), usage_scan.LOCK_WAIT))
        except TimeoutError:
            raise HudError("another hud is still reading the clients' logs; resume or end it") from None
        yield


def _known_sessions(scope: Scope, waiting: Sequence[pending.Waiting]) -> list[Recorded]:
    """Those in history, the usage ledger and the spool, whether in `scope` or not."""
    sessions = {session.id: session for session in _listed(history_purge.stored_sessions, scope)}
    for logged in _listed(history_purge.past_sessions, scope):
        session = sessions.get(logged.id, logged)
        sessions[logged.id] = session._replace(
            project=session.project or logged.project,
            heard_at=max(session.heard_at, logged.heard_at),
            files=session.files | logged.files,
        )
    for event in waiting:
        if id := storable(event.session):
            session = sessions.get(id) or Recorded(id, project="", heard_at=0)
            sessions[id] = _with_event(session, event)
    return list(sessions.values())


def _listed(read: Callable[[], list[Recorded]], scope: Scope) -> list[Recorded]:
    try:
        return read()
    except NoRoom:
        if scope.is_everything:  # the database can then go unopened
            return []
        raise


def _with_event(session: Recorded, event: pending.Waiting) -> Recorded:
    project = session.project
    if not project and event.cwd:
        project = storable(paths.project_root(event.cwd))
    return session._replace(
        project=project,
        heard_at=max(session.heard_at, event.at),
        files=session.files.union(event.files),
    )


def _resolve(asked: Scope, known: Sequence[Recorded]) -> Scope:
    if asked.session is not None:
        return Scope(session=whole_id(asked.session, [session.id for session in known]))
    if asked.project is None:
        return asked
    # A project that no longer exists must not be taken for the repository around it.
    exact = Scope(project=os.path.realpath(asked.project))
    if exact.select(known) or not os.path.isdir(asked.project):
        return exact
    return Scope(project=paths.project_root(asked.project))


class _Failure(NamedTuple):
    step: _Step
    error: Exception


def _attempt(steps: Iterable[_Step]) -> list[_Failure]:
    """A step that fails holds up no other."""
    failures = []
    for step in steps:
        try:
            step()
        except (HudError, OSError) as error:
            failures.append(_Failure(step, error))
    return failures


def _steps_outside_history(agreed: Plan) -> Iterator[_Step]:
    scope = agreed.scope
    yield replay.remove_abandoned
    if not scope.session:
        yield partial(checkpoints.purge, scope.project)
        yield partial(memory.purge, scope.project)
        yield partial(audit.purge, project=scope.project)
    if scope.is_everything:
        yield _remove_leftovers
        return
    for session in agreed.sessions:  # one of a project's may have worked in another tree as well
        yield partial(audit.purge, session=session.id)
        yield partial(checkpoints.forget_session, session.id)


def _remove_leftovers() -> None:
    shutil.rmtree(paths.state("seen"), ignore_errors=True)
    for path in (*damaged_copies(), error_log.path()):
        with suppress(FileNotFoundError):
            os.unlink(path)


def _remove_history(scope: Scope) -> None:
    with _ledger_locked(), ingest.history_locked():
        waiting = pending.waiting()  # again, since the question may have taken long
        sessions = scope.select(_known_sessions(scope, waiting))
        _remove_from_spool(scope, sessions, waiting)
        _blank_logs(sessions)
        _remove_payloads(scope, sessions)
        history_purge.remove(sessions, scope.tombstone)
        history_purge.remove_usage(sessions, scope.is_everything)
    logs.remove_abandoned()
    change_signal.announce(change_signal.HISTORY)


def _remove_from_spool(
    scope: Scope, sessions: Sequence[Recorded], waiting: Sequence[pending.Waiting]
) -> None:
    ids = {session.id for session in sessions}
    for event in waiting:
        if scope.is_everything or storable(event.session) in ids:
            with suppress(FileNotFoundError):
                os.unlink(event.path)


def _remove_payloads(scope: Scope, sessions: Sequence[Recorded]) -> None:
    if scope.is_everything:
        payload_ring.remove_all()
        return
    if scope.project:
        payload_ring.remove(payload_ring.entries(project=storable(scope.project)))
    for session in sessions:
        payload_ring.remove(payload_ring.entries(session=session.id))


def _blank_logs(sessions: Sequence[Recorded]) -> None:
    """A running client's log holds what was not read yet."""
    for path in {path for session in sessions for path in session.files}:
        if os.path.dirname(path) == paths.state("logs") and os.path.isfile(path):
            tails.blank(path, 0, os.path.getsize(path))
