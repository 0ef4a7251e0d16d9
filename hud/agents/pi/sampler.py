"""Events like those that pi's extension sends."""

from hud.agents.plugin_style.hook_io import EVENTS
from hud.agents.plugin_style.sampler import PluginStyleSampler
from hud.hookconfig.sampling import Payload, SampleContext


class PiSampler(PluginStyleSampler):
    shell_tool = "bash"
    edit_tool = "edit"

    def tool_input(self, tool: str, context: SampleContext) -> Payload:
        if tool == self.shell_tool:
            return {"command": context.command}
        if tool == self.edit_tool:
            return {
                "path": context.file,
                "edits": [{"oldText": context.line, "newText": context.replacement}],
            }
        if tool == "write":
            return {"path": context.file, "content": context.written}
        return {"path": context.file}

    def raw_event(self, event: str, tool: str, context: SampleContext) -> Payload:
        if event == EVENTS.after_tool:
            return {"result": {"content": [{"type": "text", "text": context.output}]}, "durationMs": 1}
        if event == EVENTS.stop:
            return {"message": {"content": [{"type": "text", "text": context.answer}], "stopReason": "stop"}}
        return {}
