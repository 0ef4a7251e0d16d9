"""What a bundled hook is asked and what it answers, in no client's terms."""

from typing import TYPE_CHECKING, Literal, NamedTuple

if TYPE_CHECKING:
    from hud.base.reports import Reported

Moment = Literal["start", "prompt", "before_tool", "after_tool", "stop", "end", "other", "manual"]
ToolKind = Literal["shell", "read", "search", "write", "agent", "mcp", "other"]


class ToolRequest(NamedTuple):
    name: str
    kind: ToolKind
    command: str = ""
    directory: str = ""  # where a shell command runs, if the call names a place
    paths: tuple[str, ...] = ()  # as the agent wrote them: relative, with ~, or globs
    written: tuple[str, ...] = ()  # the new text of a write or an edit
    replaced: tuple[str, ...] = ()  # the text that an edit takes out
    names_only: bool = False  # a search that lists files and opens none
    deleted: tuple[str, ...] = ()  # those of the paths that a patch removes
    query: str = ""  # what an MCP tool is given in a field that may hold SQL


class TurnFacts(NamedTuple):
    """What a prompt or a turn's end tells of the turn, and of the work that goes on beside it."""

    key: str = ""  # the client's id for the prompt
    transcript: str = ""
    by_machine: bool = False  # the client wrote the prompt, so it begins no turn
    reports: tuple[str, ...] = ()  # the subagents and commands that such a prompt tells of
    ended: tuple[str, ...] = ()  # those of them that are over
    finished: tuple[str, ...] = ()  # those of them that ended by themselves
    subagents: tuple[str, ...] | None = None  # still at work; None where the client doesn't say
    commands: tuple[str, ...] = ()  # still running in the background


class Request(NamedTuple):
    agent: str
    moment: Moment  # "manual": run by hand, with no payload
    cwd: str
    project: str
    session: str = ""
    event: str = ""  # the client's own name for the moment
    call: str = ""
    prompt: str = ""
    tool: ToolRequest | None = None
    continuing: bool = False  # this stop follows one that a hook blocked
    subagent: str = ""  # the one that it is about, if the client says
    turn: TurnFacts = TurnFacts()


class Reply(NamedTuple):
    decision: Literal["none", "deny", "ask", "block"] = "none"  # "block" hands `reason` to the model
    reason: str = ""
    result: str = "ok"  # for the audit log, and for a person who ran the hook by hand
    rule: str = ""
    files: tuple[str, ...] = ()
    events: tuple["Reported", ...] = ()  # for the HUD
