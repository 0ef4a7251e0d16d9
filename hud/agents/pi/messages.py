"""What pi's messages mean, whether its extension or its session file tells of them."""

import re

from hud import events
from hud.agents import decoding
from hud.agents.decoding import PREVIEW, Context, text_of
from hud.agents.payload import table
from hud.agents.pi.hook_io import HOOK_IO
from hud.agents.pi.records import Entry, Message
from hud.agents.tools import Tools, ToolUse

TOOLS = Tools(
    HOOK_IO.tool_request,
    {
        "read": "Read",
        "bash": "Bash",
        "powershell": "Shell",
        "edit": "Edit",
        "write": "Write",
        "grep": "Grep",
        "find": "Find",
        "ls": "List",
        "codemode": "Script",
        "tool_search": "Tools",
    },
    "__",
)

_ABORTED = re.compile(r"(?:\A|\n)(?:Command|Operation|(?:This|The) operation was) aborted\.?\s*\Z")
_NEVER_RAN = re.compile(r'Tool .* not found|Validation failed for tool |Tool call ".*" was not executed')
_CLOSING_CHARS = 100
_OPENING_CHARS = 300


def tokens(entry: Entry, at: float, chosen_model: str = "") -> list[events.Event]:
    usage = entry.spent
    if usage is None:
        return []
    used = events.TokensUsed(
        at=at,
        key=entry.key,
        input=usage.whole_input,
        output=usage.output,
        model=entry.model_asked(chosen_model) or None,
        kinds=usage.kinds(),
    )
    if entry.message and entry.is_response:
        used.context = usage.whole_input
        used.partial = entry.message.is_cut_short
    return [used]


def turn_end(last: Message, at: float, context: Context) -> events.TurnEnded:
    """`last` is the model's latest response."""
    ended = events.TurnEnded(at=at, reply=decoding.reply(context, text_of(last.content)))
    if last.stop_reason == "aborted" or _ABORTED.match(last.error_message or ""):
        ended.outcome = "interrupted"
    elif last.stop_reason == "error":
        ended.outcome = "error"
        ended.message = decoding.redact_and_truncate(last.error_message or "", PREVIEW)
    return ended


def add_result(event: events.ToolFinished, use: ToolUse, result: Message, is_timed: bool = True) -> None:
    """`is_timed`: this version of pi gives a duration for every call that ran."""
    text = text_of(result.content)
    details = table(result.details)
    event.status = _status(result, text, is_timed)
    event.duration_ms = result.duration_ms
    event.output_chars = None if result.content is None else len(text)
    event.cut = table(details.get("truncation")).get("truncated") is True
    use.add_result(event, text, diff=text_of(details.get("patch")))


def _status(result: Message, text: str, is_timed: bool) -> events.CallStatus:
    if not result.is_error:
        return "ok"
    if _ABORTED.search(text[-_CLOSING_CHARS:]):
        return "interrupted"
    was_held_back = is_timed and result.duration_ms is None
    if was_held_back and not _NEVER_RAN.match(text[:_OPENING_CHARS]):
        return "denied"  # by an extension, in words of its own
    return "failed"
