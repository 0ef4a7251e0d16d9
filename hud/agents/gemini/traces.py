"""What hooks leave in Gemini CLI's transcript. Only an interactive session records its warnings."""

import re
from collections.abc import Iterator
from typing import Any

from hud.agents import decoding
from hud.agents.gemini import verdicts
from hud.events import Event, HookRan
from hud.hookconfig import replies
from hud.hookconfig.replies import HookVerdict

_OPENING, _CLOSING = "<hook_context>", "</hook_context>"
_OMITTED = re.compile(r"\n*\.\.\. \[([\d,]{1,12}) characters omitted\] \.\.\.\n*")
_FAILED = re.compile(r"Hook\(s\) \[(.*)\] failed for event (\w+)\.", re.DOTALL)
_NOT_STARTED = re.compile(
    r"(?:\S*/)?(?:bash|env): .*: "
    r"(?:No such file or directory|(?:command|required file) not found|Permission denied)"
)
_CALL_REFUSED = "Tool execution blocked: "
AGENT_REFUSED = "Agent execution blocked: "  # at the prompt or at the stop


def in_result(call: str, text: str, failed: bool, at: float) -> Iterator[Event]:
    for run in _runs_in_result(call, text, failed, at):
        run.in_result = True
        yield run


def _runs_in_result(call: str, text: str, failed: bool, at: float) -> Iterator[HookRan]:
    if text.startswith(_CALL_REFUSED):
        yield _refusal("BeforeTool", text.removeprefix(_CALL_REFUSED), at, call)
    elif failed:  # a refusal after the tool reads like the tool's own error; the reducer tells them apart
        yield _refusal("AfterTool", text, at, call)
    else:
        yield from _added_text(text, "AfterTool", at, call)


def in_message(kind: str, content: Any, at: float) -> Iterator[Event]:
    if kind == "user":
        yield from _added_text(decoding.text_of(content), "", at, "")
    elif kind == "warning" and isinstance(content, str):
        if content.startswith(AGENT_REFUSED):
            yield _refusal("", content.removeprefix(AGENT_REFUSED), at, "")
        elif failed := _FAILED.match(content):  # it says the same of a hook that exits 2 on purpose
            yield decoding.hook_run(at, failed[1], failed[2], "transcript", HookVerdict("failed"))
    elif kind == "info" and isinstance(content, str) and _is_voided(content):
        yield decoding.unsigned_run(at, "", HookVerdict("ok", voided=True))


def _is_voided(shown: str) -> bool:
    """Output that is not JSON is shown to the user as it is."""
    return replies.json_object(shown) is None and replies.buries_json(shown)


def _refusal(event: str, reason: str, at: float, call: str) -> HookRan:
    exit_code = 127 if _NOT_STARTED.fullmatch(reason.strip()) else 2  # unrecorded, but the words tell
    verdict = verdicts.read_reply(event or "AfterAgent", exit_code, "", reason.strip() or "refused")
    if verdict.outcome != "cannot_start":  # a reason in JSON is not a reply
        verdict = HookVerdict("blocked", reason)
    return decoding.unsigned_run(at, event, verdict, call)


def _added_text(text: str, event: str, at: float, call: str) -> Iterator[HookRan]:
    if not text.endswith(_CLOSING):
        return
    _, opened, added = text.removesuffix(_CLOSING).rpartition(_OPENING)
    omitted = _OMITTED.search(added) if text.startswith("Output too large.") else None
    if not (opened or omitted):
        return
    run = decoding.unsigned_run(at, event, HookVerdict("ok", added, cut=bool(omitted)), call)
    if omitted and opened:
        run.delivered_chars = len(added) - len(omitted[0])
        run.injected_chars = run.delivered_chars + int(omitted[1].replace(",", "") or 0)
    elif omitted:  # with its start cut away too, nothing tells how much of the rest was the hook's
        run.delivered_chars = len(added) - omitted.end()
        run.injected_chars = run.delivered_chars
        run.size_estimated = True
    yield run
