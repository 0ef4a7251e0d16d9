"""Which hooks Gemini CLI runs."""

import re

from hud.agents.gemini import verdicts
from hud.hookconfig import matchers
from hud.hookconfig.replies import HookVerdict
from hud.hookconfig.rules import TOOL_NAME, HookRules, Matched

_EVENTS: dict[str, Matched | None] = {
    "BeforeTool": TOOL_NAME,
    "AfterTool": TOOL_NAME,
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
_TOOLS = (
    *("replace", "write_file", "run_shell_command", "read_file", "read_many_files", "glob", "grep_search"),
    *("list_directory", "web_fetch", "google_web_search", "invoke_agent", "complete_task", "write_todos"),
    *("activate_skill", "ask_user", "enter_plan_mode", "exit_plan_mode", "get_internal_docs", "update_topic"),
    *("list_mcp_resources", "read_mcp_resource", "list_background_processes", "read_background_output"),
    *("tracker_create_task", "tracker_update_task", "tracker_get_task", "tracker_list_tasks"),
    *("tracker_add_dependency", "tracker_visualize", "discovered_tool_"),
)

_FIRST_WORD = re.compile(r"""\s*(?:\w+=\S*\s+)*((?:"[^"]*"|'[^']*'|[^\s"'])+)""")
_FIRST_WORD_WITHIN = 1000  # characters
_DEFAULT_LIMIT_MS = 60_000


class GeminiRules(HookRules):
    agent = "gemini"
    title = "Gemini CLI"
    events = _EVENTS
    per_call_events = ("BeforeTool", "AfterTool", "BeforeModel", "BeforeToolSelection")
    per_chunk_events = ("AfterModel",)
    cleanup_events = ("SessionEnd",)
    tools = _TOOLS
    mcp_prefix = "mcp_"
    mcp_separator = "_"
    handler_types = ("command",)
    has_async = False
    has_exec_form = False
    timeout_unit_ms = 1

    def takes_timeout(self, value: object) -> bool:
        return True  # it checks nothing

    def time_limit_ms(self, event: str, configured_ms: float | None) -> float:
        return _DEFAULT_LIMIT_MS if configured_ms is None else configured_ms

    def matches(self, matcher: str, tool_name: str) -> bool:
        matcher = matcher.strip()
        if matcher in matchers.EVERYTHING:
            return True
        return not self.matcher_error(matcher) and matchers.finds(matcher, tool_name)

    def selects(self, event: str, matcher: str, value: str) -> bool:
        """Only tools are matched by pattern: "startup|resume" selects no session."""
        matched = self.events.get(event)
        if matched is None:
            return True
        if matched == TOOL_NAME:
            return self.matches(matcher, value)
        return matcher.strip() in (*matchers.EVERYTHING, value)

    def matcher_error(self, matcher: str) -> str:
        matcher = matcher.strip()
        if matcher in matchers.EVERYTHING:
            return ""
        return matchers.javascript_error(matcher)

    def runs_both(self, name: str, other_name: str) -> bool:
        return name != other_name

    def logged_name(self, name: str) -> str:
        """With prompt logging off, that is the program's name alone."""
        if first_word := _FIRST_WORD.match(name[:_FIRST_WORD_WITHIN]):
            path = re.sub("[\"']", "", first_word[1])
            _, _, program = path.rpartition("/")
            if re.fullmatch(r"[\w.@+-]+", program):
                return program
        return "unknown-command"

    def can_block(self, event: str) -> bool:
        return verdicts.can_block(event)

    def read_reply(
        self, event: str, exit_code: int | None, stdout: str, stderr: str, timed_out: bool = False
    ) -> HookVerdict:
        return verdicts.read_reply(event, exit_code, stdout, stderr, timed_out)
