"""Events like those that hooks/opencode.js sends."""

from hud.agents.plugin_style.hook_io import EVENTS
from hud.agents.plugin_style.sampler import PluginStyleSampler
from hud.hookconfig.sampling import Payload, SampleContext


class OpenCodeSampler(PluginStyleSampler):
    shell_tool = "bash"
    edit_tool = "write"

    def tool_input(self, tool: str, context: SampleContext) -> Payload:
        if tool == self.edit_tool:
            return {"filePath": context.file, "content": context.content}
        return {"command": context.command}

    def raw_event(self, event: str, tool: str, context: SampleContext) -> Payload:
        return {"finish": "stop"} if event == EVENTS.stop else {}
