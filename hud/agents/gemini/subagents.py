"""How a subagent of Gemini CLI ended, and what it said."""

import json
import re
from contextlib import suppress
from typing import Any

from hud.events import CallStatus

LAST_CALL = "complete_task"

_RESULT = re.compile(
    r"Subagent '[^\n]{0,200}?' (?:finished\.\s+Termination Reason: (\w+)\s+Result:\n|failed)"
)
_ABORTED = ". Error: exception AbortError"
_MAIN_FIELDS = ("result", "report", "response", "answer", "SummaryOfFindings")


def status(result: str) -> CallStatus:
    """To the client, the call is a success even if its subagent crashed or ran out of time."""
    ending = _RESULT.match(result)
    if ending is None or ending[1] == "GOAL":
        return "ok"
    if result.startswith(_ABORTED, ending.end()):
        return "interrupted"
    return "failed"


def last_words(result: str) -> str:
    ending = _RESULT.match(result)
    if not (ending and ending[1]):
        return ""
    text = result[ending.end() :].partition("<hook_context>")[0]
    with suppress(ValueError, RecursionError):
        return submitted(json.loads(text))
    return text


def submitted(output: Any) -> str:
    """The words in what it handed to its last call."""
    if isinstance(output, str):
        return output
    if isinstance(output, dict):
        for field in _MAIN_FIELDS:
            if field in output:
                return submitted(output[field])
    return json.dumps(output, ensure_ascii=False)
