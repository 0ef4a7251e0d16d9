"""Events like those that Qwen Code sends, and hooks started as it starts them."""

import os
from datetime import UTC, datetime

from hud.agents.claude_style.sampler import ClaudeStyleSampler
from hud.agents.qwen.rules import ALIASES
from hud.hookconfig.hook_tables import Hook
from hud.hookconfig.sampling import Launch, Payload, SampleCall, SampleContext

_PROJECT_VARIABLES = ("QWEN_PROJECT_DIR", "CLAUDE_PROJECT_DIR", "GEMINI_PROJECT_DIR")


class QwenSampler(ClaudeStyleSampler):
    shell_tool = "run_shell_command"
    edit_tool = "edit"
    stdin_end = ""
    follows_cd = False

    def launch(self, hook: Hook, context: SampleContext) -> Launch:
        added = dict.fromkeys(_PROJECT_VARIABLES, context.directory)
        added["QWEN_CODE_SESSION_ID"] = context.session
        return Launch(["bash", "-c", hook.command], {**os.environ, **added, **hook.variables})

    def payload(self, event: str, tool: str, context: SampleContext) -> Payload:
        payload = super().payload(event, tool, context)
        payload["timestamp"] = datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
        if event == "UserPromptSubmit":
            payload["submitted_prompt"] = context.prompt
        if "tool_use_id" in payload:
            payload["tool_call_id"] = "call_HudProfile"
        return payload

    def call(self, tool: str, context: SampleContext) -> SampleCall:
        """Its tools take the same fields as Claude Code's."""
        alike = super().call(ALIASES.get(tool, (tool,))[0], context)
        result = context.content if tool == "read_file" else context.output
        return SampleCall(alike.input, {"llmContent": result, "returnDisplay": result})
