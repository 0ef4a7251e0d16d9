"""Which event a client has just fired, as our capture hook wrote it to the spool."""

import os
from contextlib import closing

import msgspec

from hud import agents
from hud.agents import decoding
from hud.base import paths
from hud.events import ConfiguredHook
from hud.feed.senders import Senders
from hud.feed.spool import Entry, Spool


class _Payload(msgspec.Struct):
    session_id: str
    hook_event_name: str
    cwd: str = ""
    tool_name: str = ""
    tool_use_id: str = ""


class Firing(msgspec.Struct):
    at: float
    agent: str
    pid: int
    session: str
    cwd: str
    event: str
    tool: str
    call: str
    claimed: set[str] = set()  # the commands whose runs have been put down to it

    def may_start(self, hook: ConfiguredHook) -> bool:
        if hook.event != self.event:
            return False
        return not self.tool or agents.client(self.agent).rules.selects(hook.event, hook.matcher, self.tool)


def read(name: str) -> Firing | None:
    """None for a file that is unfinished or no client's. Raises FileNotFoundError if a HUD was quicker."""
    status = os.stat(paths.state("spool", name))
    if not status.st_size:
        return None
    with closing(Spool()) as spool:
        lot = next(spool.lots([Entry(status.st_mtime_ns, os.getpid(), name, status.st_size)], {}))
    for spooled in lot.events:
        agent = Senders().of(spooled)
        if agent is None or agent not in agents.NAMES:
            return None
        try:
            told = decoding.validate(_DECODER, spooled.payload)
        except (decoding.Malformed, RecursionError):
            return None
        return Firing(
            at=spooled.at,
            agent=agent,
            pid=spooled.pid,
            session=told.session_id,
            cwd=told.cwd,
            event=told.hook_event_name,
            tool=told.tool_name,
            call=told.tool_use_id,
        )
    return None


_DECODER = msgspec.json.Decoder(_Payload)
