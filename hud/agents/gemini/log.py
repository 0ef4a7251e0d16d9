"""Gemini CLI's local telemetry, which times every hook and has the approval mode. No more is kept."""

from collections.abc import Iterator

import msgspec

from hud import events
from hud.agents import decoding
from hud.agents.decoding import WORD, Count, Milliseconds, RecordReader, Source
from hud.agents.gemini import verdicts
from hud.agents.gemini.hook_io import HOOK_IO
from hud.base import lineage


class _Attributes(msgspec.Struct):
    hook_event_name: str
    hook_name: str
    duration_ms: Milliseconds
    timestamp: str | None = msgspec.field(default=None, name="event.timestamp")
    session: str = msgspec.field(default="", name="session.id")
    exit_code: Count | None = None
    error: str = ""
    stdout: str | None = None  # these two come only with prompt logging, which `payloads` turns on
    stderr: str | None = None


class _Record(msgspec.Struct):
    attributes: _Attributes


class _Mode(msgspec.Struct):
    timestamp: str | None = msgspec.field(default=None, name="event.timestamp")
    session: str = msgspec.field(default="", name="session.id")
    approval_mode: str = ""  # at the start
    to_mode: str = ""


class _ModeRecord(msgspec.Struct):
    attributes: _Mode


_DECODER = msgspec.json.Decoder(_Record)
_MODE_DECODER = msgspec.json.Decoder(_ModeRecord)
_ABOUT_MODE = (b'"gemini_cli.config"', b'"gemini_cli.plan.approval_mode_switch"')


class GeminiLog(RecordReader):
    separator = b"\n}\n"  # the records are pretty-printed, one after another

    def translate(self, raw: bytes, source: Source) -> Iterator[events.Event]:
        if b'"gemini_cli.hook_call"' in raw:
            call = decoding.validate(_DECODER, raw).attributes
            if not _is_of_another(call.session):
                yield _run(call)
        elif any(name in raw for name in _ABOUT_MODE):
            told = decoding.validate(_MODE_DECODER, raw).attributes
            mode = told.to_mode or told.approval_mode
            if mode and not _is_of_another(told.session):
                at = decoding.parse_timestamp(told.timestamp)
                yield events.FactsLearned(at=at, mode=mode[:WORD].replace("autoEdit", "auto_edit"))


def _is_of_another(session: str) -> bool:
    """A Gemini CLI that the agent starts inherits the log."""
    return lineage.runs_inside(session, HOOK_IO.name)


def _run(call: _Attributes) -> events.HookRan:
    stderr = call.stderr or call.error
    if call.stderr is None and call.exit_code == 2:
        stderr = (
            "blocked"  # Gemini takes a silent exit 2 for nothing, and the log doesn't say if it was silent
        )
    timed_out = "timed out" in call.error
    verdict = verdicts.read_reply(call.hook_event_name, call.exit_code, call.stdout or "", stderr, timed_out)
    if call.stdout is None:
        verdict = verdict._replace(injected="")
    at = decoding.parse_timestamp(call.timestamp)
    run = decoding.hook_run(at, call.hook_name, call.hook_event_name, "log", verdict)
    run.duration_ms = call.duration_ms
    run.exit_code = call.exit_code
    if call.stdout is not None:
        run.output_chars = len(call.stdout) + len(call.stderr or "")
        decoding.note_reply(run, verdict, call.stdout, call.stderr or "")
    return run
