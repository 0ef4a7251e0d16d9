"""All that the pinned lines and the live panels show, read at one moment and never changed."""

from collections.abc import Callable, Sequence
from typing import Generic, NamedTuple, TypeVar

from hud.base import config, files, paths
from hud.base.errors import HudError
from hud.checkpoints import Checkpoint
from hud.history import contents
from hud.history.contents import Contents
from hud.history.spending import SessionCost, Spending, told_cost
from hud.history.store import History, SessionRow
from hud.history.turn_time import TurnTimer
from hud.services import checkpoints, inbox
from hud.services.checkpoints import CheckpointList
from hud.state import usage
from hud.state.alerts import Alert, AlertSettings, alerts
from hud.state.model import Actor, Call, Session
from hud.state.spans import Split
from hud.ui.sources import Source

LATEST_CALLS = 100  # the timeline has the rest

Value = TypeVar("Value")


class Snapshot(NamedTuple):
    now: float
    project: str = ""
    session: Session | None = None
    calls: Sequence[Call] = ()  # the latest, oldest first
    actors: Sequence[Actor] = ()  # those that run
    contents: Contents = Contents()  # of the main agent's context
    cost: SessionCost | None = None
    split: Split | None = None  # of the latest turn
    alerts: Sequence[Alert] = ()
    limits: AlertSettings = AlertSettings()
    checkpoints: Sequence[Checkpoint] = ()  # the project's, newest first
    waiting: Sequence[SessionRow] = ()  # all sessions that need the user
    pinned: Sequence[SessionRow] = ()  # other sessions that call for attention, the most urgent first

    @property
    def ticks(self) -> bool:
        """Whether a timer is on screen."""
        session = self.session
        if session is None or session.ended:
            return False
        return bool(session.status in ("working", "waiting") or session.open_calls or session.running_hooks)

    @property
    def cache_left(self) -> float | None:
        """Seconds until the cache expires, while the client waits for its user."""
        expires_at = self.session and usage.cache_expires_at(self.session)
        return expires_at - self.now if expires_at else None


class SnapshotReader:
    """Takes snapshots, all on one thread. It reads a file again only once that has changed."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._timer: tuple[History, TurnTimer] | None = None
        self._limits = _FileCache[AlertSettings](AlertSettings())
        self._checkpoints = _FileCache[CheckpointList](CheckpointList())

    def take(self, history: History, priced: bool = True) -> Snapshot:
        source = self._source
        session, now = source.session(history), source.now()
        project = (session and session.project) or source.project
        limits = self._limits.get(paths.config_file(), lambda: config.load("alerts", AlertSettings))
        listed, cut_short = self._checkpoints.get(
            checkpoints.list_file(project), lambda: checkpoints.read_list(project)
        )
        problems = (source.problem or self._limits.problem, self._checkpoints.problem, cut_short)
        pinned = [Alert("hud", "error", problem, problem) for problem in problems if problem]
        if not source.is_live:
            listed = [checkpoint for checkpoint in listed if checkpoint.at <= now]
        calling = inbox.calling(history, now)
        snapshot = Snapshot(
            now,
            project,
            alerts=pinned,
            limits=limits,
            checkpoints=listed,
            waiting=[row for row in calling if row.status == "waiting"],
            pinned=[row for row in calling if row.id != (session and session.id)],
        )
        if session is None:
            return snapshot
        if self._timer is None or self._timer[0] is not history:
            self._timer = history, TurnTimer(history)
        spending = None
        try:
            if priced and session.requested_at:
                spending = _spending(history, session)
        except HudError as error:
            if str(error) not in problems:
                pinned.append(Alert("hud", "error", str(error), str(error)))
        return snapshot._replace(
            session=session,
            calls=_latest_calls(history, session),
            actors=_running_actors(history, session),
            contents=contents.of_main_agent(history, session, spending),
            cost=spending.total(session) if spending else told_cost(session),
            split=self._timer[1].split(session, session.turn, now) if session.turn else None,
            alerts=pinned + alerts(session, limits),
        )


def _spending(history: History, session: Session) -> Spending:
    from hud.services import live_costs  # the first paint need not wait for the prices

    return live_costs.of(history).follow(session)


def _latest_calls(history: History, session: Session) -> list[Call]:
    """With those that still run, and those that launched their subagents, however long ago they began."""
    calls = history.calls(session.id, limit=LATEST_CALLS, newest=True)
    wanted = session.open_calls[:LATEST_CALLS]
    for actor in session.running.values():
        wanted += [actor.call, actor.latest_call]
    for subagent in {call.subagent for call in calls} - {call.spawned for call in calls} - {""}:
        if found := history.actor(session.id, subagent):
            wanted.append(found.call)
    missing = set(wanted) - {call.id for call in calls} - {""}
    older = [call for id in missing if (call := history.call(session.id, id)) and call.number]
    return sorted(older, key=lambda call: call.number) + calls


def _running_actors(history: History, session: Session) -> list[Actor]:
    actors = []
    for actor in session.running.values():
        with_figures = history.actor(session.id, actor.id) if actor.kind == "agent" else None
        actors.append(with_figures or actor)
    return actors


class _FileCache(Generic[Value]):
    def __init__(self, default: Value) -> None:
        self._default = self._value = default
        self._stamp: tuple[object, ...] = ()
        self.problem = ""

    def get(self, path: str, read: Callable[[], Value]) -> Value:
        if (current := files.stamp(path)) != self._stamp:
            self._stamp = current
            try:
                self._value, self.problem = read(), ""
            except (HudError, OSError) as error:
                self._value, self.problem = self._default, str(error)
        return self._value
