"""Gemini CLI's background commands. It knows each by its process id, and mostly tells of no end."""

import re

from hud import events
from hud.agents.process_tasks import task_of

_LAUNCHED = re.compile(
    r"(?:<untrusted_context[^>\n]*>\n)?"
    r"Command (?:moved to background \(PID: |is running in background\. PID: )(\d{1,10})"
)
_REPORTED = re.compile(
    r"<output>\s*\[Background command completed (successfully|with error)[^\n]{0,2000}?"
    r"/background-(\d{1,10})\.log\]"
)
_LISTED = re.compile(r"^- \[PID (\d{1,10})\] (RUNNING|EXITED): `", re.MULTILINE)
_HOW_IT_ENDED = re.compile(r"`(?: \(Exit Code: (-?\d{1,10})\))?(?: \(Signal: (\w+)\))?\s*\Z")


def launched(result: str) -> str:
    """The actor that a shell call has left running, if it has."""
    found = _LAUNCHED.match(result)
    return task_of(int(found[1])) if found else ""


def in_report(at: float, text: str) -> list[events.WorkEnded]:
    """It says "successfully" whatever the exit code, and "with error" of one that could not run."""
    ended = []
    for verdict, pid in _REPORTED.findall(text):
        status: events.CallStatus = "failed" if verdict == "with error" else "unknown"
        ended.append(events.WorkEnded(at=at, id=task_of(int(pid)), status=status))
    return ended


def in_list(at: float, text: str) -> list[events.WorkEnded]:
    """The only word of an exit code. No event is `from_transcript`: the end came some time before."""
    _, *pieces = _LISTED.split(text.partition("<hook_context>")[0])
    ended = []
    for pid, state, rest in zip(pieces[::3], pieces[1::3], pieces[2::3], strict=True):
        if state == "EXITED":
            ended.append(_listed_end(at, int(pid), rest))
    return ended


def _listed_end(at: float, pid: int, rest: str) -> events.WorkEnded:
    end = events.WorkEnded(at=at, id=task_of(pid))
    how = _HOW_IT_ENDED.search(rest)
    if how and how[2]:
        end.status = "interrupted"
    elif how and how[1]:
        end.exit_code = int(how[1])
        end.status = "failed" if end.exit_code else "ok"
    return end
