"""OpenCode's tool calls and their results, which its plugin and its database tell alike."""

from collections.abc import Iterator

from hud import events
from hud.agents import tools
from hud.agents.decoding import text_of
from hud.agents.opencode.hook_io import HOOK_IO
from hud.agents.opencode.records import ToolState
from hud.agents.tools import Tools, ToolUse

_LABELS = {
    "bash": "Bash",
    "read": "Read",
    "write": "Write",
    "edit": "Edit",
    "apply_patch": "Patch",
    "grep": "Grep",
    "glob": "Glob",
    "task": "Agent",
    "todowrite": "Todo",
    "webfetch": "Fetch",
    "websearch": "Search",
    "question": "Ask",
    "skill": "Skill",
}
TOOLS = Tools(HOOK_IO.tool_request, _LABELS, mcp_separator="_")

# How an error begins. The first two end the turn.
REFUSALS = ("The user rejected permission to use this specific tool call.", "The user dismissed")
_DENIALS = (*REFUSALS, "The user rejected permission", "The user has specified a rule", "hud guard [")
_ABORTS = ("Tool execution aborted", "Cancelled", "Task cancelled")
_ABORTED_COMMAND = "<shell_metadata>\nUser aborted the command"


def fill(event: events.ToolFinished, use: ToolUse, state: ToolState) -> None:
    metadata = state.metadata or {}
    text = state.error or state.output
    event.status = _status(use, state)
    event.output_chars = len(text)
    event.cut = metadata.get("truncated") is True and "outputPath" in metadata
    if use.request.kind == "agent":
        event.spawned = text_of(metadata.get("sessionId"))
        if metadata.get("background") is True and event.status == "ok":
            event.task = event.spawned
    if use.request.kind == "write" and event.status == "ok":
        use.add_result(event, diff=_diff(use, state))
    else:
        use.add_result(event, text)


def effects(use: ToolUse, event: events.ToolFinished) -> Iterator[events.Event]:
    if use.request.name == "todowrite" and event.status == "ok" and not event.subagent:
        yield tools.task_list(event.at, use.fields.get("todos"))


def _status(use: ToolUse, state: ToolState) -> events.CallStatus:
    if state.status == "error":
        if state.failed_with(_DENIALS):
            return "denied"
        return "interrupted" if state.failed_with(_ABORTS) else "failed"
    if state.status != "completed":
        return "unknown"
    if use.request.name == "invalid":  # it stands in for a tool that doesn't exist
        return "failed"
    exit_code = (state.metadata or {}).get("exit", 0)
    if use.request.kind != "shell" or exit_code == 0:
        return "ok"
    return "interrupted" if exit_code is None and _ABORTED_COMMAND in state.output else "failed"


def _diff(use: ToolUse, state: ToolState) -> str:
    """Only the hunks. What a write replaced is not told."""
    metadata = state.metadata or {}
    if metadata.get("exists") is False:
        return "\n".join(f"+{line}" for line in "".join(use.request.written).splitlines())
    hunks = []
    for file in f"\n{text_of(metadata.get('diff'))}".split("\nIndex: "):
        _, mark, rest = file.partition("\n@@")
        if mark:
            hunks.append(f"@@{rest}".rstrip("\n"))
    return "\n".join(hunks)
