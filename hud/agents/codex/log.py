"""Codex's text log, which times every command hook. It gives a hook's number, and no command or exit code."""

import re
from collections.abc import Iterator

from hud import events
from hud.agents import decoding
from hud.agents.decoding import RecordReader, Source

FILE_NAME = "codex-tui.log"
FILTER = "codex_hooks=trace"  # as RUST_LOG: nothing but these spans, so no prompts

_CLOSED = re.compile(
    r"(?P<at>\S+) .*?codex\.hooks\.command\{(?P<fields>[^}]*)\}.* close "
    r"time\.busy=(?P<busy>\S+) time\.idle=(?P<idle>\S+)"
)
_FIELD = re.compile(r'hook\.(\w+)="?(\w{1,40})')
_TIME = re.compile(r"(\d{1,9}(?:\.\d+)?)(ns|µs|ms|s)")
_UNIT_MS = {"ns": 1e-6, "µs": 1e-3, "ms": 1.0, "s": 1000.0}
_OUTCOMES: dict[str, events.HookOutcome] = {"timeout": "timed_out", "spawn_error": "cannot_start"}
_FOR_ONE_LAUNCH = "session_flags"  # those stand in no file


class CodexLog(RecordReader):
    separator = b"\n"

    def translate(self, raw: bytes, source: Source) -> Iterator[events.Event]:
        line = _CLOSED.match(raw.decode(errors="replace"))
        if line is None:
            return
        fields = dict(_FIELD.findall(line["fields"]))
        place = fields.get("display_order", "")
        if not re.fullmatch("[0-9]{1,9}", place) or fields.get("source") == _FOR_ONE_LAUNCH:
            return
        if "command_outcome" not in fields:  # it was cancelled
            return
        yield events.HookRan(
            at=decoding.parse_timestamp(line["at"]),
            event=fields.get("event_name", ""),
            source="log",
            place=int(place),
            duration_ms=round(_ms(line["busy"]) + _ms(line["idle"]), 1),
            outcome=_OUTCOMES.get(fields["command_outcome"], "unknown"),
            background=fields.get("execution_mode") == "async",
        )


def _ms(written: str) -> float:
    time = _TIME.fullmatch(written)
    if time is None:
        raise decoding.Malformed("not a time")
    return float(time[1]) * _UNIT_MS[time[2]]
