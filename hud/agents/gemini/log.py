"""Gemini CLI's local telemetry, which times every hook. Nothing else in it is kept."""

from collections.abc import Iterator

import msgspec

from hud import events
from hud.agents import decoding
from hud.agents.decoding import Count, Milliseconds, Source
from hud.agents.gemini import rules

SEPARATOR = b"\n}\n"  # the records are pretty-printed, one after another


class _Attributes(msgspec.Struct):
    hook_event_name: str
    hook_name: str
    duration_ms: Milliseconds
    timestamp: str | None = msgspec.field(default=None, name="event.timestamp")
    exit_code: Count | None = None
    error: str = ""
    stdout: str | None = None  # these two come only with prompt logging, which `hud run` turns off
    stderr: str | None = None


class _Record(msgspec.Struct):
    attributes: _Attributes


_DECODER = msgspec.json.Decoder(_Record)


def translate(raw: bytes, source: Source) -> Iterator[events.Event]:
    if b'"gemini_cli.hook_call"' not in raw:
        return
    call = decoding.validate(_DECODER, raw).attributes
    # Gemini takes a silent exit 2 for nothing, and the log doesn't say whether it was silent.
    stderr = "blocked" if call.stderr is None and call.exit_code == 2 else call.stderr or call.error
    reading = rules.read_reply(
        call.hook_event_name, call.exit_code, call.stdout or "", stderr, timed_out="timed out" in call.error
    )
    if call.stdout is None:
        reading = reading._replace(injected="")
    run = decoding.hook_run(
        decoding.moment(call.timestamp), call.hook_name, call.hook_event_name, "log", reading
    )
    run.duration_ms, run.exit_code = call.duration_ms, call.exit_code
    if call.stdout is not None:
        run.output_chars = len(call.stdout) + len(call.stderr or "")
    yield run
