"""Sleeps until our capture hook writes, a hook's script is opened, or a hook's process ends."""

import os
import selectors
from collections import deque
from contextlib import suppress
from typing import NamedTuple

from hud import agents
from hud.base import paths
from hud.base.liveness import is_alive
from hud.feed.watcher import firings, inotify, proc
from hud.feed.watcher.firings import Firing
from hud.feed.watcher.watched_agent import WatchedAgent

_KEPT_NAMES = 64


class _ScriptUse(NamedTuple):
    agent: WatchedAgent
    script: str


class Watcher:
    def __init__(self) -> None:
        self._agents: dict[int, WatchedAgent] = {}
        self._by_script: dict[int, list[_ScriptUse]] = {}  # by watch
        self._read = deque[str](maxlen=_KEPT_NAMES)  # each spool file is told of more than once
        self._selector = selectors.DefaultSelector()
        for name in agents.NAMES:  # what loads on first use would delay the first look
            client = agents.client(name)
            _ = (client.settings, client.sampler, client.setup)
        self._files = inotify.Inotify()
        self._spool = self._files.add(paths.state("spool"), inotify.WRITTEN)

    def run(self, until_closed: int) -> None:
        self._selector.register(until_closed, selectors.EVENT_READ)
        self._selector.register(self._files.descriptor, selectors.EVENT_READ)
        while True:
            ready = {key.fd: key for key, _ in self._selector.select(self._time_to_sleep())}
            now = proc.now()
            for key in ready.values():
                if key.data:
                    agent, child = key.data
                    self._selector.unregister(key.fd)
                    agent.note_end(child, now)
            if until_closed in ready:
                break
            if self._files.descriptor in ready:
                self._read_file_events(now)
            self._do_what_is_due(now)
        for agent in self._agents.values():
            agent.report(now, is_last_chance=True)

    def _time_to_sleep(self) -> float | None:
        due = min(filter(None, (agent.next_due for agent in self._agents.values())), default=None)
        return None if due is None else max(due - proc.now(), 0)

    def _do_what_is_due(self, now: float) -> None:
        for agent in self._agents.values():
            for child in agent.look(now):
                self._selector.register(child.pidfd, selectors.EVENT_READ, (agent, child))
        for agent in list(self._agents.values()):
            agent.report(now)
            if agent.refresh():
                self._watch_scripts()

    def _read_file_events(self, now: float) -> None:
        for event in self._files.read():
            if event.watch == self._spool:
                self._read_spooled(event.name, now)
            for use in self._by_script.get(event.watch, ()):
                use.agent.note_opening(use.script, now)

    def _read_spooled(self, name: str, now: float) -> None:
        if name in self._read or name.startswith(f"{os.getpid()}."):
            return
        try:
            firing = firings.read(name)
        except FileNotFoundError:  # it may have been anyone's
            for agent in self._agents.values():
                agent.note_sign(now)
            return
        if firing:
            self._read.append(name)
            self._note(firing, now)

    def _note(self, firing: Firing, now: float) -> None:
        agent = self._agents.get(firing.pid)
        if agent is None or agent.name != firing.agent:
            self._forget_the_dead()
            agent = WatchedAgent(firing.agent, firing.pid)
            self._agents[firing.pid] = agent
        if agent.note_firing(firing, now):
            self._watch_scripts()

    def _forget_the_dead(self) -> None:
        for pid, agent in list(self._agents.items()):
            if not (agent.running or agent.next_due or is_alive(pid)):
                del self._agents[pid]

    def _watch_scripts(self) -> None:
        """A script tells of its start sooner than our hook can, and also on events that we don't capture."""
        watched: dict[int, list[_ScriptUse]] = {}
        for agent in self._agents.values():
            for script in filter(os.path.isfile, agent.scripts):
                with suppress(OSError):  # it is gone, or the system has no watch left to give
                    watch = self._files.add(script, inotify.OPENED)
                    watched.setdefault(watch, []).append(_ScriptUse(agent, script))
        for watch in self._by_script.keys() - watched.keys():
            self._files.remove(watch)
        self._by_script = watched
