"""Copilot CLI's calls in words, and what their results say. Hooks and transcripts have the same text."""

import re

from hud import events
from hud.agents.copilot.hook_io import HOOK_IO, patch_in
from hud.agents.payload import table, text, texts
from hud.agents.tools import Tools, ToolUse
from hud.agents.withholding import Site

# The client's own line closes a result, but for what a hook adds. The same words in the output mean nothing.
_HOOKS_TEXT = re.compile(r'\n\nTool "[^"\n]*" succeeded\. Additional guidance from postToolUse hooks:\n')
_EXIT = re.compile(r"<shellId: (?P<shell>[^\s>]+) completed with exit code (?P<code>-?\d{1,9})>\s*\Z")
_RUNS_ON = re.compile(
    r"<command (?:started in (?:detached )?background with shellId: (?P<started>[^\s>]+)"
    r"|with shellId: (?P<moved>\S+) (?:moved to background|is still running))[^<]*>\s*\Z"
)
_STOPPED = re.compile(r"<command with id: (?P<shell>\S+) stopped>")
_AGENT_RUNS_ON = re.compile(r"Agent started in background with agent_id: ([\w-]+)")
_CLOSING_CHARS = 1000

_TOOLS = Tools(
    HOOK_IO.tool_request,
    {
        "WebFetch": "Fetch",
        "WebSearch": "Search",
        "AskUserQuestion": "Ask",
        "TodoWrite": "Todo",
        "read_bash": "Output",
        "stop_bash": "Stop",
        "list_bash": "Jobs",
        "read_agent": "Report",
        "write_agent": "Message",
        "list_agents": "Agents",
        "skill": "Skill",
        "sql": "SQL",
        "session_store_sql": "SQL",
        "fetch_copilot_cli_documentation": "Docs",
        "exit_plan_mode": "Plan",
        "task_complete": "Done",
    },
    "-",
)


def tool_use(name: str, tool_input: object, site: Site) -> ToolUse:
    """`name` is the one that hooks get."""
    fields = dict(table(tool_input))
    if isinstance(tool_input, str):
        fields = {"patch": tool_input}
    elif name in ("Grep", "Glob") and len(texts(fields, "paths")) == 1:
        fields["path"] = text(fields, "paths")
        del fields["paths"]
    elif name == "AskUserQuestion":
        fields = {"question": text(fields, "message", "question")}
    return _TOOLS.use(name, fields, site)


def fill(event: events.ToolFinished, use: ToolUse, result: str, diff: str = "") -> None:
    """For a call that the client counts as a success, as it does a command with any exit code."""
    own_text = _HOOKS_TEXT.split(result, maxsplit=1)[0]
    closing = own_text[-_CLOSING_CHARS:]
    event.status = "ok"
    event.cut = result.startswith("Output too large to read at once")
    if use.request.kind == "shell":
        if ended := _EXIT.search(closing):
            event.status = "ok" if int(ended["code"]) == 0 else "failed"
        elif runs_on := _RUNS_ON.search(closing):
            event.task = command_id(runs_on["started"] or runs_on["moved"])
    elif use.request.kind == "agent" and (launched := _AGENT_RUNS_ON.match(result)):
        event.task = launched[1]
    if use.request.kind != "write":
        diff = ""  # it has one for a read too
    use.add_result(event, own_text, diff or patch_in(use.fields))


def ends_told(use: ToolUse, result: str, at: float) -> list[events.Event]:
    """A look at a command in the background, or its stop, may be the only news of its end."""
    if use.request.name == "stop_bash" and (stopped := _STOPPED.match(result)):
        return [events.WorkEnded(at=at, id=command_id(stopped["shell"]), status="interrupted")]
    if use.request.name == "read_bash" and (ended := _EXIT.search(result[-_CLOSING_CHARS:])):
        return [command_ended(at, ended["shell"], int(ended["code"]))]
    return []


def command_ended(at: float, shell: str, exit_code: int | None) -> events.WorkEnded:
    ended = events.WorkEnded(at=at, id=command_id(shell), exit_code=exit_code)
    if exit_code is not None:
        ended.status = "ok" if exit_code == 0 else "failed"
    return ended


def command_id(shell: str) -> str:
    return f"shell {shell}"[:100]
