"""What hooks leave in Copilot CLI's transcript: one record for an event, with its last failure."""

import re
from collections.abc import Iterator

from hud import events
from hud.agents import decoding
from hud.agents.copilot import verdicts
from hud.agents.copilot.rules import CAMEL_CASE_EVENTS
from hud.agents.payload import Payload, table, text
from hud.hookconfig import replies
from hud.hookconfig.replies import HookVerdict

_TIMED_OUT = re.compile(r"\w+: Hook command timed out after [\d.]+ seconds: (?P<command>.*)", re.DOTALL)
_FAILED = re.compile(
    r"\w+: Hook command failed with code (?P<code>\d{1,3})(?:\nStderr: (?P<stderr>.*))?", re.S
)
_REFUSED = "Denied by preToolUse hook: "
_AWAITED = ("SessionStart", "UserPromptSubmit", "PreToolUse", "Stop")


def in_hook_end(data: Payload, at: float, subagent: str) -> Iterator[events.Event]:
    event = CAMEL_CASE_EVENTS.get(text(data, "hookType"))
    if event is None:
        return
    output = table(data.get("output"))
    if error := text(table(data.get("error")), "message"):
        failure = _failure(event, error, at)
        if event == "PreToolUse":
            failure.call = next(iter(output), "")  # the one that was refused for it
        yield from decoding.in_transcript_of(subagent, [failure])
    elif verdict := _verdict(event, output):
        yield from decoding.in_transcript_of(subagent, [decoding.unsigned_run(at, event, verdict)])
    if subagent or event not in _AWAITED:
        return
    yield events.HooksPassed(at=at, event=event)
    if event == "Stop" and output.get("decision") == "block":
        yield events.PromptSubmitted(at=at, key=events.RETRY, by_machine=True, from_transcript=True)


def _failure(event: str, error: str, at: float) -> events.HookRan:
    if timed_out := _TIMED_OUT.match(error):
        return decoding.hook_run(at, timed_out["command"], event, "transcript", replies.TIMED_OUT)
    failed = _FAILED.match(error)
    if failed is None:
        return decoding.unsigned_run(at, event, HookVerdict("failed", error=error))
    exit_code = int(failed["code"])
    run = decoding.unsigned_run(at, event, verdicts.read_reply(event, exit_code, "", failed["stderr"] or ""))
    run.exit_code = exit_code
    return run


def _verdict(event: str, output: Payload) -> HookVerdict | None:
    """Of the hooks' replies, merged. Before a tool, it has a refusal for each call that got one."""
    if output.get("decision") == "block":
        return HookVerdict("blocked", text(output, "reason"))
    if added := text(output, "additionalContext"):
        return HookVerdict("ok", added)
    if event == "PreToolUse" and (refusal := text(output, *output)).startswith(_REFUSED):
        return HookVerdict("blocked", refusal.removeprefix(_REFUSED))
    return None
