"""Where the HUD's session and its clock come from: the live feed, or a replay."""

import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import ExitStack, suppress
from typing import TYPE_CHECKING, NamedTuple

from hud.base import error_log, paths
from hud.base.errors import HudError
from hud.base.liveness import is_alive
from hud.history.store import History
from hud.state.model import Session
from hud.ui import figures

if TYPE_CHECKING:
    from hud.history.replay import Replay
    from hud.services.past_jobs import PastJobs


class Awaited(NamedTuple):
    problem: str  # why it can't be read


class Source(ABC):
    is_live = True
    pid: int | None = None  # of the agent that this HUD stands beside
    database: str | None = None  # the path of its history, unless that is the user's
    project = ""  # what is shown until a session names its own
    problem = ""  # why no events arrive

    def now(self) -> float:
        return time.time()

    def banner(self) -> str:
        return ""

    def look_through_logs(self) -> None:  # noqa: B027
        """Have the sessions that no hook told of found, in the background."""

    def has_looked_through_logs(self) -> bool:
        return True

    def read_from_log(self, session: str) -> str:
        """Have its details read in the background. Returns how far that is, or what went wrong."""
        return ""

    def awaited(self) -> Awaited | None:
        """The session that would be shown if it had been read."""
        return None

    @abstractmethod
    def session(self, history: History) -> Session | None:
        """The session to show now."""

    @abstractmethod
    def start(self, on_change: Callable[[], object], on_gone: Callable[[], object]) -> None:
        """Both are called from other threads."""

    @abstractmethod
    def stop(self) -> None: ...


class Live(Source):
    """One session by its id, or else whichever is current in an agent's process, or else in this project.

    Where hooks have told of none in this project, it is the latest in the clients' own logs.
    """

    shows_the_past = True

    def __init__(self, session: str | None = None, pid: int | None = None) -> None:
        self.project, self.pid = paths.project_root("."), pid
        self.visiting: str | None = None  # a session that the user opened from the list
        self._pinned = session
        self._followed: str | None = None
        self._followed_since = 0.0
        self._past: PastJobs | None = None
        self._on_change: Callable[[], object] | None = None
        self._from_log: str | None = None  # the session to show, unless that is one which is followed
        self._stopping = threading.Event()
        self._thread: threading.Thread | None = None

    def banner(self) -> str:
        past = self._past
        if past and (news := past.news(self._from_log)):
            return news
        if self.visiting:
            return "Another session · esc goes back"
        if not (past and self._from_log) or self._pinned:
            return ""
        if past.has_hooks:
            return "Past session, from its log"
        return "Past session · for live ones: hud install"

    def look_through_logs(self) -> None:
        if past := self._past_jobs():
            past.scan()

    def has_looked_through_logs(self) -> bool:
        return self._past is not None and self._past.has_scanned

    def read_from_log(self, session: str) -> str:
        if past := self._past_jobs():
            past.read(session)
            return past.news(session)
        return ""

    def awaited(self) -> Awaited | None:
        if self._past is None or self._from_log is None:
            return None
        if self._past.is_at_work(self._from_log):
            return Awaited(problem="")
        return Awaited(self._past.problems.get(self._from_log, "It has been purged, or has expired."))

    def session(self, history: History) -> Session | None:
        if chosen := self.visiting or self._pinned:
            return self._read(history, chosen)
        followed = self._follow(history)
        if followed is None and self.shows_the_past and not self.pid and (past := self._past_jobs()):
            past.scan()
            if past.latest:
                return self._read(history, past.latest)
        self._from_log = None
        return followed

    def _read(self, history: History, id: str) -> Session | None:
        """None until all of its log has been read."""
        from hud.history import imported  # most HUDs show a recorded session

        self._from_log = id
        history.database.reopen_if_replaced()
        stored = imported.stored(history.database, id)
        if (stored is None or stored.has_ended) and (past := self._past_jobs()):
            past.read(id)
        if stored and stored.is_imported and stored.is_partly_read:
            return None
        return history.session(id)

    def _past_jobs(self) -> "PastJobs | None":
        """They are loaded when first wanted, and never before the first paint."""
        if self._past is None and self._on_change and not self._stopping.is_set():
            from hud.services.past_jobs import PastJobs

            self._past = self._past or PastJobs(self.project, self._on_change)
        return self._past

    def _follow(self, history: History) -> Session | None:
        latest = history.latest(pid=self.pid) if self.pid else history.latest(self.project)
        current = history.session(self._followed) if self._followed else None
        if latest in (None, self._followed) or (other := history.session(latest or "")) is None:
            return current
        if current and not self._takes_over(other, current):
            return current
        self._followed, self._followed_since = other.id, time.time()
        return other

    def _takes_over(self, other: Session, current: Session) -> bool:
        """Two agents at work in one project must not make the screen flip between them."""
        if other.ended and not current.ended:
            return False
        if self.pid or current.ended or other.started_at > max(self._followed_since - 1, current.started_at):
            return True
        at_rest = current.status not in ("working", "waiting")
        return bool(at_rest and other.turn and other.turn.started_at > current.status_since)

    def start(self, on_change: Callable[[], object], on_gone: Callable[[], object]) -> None:
        self._on_change = on_change
        self._thread = threading.Thread(target=self._run, args=(on_change, on_gone), name="live", daemon=True)
        self._thread.start()

    def stop(self) -> None:
        self._stopping.set()
        if self._past:
            self._past.stop()
        if self._thread:
            self._thread.join(timeout=3)

    def _run(self, on_change: Callable[[], object], on_gone: Callable[[], object]) -> None:
        def changed(problem: str) -> None:
            self.problem = problem
            on_change()

        with ExitStack() as afterwards:
            try:
                from hud.feed.live import LiveFeed  # the first paint need not wait for the decoders

                feed = LiveFeed(changed)
                feed.start()
                afterwards.callback(feed.stop)
            except Exception as error:
                changed(f"No events arrive until you restart hud: {error_log.explain('starting', error)}")
            while not self._stopping.wait(1 if self.pid else None):
                try:
                    if self._agent_is_gone():
                        on_gone()
                except Exception as error:
                    changed(error_log.explain("looking for the agent", error))

    def _agent_is_gone(self) -> bool:
        from hud.pane import agent_pane_is_gone

        assert self.pid
        with suppress(HudError, OSError):
            return not is_alive(self.pid) or agent_pane_is_gone(self.pid)
        return False


class Demo(Live):
    shows_the_past = False

    def banner(self) -> str:
        return super().banner() or "Demo · scripted model, real hooks · q quits"


class Replayed(Source):
    is_live = False
    STEP = 0.1

    def __init__(self, replay: "Replay") -> None:
        self.replay, self.database = replay, replay.history.database.path
        self._stopping = threading.Event()
        self._thread: threading.Thread | None = None

    def now(self) -> float:
        return self.replay.clock

    def banner(self) -> str:
        replay = self.replay
        state = "finished" if replay.finished else "paused" if replay.paused else f"{replay.speed:g}×"
        return f"Replay · {state} · {replay.progress:.0%} · {figures.moment(replay.clock)}"

    def session(self, history: History) -> Session | None:
        return history.session(self.replay.session_id)

    def start(self, on_change: Callable[[], object], on_gone: Callable[[], object]) -> None:
        self._thread = threading.Thread(target=self._play, args=(on_change,), name="replay", daemon=True)
        self._thread.start()

    def stop(self) -> None:
        self._stopping.set()
        if self._thread:
            self._thread.join()

    def _play(self, on_change: Callable[[], object]) -> None:
        before = time.monotonic()
        while not (self.replay.finished or self.problem or self._stopping.wait(self.STEP)):
            now, second = time.monotonic(), int(self.replay.clock)
            try:
                news = self.replay.advance(now - before)
            except Exception as error:
                self.problem = error_log.explain("replaying", error)
                news = True
            before = now
            if news or int(self.replay.clock) != second:
                on_change()
