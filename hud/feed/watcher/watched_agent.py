"""One process of a client: its sessions' hooks, its latest events, and the children that run those hooks."""

import os
from collections import deque
from collections.abc import Iterator

import msgspec

from hud import agents
from hud.base import spool
from hud.events import ConfiguredHook, HookRan
from hud.feed.watcher import origins, proc, recognition, runs
from hud.feed.watcher.firings import Firing
from hud.feed.watcher.origins import Candidate, Origin
from hud.feed.watcher.recognition import Signature
from hud.history.store import History

# Seconds after an event at which to look for its hooks, until all are found. They are started one by one.
AFTER_EVENT = (0, 0.008, 0.02, 0.045, 0.09, 0.18, 0.4)
AFTER_SIGN = (0, 0.02)  # after a hook's script was opened, or the hook before it in a sequence has ended
_SETTLED_AFTER = 1  # seconds of a child's life after which it won't turn into a hook
_HELD = 1  # seconds for which a run may wait for its event, or for its siblings to be reported with it
_KEPT_FIRINGS = 64
_KEPT_SESSIONS = 16  # Codex's daemon has many at once


class Child(msgspec.Struct):
    pid: int
    pidfd: int
    born: float
    candidates: list[Candidate]
    ended: float = 0
    exit_code: int | None = None
    was_awaited: bool = False


class _Session(msgspec.Struct):
    folder: str
    signatures: list[Signature]
    is_stale: bool = False


class WatchedAgent:
    def __init__(self, name: str, pid: int) -> None:
        self.name = name
        self.pid = pid
        self.running: dict[int, Child] = {}
        self._client = agents.client(name)
        self._sessions: dict[str, _Session] = {}  # the latest last
        self._firings = deque[Firing](maxlen=_KEPT_FIRINGS)
        self._awaited: list[ConfiguredHook] = []  # those that the latest events should start
        self._looks: list[float] = []
        self._is_curious = False  # the next look is taken even if no hook is awaited
        self._settled: set[int] = set()  # children that are no hooks, or have been reported
        self._ended: list[Child] = []

    @property
    def scripts(self) -> set[str]:
        known = (each for session in self._sessions.values() for each in session.signatures)
        return {script for each in known for script in each.scripts}

    @property
    def next_due(self) -> float | None:
        return min([*self._looks, *(child.ended + _HELD for child in self._ended)], default=None)

    def note_firing(self, firing: Firing, now: float) -> bool:
        """Returns whether its session is new."""
        known = self._sessions.pop(firing.session, None)
        session = known or self._new_session(firing)
        self._sessions[firing.session] = session
        if len(self._sessions) > _KEPT_SESSIONS:
            del self._sessions[next(iter(self._sessions))]
        if known and firing.event == self._client.events.prompt:
            session.is_stale = True
        self._firings.append(firing)
        if not self._looks:
            self._awaited = []
        self._awaited += [each.hook for each in session.signatures if firing.may_start(each.hook)]
        for child in (*self.running.values(), *self._ended):  # found by their scripts, ahead of our own hook
            if not child.was_awaited and now - child.born < origins.MAYBE_TOGETHER:
                self._stop_awaiting(child)
        if self._awaited:
            self._plan(AFTER_EVENT, now)
        return known is None

    def note_opening(self, script: str, now: float) -> None:
        """A script is opened twice: by the kernel, and by its interpreter."""
        running = (each for child in self.running.values() for each in child.candidates)
        if not any(script in each.scripts for each in running):
            self.note_sign(now)

    def note_sign(self, now: float) -> None:
        """Something suggests that a hook has started."""
        self._is_curious = True
        self._plan(AFTER_SIGN, now)

    def note_end(self, child: Child, now: float) -> None:
        child.ended = now
        child.exit_code = proc.exit_code(child.pid, child.pidfd)
        os.close(child.pidfd)
        del self.running[child.pid]
        self._settled.add(child.pid)
        self._ended.append(child)
        if self._awaited and not self.running:
            self._plan(AFTER_SIGN, now)

    def look(self, now: float) -> list[Child]:
        """The hooks that have started since the last look, if one is due."""
        if not self._looks or self._looks[0] > now:
            return []
        self._looks = [moment for moment in self._looks if moment > now]
        found = list(self._new_children(now))
        for child in found:
            self.running[child.pid] = child
            self._stop_awaiting(child)
        if found:
            self._is_curious = False
        if not self._awaited and not self._is_curious:
            self._looks = []
        self._is_curious = self._is_curious and bool(self._looks)
        return found

    def report(self, now: float, is_last_chance: bool = False) -> None:
        """An event's hooks go in one report, as each report costs every HUD a reading."""
        if not self._ended:
            return
        is_due = is_last_chance or now >= self._ended[0].ended + _HELD
        if not is_due and (self._is_waited_for() or not all(map(self._has_sure_event, self._ended))):
            return
        by_session: dict[str, list[HookRan]] = {}
        for child in self._ended:
            origin = self._origin(child)
            if origin and (run := self._run_of(child, origin)):
                by_session.setdefault(origin.candidate.session, []).append(run)
        self._ended = []
        for session, told in by_session.items():
            payload = {"session_id": session, "agent": self.name, "events": told}
            spool.send(spool.OWN_EVENTS, msgspec.json.encode(payload))

    def refresh(self) -> bool:
        """Read the settings again after a prompt, once that can't delay a measurement."""
        stale = [session for session in self._sessions.values() if session.is_stale]
        if not stale or self._looks or self._is_waited_for():
            return False
        for session in stale:
            session.signatures = recognition.signatures(self.name, session.folder, session.signatures)
            session.is_stale = False
        return True

    def _new_session(self, firing: Firing) -> _Session:
        folder = firing.cwd
        if self._client.sampler.follows_cd and firing.event != self._client.events.session_start:
            with History() as history:
                stored = history.session(firing.session)
            folder = (stored and stored.attribution.folder) or folder
        return _Session(folder, recognition.signatures(self.name, folder))

    def _plan(self, delays: tuple[float, ...], now: float) -> None:
        later = [moment for moment in self._looks if moment > now + delays[-1]]
        self._looks = [*(now + delay for delay in delays), *later]

    def _stop_awaiting(self, child: Child) -> None:
        for candidate in child.candidates:
            if candidate.hook in self._awaited:
                self._awaited.remove(candidate.hook)
                child.was_awaited = True
                return

    def _new_children(self, now: float) -> Iterator[Child]:
        present = set()
        for pid in proc.children(self.pid):
            present.add(pid)
            if pid not in self._settled and pid not in self.running and (child := self._if_hook(pid, now)):
                yield child
        self._settled &= present

    def _if_hook(self, pid: int, now: float) -> Child | None:
        """The arguments of a child go no further than this."""
        pidfd = proc.open_pidfd(pid)  # first, as it keeps the exit code of one that ends meanwhile
        if pidfd is None:
            return None
        arguments = proc.arguments(pid)
        born = proc.born(pid)
        candidates = []
        for id, session in reversed(self._sessions.items()):
            fitting = recognition.recognise(session.signatures, arguments)
            candidates += [Candidate(id, each.hook, each.scripts) for each in fitting]
        if born and candidates and not self._is_command_of_agent(pid):
            return Child(pid, pidfd, born, candidates)
        os.close(pidfd)
        if born and now - born > _SETTLED_AFTER:
            self._settled.add(pid)
        return None

    def _is_command_of_agent(self, pid: int) -> bool:
        """The agent may run the very command that a hook does. Where that looks alike, variables mark it."""
        if not self._client.traits.call_variable:
            return False
        marks = (self._client.traits.call_variable, *self._client.hook_io.session_variables)
        return not proc.variables(pid, marks) <= proc.variables(self.pid, marks)

    def _is_waited_for(self) -> bool:
        return any(not child.candidates[0].hook.background for child in self.running.values())

    def _has_sure_event(self, child: Child) -> bool:
        origin = self._origin(child)
        return origin is not None and origin.is_sure

    def _origin(self, child: Child) -> Origin | None:
        captured = self._client.setup.captured_events
        return origins.find(child.candidates, proc.date_of(child.born), self._firings, captured)

    def _run_of(self, child: Child, origin: Origin) -> HookRan | None:
        hook = origin.candidate.hook
        ms = max(child.ended - child.born, 0) * 1000
        run = runs.run_of(self.name, hook, proc.date_of(child.ended), ms, child.exit_code)
        if origin.firing:
            origin.firing.claimed.add(hook.command)
            if run and hook.event in self._client.events.tool_events:
                run.call = origin.firing.call
        return run
