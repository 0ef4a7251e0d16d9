"""Reads a plugin's request to a hook and words the reply. It runs inside hooks: keep it light."""

from typing import Literal

from hud.agents.hook_protocol import Answer, EventNames, HookIO
from hud.agents.payload import Payload
from hud.base.request import Reply, Request

# The names are our own, as it is our plugin that sends the events.
EVENTS = EventNames(
    session_start="SessionStart",
    prompt="UserPromptSubmit",
    before_tool="PreToolUse",
    after_tool="PostToolUse",
    after_failure="PostToolUse",
    stop="Stop",
    turn_ends=("Stop",),
    subagent_stop=None,
    session_end="SessionEnd",
)


class PluginStyleIO(HookIO):
    events = EVENTS
    asks: Literal["always", "attended", "never"] = "attended"
    asking_variable = "HUD_CAN_ASK"
    project_variable = ""

    def recognises(self, payload: Payload) -> bool:
        return False  # a plugin always names its client

    def answer(self, request: Request, reply: Reply) -> Answer | None:
        if reply.decision == "none":
            return None
        if reply.decision == "ask" and self.asks == "never":
            return {"decision": "deny", "reason": reply.reason}
        return {"decision": reply.decision, "reason": reply.reason}
