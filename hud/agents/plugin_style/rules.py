"""How hooks/common.js runs hud's hooks. The client itself runs none."""

import json
import re
from contextlib import suppress

from hud.agents.plugin_style.hook_io import EVENTS
from hud.hookconfig.replies import HookVerdict
from hud.hookconfig.rules import TOOL_NAME, HookRules, Matched, is_number

_EVENTS: dict[str, Matched | None] = {
    EVENTS.before_tool: TOOL_NAME,
    EVENTS.after_tool: TOOL_NAME,
    EVENTS.session_start: None,
    EVENTS.prompt: None,
    EVENTS.stop: None,
    EVENTS.session_end: None,
}


class PluginStyleRules(HookRules):
    has_command_hooks = False
    events = _EVENTS
    per_call_events = (EVENTS.before_tool, EVENTS.after_tool)
    per_chunk_events = ()
    cleanup_events = (EVENTS.session_end,)
    handler_types = ("command",)
    has_async = False
    has_exec_form = False
    timeout_unit_ms = 1000

    def takes_timeout(self, value: object) -> bool:
        return is_number(value)

    def time_limit_ms(self, event: str, configured_ms: float | None) -> float:
        return configured_ms or 0  # the loader gives every hook its own

    def matches(self, matcher: str, tool_name: str) -> bool:
        return re.search(matcher, tool_name) is not None

    def matcher_error(self, matcher: str) -> str:
        return ""  # the only matchers are our own

    def runs_both(self, name: str, other_name: str) -> bool:
        return False

    def can_block(self, event: str) -> bool:
        return event in (EVENTS.before_tool, EVENTS.stop)

    def read_reply(
        self, event: str, exit_code: int | None, stdout: str, stderr: str, timed_out: bool = False
    ) -> HookVerdict:
        if timed_out:
            return HookVerdict("timed_out")
        if exit_code != 0:
            return HookVerdict("failed", error=stderr)
        with suppress(ValueError):
            match event, json.loads(stdout):
                case EVENTS.before_tool, {"decision": "ask", "reason": str(reason)}:
                    return HookVerdict("ok", decision="ask", reason=reason)
                case EVENTS.after_tool, {"decision": "block", "reason": str(reason)}:
                    return HookVerdict("ok", injected=reason)
                case _, {"decision": "deny" | "block", "reason": str(reason)} if self.can_block(event):
                    return HookVerdict("blocked", injected=reason, decision="deny", reason=reason)
        return HookVerdict("ok")
