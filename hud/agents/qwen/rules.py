"""Which hooks Qwen Code runs."""

from hud.agents.claude_style.rules import ClaudeStyleRules
from hud.agents.qwen import verdicts
from hud.hookconfig import matchers
from hud.hookconfig.replies import HookVerdict
from hud.hookconfig.rules import HookRules

_AS_IN_CLAUDE_CODE = """PreToolUse PostToolUse PostToolUseFailure PostToolBatch PermissionRequest
    PermissionDenied SessionStart SessionEnd UserPromptSubmit UserPromptExpansion Notification MessageDisplay
    Stop StopFailure SubagentStart SubagentStop PreCompact PostCompact""".split()
_EVENTS = {
    **{event: ClaudeStyleRules.events[event] for event in _AS_IN_CLAUDE_CODE},
    **dict.fromkeys(("SessionDelete", "TodoCreated", "TodoCompleted")),
    "InstructionsLoaded": ClaudeStyleRules.events["FileChanged"],
}
# The other names by which a matcher selects a tool, Claude Code's first.
ALIASES = {
    "edit": ("Edit", "replace"),
    "write_file": ("Write", "WriteFile"),
    "run_shell_command": ("Bash", "Shell"),
    "read_file": ("Read", "ReadFile"),
    "glob": ("Glob", "FindFiles"),
    "grep_search": ("Grep", "SearchFiles", "search_file_content"),
    "agent": ("Agent", "Task", "task"),
    "web_fetch": ("WebFetch",),
    "web_search": ("WebSearch",),
    "notebook_edit": ("NotebookEdit",),
    "list_directory": ("ListFiles", "ReadFolder"),
    "todo_write": ("TodoWrite", "TodoList"),
    "skill": ("Skill",),
    "monitor": ("Monitor",),
    "ask_user_question": ("AskUserQuestion",),
    "enter_plan_mode": ("EnterPlanMode",),
    "exit_plan_mode": ("ExitPlanMode",),
    "tool_search": ("ToolSearch",),
    "task_stop": ("TaskStop",),
    "send_message": ("SendMessage",),
    "lsp": ("Lsp",),
}
_DEFAULT_LIMIT_MS = 60_000
MILLISECONDS_FROM = 1000  # a timeout is in seconds below this


class QwenRules(ClaudeStyleRules):
    events = _EVENTS
    cleanup_events = ("SessionEnd", "SessionDelete")
    tools = tuple(ALIASES)
    handler_types = ("command", "http", "prompt")
    has_exec_form = False

    types_run_on = HookRules.types_run_on
    rules_out = HookRules.rules_out
    condition_for = HookRules.condition_for

    def takes_timeout(self, value: object) -> bool:
        return True  # it passes over one that is no number

    def timeout_ms(self, written: float) -> float:
        return written if written >= MILLISECONDS_FROM else written * 1000

    def time_limit_ms(self, event: str, configured_ms: float | None) -> float:
        return configured_ms if configured_ms and configured_ms > 0 else _DEFAULT_LIMIT_MS

    def matches(self, matcher: str, tool_name: str) -> bool:
        pattern = matcher.strip()
        if pattern in matchers.EVERYTHING:
            return True
        if not pattern.startswith(("^", "(")):
            entries = [entry.strip() for entry in pattern.split("|") if entry.strip()]
            if {"*", tool_name, *ALIASES.get(tool_name, ())} & set(entries):
                return True
            pattern = "|".join(entries)
        return bool(pattern) and not self.matcher_error(pattern) and matchers.finds(pattern, tool_name)

    def runs_both(self, name: str, other_name: str) -> bool:
        return name != other_name

    def can_block(self, event: str) -> bool:
        return verdicts.can_block(event)

    def read_reply(
        self, event: str, exit_code: int | None, stdout: str, stderr: str, timed_out: bool = False
    ) -> HookVerdict:
        return verdicts.read_reply(event, exit_code, stdout, stderr, timed_out)
