"""The debug log, which times every hook and dates each call. Nothing else in it is kept."""

import re
from collections.abc import Iterator

import msgspec

from hud import events
from hud.agents import decoding
from hud.agents.claude_style.verdicts import read_reply
from hud.agents.decoding import RecordReader, Source

_LINE = re.compile(r'(?P<at>\S+) \[\w+\] (?P<message>"?Hooks: .*)')
_RUN = re.compile(
    r"Hooks: (?P<event>\w+)\S* \[(?P<command>.*)\] (?:\(plugin [^()]*\) )?"
    r"(?:finished with status (?P<status>\d{1,3})|timed out after \d+ms) \((?P<ms>\d{1,9})ms\)",
    re.DOTALL,
)
_DISPATCH = re.compile(
    rb"(?P<at>\S+) \[\w+\] \[Stall\] tool_dispatch_start tool=\S+ toolUseId=(?P<call>[\w-]{1,200})"
)
_STRING = msgspec.json.Decoder(str)


class ClaudeStyleLog(RecordReader):
    separator = b"\n"

    def translate(self, raw: bytes, source: Source) -> Iterator[events.Event]:
        if b"Hooks: " in raw and (line := _LINE.match(raw.decode(errors="replace"))):
            if run := _RUN.match(_unquoted(line["message"])):
                yield _run(line["at"], run)
        elif dispatch := _DISPATCH.match(raw):
            at = decoding.parse_timestamp(dispatch["at"].decode(errors="replace"))
            yield events.ToolApproved(at=at, call=dispatch["call"].decode())


def _unquoted(message: str) -> str:
    """One of several lines is written as a JSON string."""
    if not message.startswith('"'):
        return message
    return decoding.validate(_STRING, message.encode())


def _run(at: str, line: re.Match[str]) -> events.HookRan:
    exit_code = int(line["status"]) if line["status"] else None
    verdict = read_reply(line["event"], exit_code, "", "", timed_out=exit_code is None)
    verdict = verdict._replace(injected="", error="")  # the log has no output
    run = decoding.hook_run(decoding.parse_timestamp(at), line["command"], line["event"], "log", verdict)
    run.duration_ms = float(line["ms"])
    run.exit_code = exit_code
    return run
