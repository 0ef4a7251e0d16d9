"""Claude Code's debug log, which times every hook and dates each call. Nothing else in it is kept."""

import re
from collections.abc import Iterator

from hud import events
from hud.agents import decoding
from hud.agents.claude import rules
from hud.agents.decoding import Source

SEPARATOR = b"\n"

_RUN = re.compile(
    r"(?P<at>\S+) \[\w+\] Hooks: (?P<event>\w+)\S* \[(?P<command>.*)\] "
    r"(?:finished with status (?P<status>\d{1,3})|timed out after \d+ms) \((?P<ms>\d{1,9})ms\)"
)
_DISPATCH = re.compile(rb"(\S+) \[\w+\] \[Stall\] tool_dispatch_start tool=\S+ toolUseId=([\w-]{1,200})")


def translate(raw: bytes, source: Source) -> Iterator[events.Event]:
    if b"] Hooks: " in raw and (line := _RUN.match(raw.decode(errors="replace"))):
        status = int(line["status"]) if line["status"] else None
        reading = rules.read_reply(line["event"], status, "", "", timed_out=status is None)
        reading = reading._replace(injected="", error="")  # the log has no output
        run = decoding.hook_run(decoding.moment(line["at"]), line["command"], line["event"], "log", reading)
        run.duration_ms, run.exit_code = float(line["ms"]), status
        yield run
    elif dispatch := _DISPATCH.match(raw):
        at = decoding.moment(dispatch[1].decode(errors="replace"))
        yield events.ToolApproved(at=at, call=dispatch[2].decode())
