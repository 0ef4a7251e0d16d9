"""Which hooks Gemini CLI runs, and how it reads their replies."""

import re
from typing import Any

from hud.agents import matchers, replies
from hud.agents.matchers import Matched
from hud.agents.replies import Decision, Reading, text_at

TITLE = "Gemini CLI"
TIMEOUT_UNIT_MS = 1

_TOOL = Matched("tool_name")
# What each event's matcher is compared with; None where the client ignores it.
EVENTS: dict[str, Matched | None] = {
    "BeforeTool": _TOOL,
    "AfterTool": _TOOL,
    "SessionStart": Matched("source", ("startup", "resume", "clear")),
    "SessionEnd": Matched("reason", ("exit", "clear", "logout", "prompt_input_exit", "other")),
    "PreCompress": Matched("trigger", ("manual", "auto")),
    "BeforeAgent": None,
    "AfterAgent": None,
    "BeforeModel": None,
    "AfterModel": None,
    "BeforeToolSelection": None,
    "Notification": None,
}
PER_CALL = ("BeforeTool", "AfterTool", "BeforeModel", "BeforeToolSelection")
PER_CHUNK = ("AfterModel",)
ENDINGS = ("SessionEnd",)

MCP_PREFIX, MCP_SEPARATOR = "mcp_", "_"
TOOLS = (
    *("replace", "write_file", "run_shell_command", "read_file", "read_many_files", "glob", "grep_search"),
    *("list_directory", "web_fetch", "google_web_search", "invoke_agent", "complete_task", "write_todos"),
    *("activate_skill", "ask_user", "enter_plan_mode", "exit_plan_mode", "get_internal_docs", "update_topic"),
    *("list_mcp_resources", "read_mcp_resource", "list_background_processes", "read_background_output"),
    *("tracker_create_task", "tracker_update_task", "tracker_get_task", "tracker_list_tasks"),
    *("tracker_add_dependency", "tracker_visualize", "discovered_tool_"),
)

_TAKES_CONTEXT = ("SessionStart", "BeforeAgent", "AfterTool")
_MODEL_READS_REASON = ("BeforeTool", "AfterTool", "AfterAgent")
_CANNOT_BLOCK = ("SessionStart", "SessionEnd", "PreCompress", "Notification", "BeforeToolSelection")
_FIRST_WORD = re.compile(r"""\s*(?:\w+=\S*\s+)*((?:"[^"]*"|'[^']*'|[^\s"'])+)""")
_TOOL_RESULT_LIMIT = 40_000  # text added to a tool's result is cut along with it


def matches(matcher: str, tool_name: str) -> bool:
    matcher = matcher.strip()
    return matcher in matchers.EVERYTHING or (
        not matcher_error(matcher) and matchers.finds(matcher, tool_name)
    )


def selects(event: str, matcher: str, value: str) -> bool:
    """Only tools are matched by pattern: "startup|resume" selects no session."""
    if EVENTS.get(event) is _TOOL:
        return matches(matcher, value)
    return EVENTS.get(event) is None or matcher.strip() in (*matchers.EVERYTHING, value)


def matcher_error(matcher: str) -> str:
    return "" if matcher.strip() in matchers.EVERYTHING else matchers.javascript_error(matcher.strip())


def runs_both(name: str, other_name: str) -> bool:
    """Whether two hooks with one command both run."""
    return name != other_name


def logged_name(name: str) -> str:
    """What the log calls a hook of this name or command, with prompt logging off."""
    first = _FIRST_WORD.match(name[:1000])
    word = re.sub("[\"']", "", first[1] if first else "").rpartition("/")[2]
    return word if re.fullmatch(r"[\w.@+-]+", word) else "unknown-command"


def time_limit_ms(event: str, configured_ms: float | None) -> float:
    return 60_000 if configured_ms is None else configured_ms


def read_reply(
    event: str, exit_code: int | None, stdout: str, stderr: str, timed_out: bool = False
) -> Reading:
    text = replies.trim(stdout) or replies.trim(stderr)
    if timed_out:
        reading = replies.TIMED_OUT
    elif (reply := replies.json_object(text)) is not None:
        reading = _read_json(event, exit_code, reply, stderr)
    else:
        reading = _read_text(event, exit_code, text, stderr)._replace(voided=replies.buries_json(text))
    return reading._replace(suppressed=replies.asks_to_hide(text))


def _read_text(event: str, exit_code: int | None, text: str, stderr: str) -> Reading:
    """Plain text is a refusal with any exit code but 0 and 1, so a missing program blocks the action."""
    if exit_code == 0:
        return Reading("ok")
    if not text or exit_code is None or exit_code < 2 or event in _CANNOT_BLOCK:
        return replies.failure(exit_code, stderr)
    if exit_code != 2 or replies.cannot_start(exit_code, stderr):
        return replies.failure(exit_code, stderr, "deny")
    return Reading("blocked", text if event in _MODEL_READS_REASON else "", decision="deny")


def _read_json(event: str, exit_code: int | None, reply: dict[str, Any], stderr: str) -> Reading:
    """JSON decides alone: with it, exit code 2 blocks nothing."""
    decision = "" if event in _CANNOT_BLOCK else _decide(reply)
    context = text_at(reply, "hookSpecificOutput", "additionalContext") if event in _TAKES_CONTEXT else ""
    reason = text_at(reply, "reason") if decision == "deny" and event in _MODEL_READS_REASON else ""
    if decision in ("deny", "halt"):
        reading = Reading("blocked")
    else:
        reading = Reading("ok") if exit_code == 0 else replies.failure(exit_code, stderr)
    cut = event == "AfterTool" and len(context) > _TOOL_RESULT_LIMIT
    return reading._replace(injected=replies.joined(context, reason), cut=cut, decision=decision)


def _decide(reply: dict[str, Any]) -> Decision:
    if reply.get("continue") is False:
        return "halt"
    meanings: dict[str, Decision] = {"deny": "deny", "block": "deny", "ask": "ask"}
    return meanings.get(text_at(reply, "decision"), "")
